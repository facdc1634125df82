"""How soon each link policy finds the gold pages.

python -m benchmarks.replay [--web manuals] [--policies P ...] [--cost]
"""

import argparse
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from benchmarks.common import (
    WEBS,
    gold_path,
    ingested,
    print_table,
    topic_names,
    topic_path,
)
from genrecrawl.lab.replay import replay
from genrecrawl.methods import POLICIES, build_policy, build_scorer
from genrecrawl.results.gold import load_gold, load_seeds
from genrecrawl.steering.steering import Steering
from genrecrawl.store.run import Run
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.spec import Spec
from genrecrawl.want.topics.files import load_topic

EARLY_VISITS = 1000


class Speed(NamedTuple):
    visits_to_90: int  # per cent of the reachable gold pages
    requests_to_90: int  # dead links and redirects included
    early_recall: float


@cache
def _log(web: str) -> Run:
    """The web's run, which here parses each page only once."""
    run = Run.open(ingested(web))
    run.page = cache(run.page)  # type: ignore[method-assign]
    return run


@cache
def reachable(web: str) -> frozenset[str]:
    steering = _seeded(web, topic_names(web)[0], "breadth-first")
    return frozenset(arrival.url for arrival in replay(_log(web), steering))


def _seeded(web: str, name: str, policy_name: str) -> Steering:
    adaptive = policy_name == "adaptive"
    spec = Spec(load_topic(str(topic_path(web, name))), "adaptive" if adaptive else "classic")
    scorer = build_scorer(spec)
    policy = build_policy(policy_name, spec, scorer)
    steering = Steering(SqliteFrontier.in_memory(), scorer, policy)
    steering.seed(load_seeds(str(WEBS / web / "seeds.txt"), _log(web)))
    return steering


@cache
def by_links(web: str, name: str, policy: str) -> Speed:
    """The figures of `replay --gold`, but it stops as soon as they are known."""
    gold = load_gold(gold_path(web, name), _log(web)) & reachable(web)
    needed, found = -(-len(gold) * 9 // 10), []
    for visits, arrival in enumerate(replay(_log(web), _seeded(web, name, policy)), 1):
        if arrival.url in gold:
            found.append((visits, arrival.requests))
        if len(found) == len(gold) or (len(found) >= needed and visits >= EARLY_VISITS):
            break
    early = sum(visits <= EARLY_VISITS for visits, _ in found)
    return Speed(*found[needed - 1], early / len(gold))


def mean_speed(web: str, names: Sequence[str], policy: str) -> Speed:
    speeds = [by_links(web, name, policy) for name in names]
    visits, requests, recall = map(fmean, zip(*speeds, strict=True))
    return Speed(round(visits), round(requests), recall)


def show_speeds(title: str, names: Sequence[str], speeds: Mapping[str, Sequence[Speed]]) -> None:
    rows = []
    for label, each in speeds.items():
        visits, requests, recall = map(fmean, zip(*each, strict=True))
        by_topic = " / ".join(f"{speed.visits_to_90:,}" for speed in each)
        rows.append([label, f"{visits:,.0f}", f"{requests:,.0f}", recall, by_topic])
    columns = ["Visits to 90%", "Requests to 90%", "Recall after 1,000 visits", " / ".join(names)]
    print_table([title, *columns], rows)
    print()


def show_policies(web: str, policies: Sequence[str] = POLICIES) -> None:
    names = topic_names(web)
    speeds = {policy: [by_links(web, name, policy) for name in names] for policy in policies}
    show_speeds(f"Policy, {web}", names, speeds)


def show_cost(web: str) -> None:
    """The CPU time of each policy, with its calls to the frontier, over a whole replay."""
    rows = []
    for policy in "breadth-first", "adaptive":
        steering = _seeded(web, topic_names(web)[0], policy)
        steering.policy.follow = timed = _Timed(steering.policy.follow)  # type: ignore[method-assign]
        pages = sum(1 for _ in replay(_log(web), steering))
        rows.append([policy, pages, timed.calls, 1000 * timed.seconds / timed.calls])
    ratios = [[*row, row[-1] / rows[0][-1]] for row in rows]
    print_table([f"Policy, {web}", "Pages", "Requests", "ms a request", "Ratio"], ratios)


class _Timed:
    def __init__(self, work: Callable[..., None]) -> None:
        self._work, self.calls, self.seconds = work, 0, 0.0

    def __call__(self, *arguments: object) -> None:
        started = time.process_time()
        self._work(*arguments)
        self.seconds += time.process_time() - started
        self.calls += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--web", default="webkb", choices=("webkb", "manuals"))
    parser.add_argument("--policies", nargs="*", default=POLICIES, choices=POLICIES)
    parser.add_argument("--cost", action="store_true", help="also the policies' CPU time")
    options = parser.parse_args()
    if options.policies:
        show_policies(options.web, options.policies)
    if options.cost:
        show_cost(options.web)


if __name__ == "__main__":
    main()
