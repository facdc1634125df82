"""The simulator at the published study's scale, and how its time grows on the way there.

python -m benchmarks.revisit_scale [--full]
"""

import argparse
import json
import sys
import time

import numpy as np

from benchmarks.common import measure, print_table
from genrecrawl.published.revisit.policies import POLICIES
from genrecrawl.published.revisit.rates import draw_missing_rates
from genrecrawl.published.revisit.scenarios import PoissonScenario

PAGES, SERVERS, DAYS, BUDGET = 14_500_000, 5_462, 275, 500_000
LARGEST_SERVER, MONITORED_A_SERVER, LEAST_GAP = 100_000, 100, 15


def collection(pages: int) -> PoissonScenario:
    """Made-up servers and rates, about as skewed as the study found them."""
    rng = np.random.default_rng(0)
    weights = np.minimum(rng.lognormal(5.8, 2.3, SERVERS), LARGEST_SERVER)
    sizes = 1 + rng.multinomial(pages - SERVERS, weights / weights.sum())
    servers = np.repeat(np.arange(SERVERS, dtype=np.int32), sizes)
    monitored = np.arange(pages) - (sizes.cumsum() - sizes)[servers] < MONITORED_A_SERVER
    typical = rng.lognormal(-4.5, 1.5, SERVERS)[servers[monitored]]
    rates = np.full(pages, np.nan)
    rates[monitored] = np.clip(typical * rng.lognormal(0, 1.5, len(typical)), 0.002, 6)
    return PoissonScenario(servers, draw_missing_rates(rates, servers, rng), DAYS)


def simulate(pages: int) -> dict[str, tuple[float, float]]:
    """Each policy's freshness and CPU seconds."""
    scenario, results = collection(pages), {}
    for name in POLICIES:
        started = time.process_time()
        freshness = scenario.mean_freshness(name, pages * BUDGET // PAGES, LEAST_GAP)
        results[name] = freshness, time.process_time() - started
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help=f"also {PAGES:,} pages")
    parser.add_argument("--only", type=int, metavar="PAGES", help="one size, as JSON")
    options = parser.parse_args()
    if options.only:
        print(json.dumps(simulate(options.only)))
        return
    rows, baseline = [], 0.0
    for pages in (36_000, 360_000, PAGES)[: 3 if options.full else 2]:
        cost = measure([sys.executable, "-m", "benchmarks.revisit_scale", "--only", pages])
        results = json.loads(cost.output)
        seconds = sum(cpu for _, cpu in results.values())
        baseline = baseline or seconds / pages
        cells = [f"{freshness:.3f} ({cpu:.1f} s)" for freshness, cpu in results.values()]
        rows.append(
            [f"{pages:,}", *cells, f"{seconds / pages / baseline:.2f}", round(cost.peak_mb)]
        )
    print_table(["Pages", *POLICIES, "Time a page, relative", "Peak MB"], rows)


if __name__ == "__main__":
    main()
