"""The cost of `simulate` and `experiment` on webkb, and what the published refinements do.

python -m benchmarks.lab
"""

import json
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any

from lxml import etree, html

from benchmarks.common import (
    SCRAPY,
    SUBJECT_TOPICS,
    gold_path,
    ingested,
    measure,
    print_table,
    topic_names,
    topic_path,
)
from genrecrawl.store.run import Run

REPEATS = 3  # the quickest counts
MOST_PARSES = 4  # one `simulate`, in bare parses
MOST_SIMULATIONS = 5  # one grid, in runs of `simulate`
MOST_MB = 1024


def bare_parse_seconds() -> float:
    """lxml alone, on bodies that are in memory already."""
    with Run.open(ingested("webkb")) as run:
        bodies = [visit.body for visit in run.visits(bodies=True) if visit.body]
    started = time.process_time()
    for body in bodies:
        with suppress(etree.ParserError):
            html.fromstring(body)
    return time.process_time() - started


def command(name: str, web: str, topics: list[str], *options: str) -> list[object]:
    inputs = [("--topic", topic_path(web, each), "--gold", gold_path(web, each)) for each in topics]
    return [*SCRAPY, name, ingested(web), *(word for pair in inputs for word in pair), *options]


def show_costs(folder: str) -> bool:
    topic = [SUBJECT_TOPICS[0]]
    parses, simulations, grids = [], [], []
    for _ in range(REPEATS):
        parses.append(bare_parse_seconds())
        simulations.append(measure(command("simulate", "webkb", topic, "--method", "classic")))
        grids.append(measure(command("experiment", "webkb", topic, "-o", folder)))
    parse, simulate, grid = min(parses), min(simulations), min(grids)
    in_parses, in_simulations = (
        simulate.cpu_seconds / parse,
        grid.cpu_seconds / simulate.cpu_seconds,
    )
    print_table(
        ["Work", "CPU seconds", "Peak MB", "Ratio to the row above", "Limit"],
        [
            ["bare lxml parse", parse, "", "", ""],
            ["simulate", simulate.cpu_seconds, round(simulate.peak_mb), in_parses, MOST_PARSES],
            ["experiment", grid.cpu_seconds, round(grid.peak_mb), in_simulations, MOST_SIMULATIONS],
        ],
    )
    return (
        in_parses <= MOST_PARSES and in_simulations <= MOST_SIMULATIONS and grid.peak_mb < MOST_MB
    )


def grid_row(found: dict[str, Any]) -> list[object]:
    baseline, strategies = found["case_0"]["f1"], found["strategies"].values()
    spans = [
        " / ".join(f"{own[f'{which}_f1'] / baseline:.0%}" for which in ("worst", "median", "best"))
        for own in strategies
    ]
    counts = [sum(own[outcome] for own in strategies) for outcome in ("better", "worse")]
    return [found["topic"], baseline, *spans, *counts]


def show_grids(folder: str) -> None:
    done = measure(command("experiment", "webkb", topic_names("webkb"), "-o", folder, "--json"))
    rows = [grid_row(found) for found in json.loads(done.output)["topics"]]
    print_table(["Topic", "Case 0", "Jaccard", "MenorDistância", "PLN", "Better", "Worse"], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        within_limits = show_costs(folder)
        print("\nOracle F1: worst / median / best case, against case 0\n")
        show_grids(folder)
    sys.exit(0 if within_limits else "A cost is over its limit.")


if __name__ == "__main__":
    main()
