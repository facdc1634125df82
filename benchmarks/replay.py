"""How soon each link policy finds the gold pages, and what each idea of the adaptive one adds.

python -m benchmarks.replay [--web manuals] [--policies P ...] [--ideas links search] [--cost]
"""

import argparse
import runpy
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from benchmarks.common import (
    SUBJECT_TOPICS,
    WEBS,
    gold_path,
    ingested,
    print_table,
    topic_names,
    topic_path,
)
from benchmarks.live import REQUESTS
from genrecrawl.lab.replay import Searches, replay
from genrecrawl.methods import POLICIES, build_policy, build_scorer
from genrecrawl.results.gold import load_gold, load_seeds
from genrecrawl.steering.adaptive.constants import DEFAULTS, Parameters
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.adaptive_plan import AdaptiveSearchPlan
from genrecrawl.steering.steering import Steering
from genrecrawl.store.run import Run
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.text.urls import normalise
from genrecrawl.want.spec import Spec
from genrecrawl.want.topics.files import load_topic

EARLY_VISITS = 1000
SEARCH_CALLS = 150
LINK_IDEAS = {
    "all ideas": DEFAULTS,
    "no learning": Parameters(visit_weight=0),
    "no early rewards": Parameters(genre_reward=0, content_reward=0, credit_hops=0),
    "no liking for shallow URLs": Parameters(nesting=0, front_page=0),
    "no care for dead hosts": Parameters(chance_power=0, dead_link_decay=1),
}
SEARCH_IDEAS = {
    "all ideas": DEFAULTS,
    "first result pages only": Parameters(deepest_page=1),
    "no queries from good pages": Parameters(learn_query_every=0),
    "no learning": Parameters(visit_weight=0),
}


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
    steering = _seeded(web, topic_names(web)[0], "breadth-first", DEFAULTS)
    return frozenset(arrival.url for arrival in replay(_log(web), steering))


def _seeded(web: str, name: str, policy_name: str, params: Parameters) -> Steering:
    adaptive = policy_name == "adaptive"
    spec = Spec(load_topic(str(topic_path(web, name))), "adaptive" if adaptive else "classic")
    scorer = build_scorer(spec)
    policy = (
        AdaptivePolicy(spec.topic, params) if adaptive else build_policy(policy_name, spec, scorer)
    )
    steering = Steering(SqliteFrontier.in_memory(), scorer, policy)
    steering.seed(load_seeds(str(WEBS / web / "seeds.txt"), _log(web)))
    return steering


@cache
def by_links(web: str, name: str, policy: str, params: Parameters = DEFAULTS) -> Speed:
    """The figures of `replay --gold`, but it stops as soon as they are known."""
    gold = load_gold(gold_path(web, name), _log(web)) & reachable(web)
    needed, found = -(-len(gold) * 9 // 10), []
    for visits, arrival in enumerate(replay(_log(web), _seeded(web, name, policy, params)), 1):
        if arrival.url in gold:
            found.append((visits, arrival.requests))
        if len(found) == len(gold) or (len(found) >= needed and visits >= EARLY_VISITS):
            break
    early = sum(visits <= EARLY_VISITS for visits, _ in found)
    return Speed(*found[needed - 1], early / len(gold))


def mean_speed(web: str, names: Sequence[str], policy: str) -> Speed:
    speeds = [by_links(web, name, policy, DEFAULTS) for name in names]
    visits, requests, recall = map(fmean, zip(*speeds, strict=True))
    return Speed(round(visits), round(requests), recall)


@cache
def _engine(web: str) -> Callable[[Query], list[Hit]]:
    """The test server's own ranking, without the server."""
    server = runpy.run_path(str(WEBS / "serve.py"))
    index = server["SearchIndex"](server["read_warc"](WEBS / web / "web.warc.gz"))
    rank, size = cache(index.rank), server["PAGE_SIZE"]

    def answer(query: Query) -> list[Hit]:
        urls = rank(query.text)[(query.page - 1) * size : query.page * size]
        return [Hit(normalise(url) or url, index.title[url]) for url in urls]

    return answer


def by_search(name: str, params: Parameters = DEFAULTS, web: str = "webkb") -> float:
    """The share of gold that a live crawl with search fetches, one request at a time."""
    topic = load_topic(str(topic_path(web, name)))
    policy = AdaptivePolicy(topic, params)
    steering = Steering(SqliteFrontier.in_memory(REQUESTS), build_scorer(Spec(topic)), policy)
    searches = Searches(AdaptiveSearchPlan(topic, policy), _engine(web), SEARCH_CALLS)
    gold = load_gold(gold_path(web, name), _log(web))
    return sum(page.url in gold for page in replay(_log(web), steering, searches)) / len(gold)


def left_out(figures: Mapping[str, Sequence[float]], best: Callable[..., list[float]]) -> float:
    """The mean, over topics, of each one's figure under the variant best for the others."""
    rows = [list(row) for row in figures.values()]
    topics = range(len(rows[0]))
    return fmean(best(rows, key=lambda row: sum(row) - row[n])[n] for n in topics)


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
    speeds = {
        policy: [by_links(web, name, policy, DEFAULTS) for name in names] for policy in policies
    }
    show_speeds(f"Policy, {web}", names, speeds)


def show_link_ideas(web: str = "webkb") -> None:
    names = topic_names(web)
    speeds = {
        idea: [by_links(web, name, "adaptive", params) for name in names]
        for idea, params in LINK_IDEAS.items()
    }
    show_speeds(f"Links alone, {web}", names, speeds)
    visits = {idea: [speed.visits_to_90 for speed in each] for idea, each in speeds.items()}
    print(
        f"Visits to 90%, choosing among these leave-one-topic-out: {left_out(visits, min):,.0f}\n"
    )


def show_search_ideas() -> None:
    shares = {
        idea: [by_search(name, params) for name in SUBJECT_TOPICS]
        for idea, params in SEARCH_IDEAS.items()
    }
    rows = [[idea, fmean(each), *each] for idea, each in shares.items()]
    print_table(["Search, 1,000 requests", "Gold fetched", *SUBJECT_TOPICS], rows)
    print(
        f"\nGold fetched, choosing among these leave-one-topic-out: {left_out(shares, max):.3f}\n"
    )


def show_cost(web: str) -> None:
    """The CPU time of each policy, with its calls to the frontier, over a whole replay."""
    rows = []
    for policy in "breadth-first", "adaptive":
        steering = _seeded(web, topic_names(web)[0], policy, DEFAULTS)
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
    parser.add_argument("--ideas", nargs="+", default=(), choices=("links", "search"))
    parser.add_argument("--cost", action="store_true", help="also the policies' CPU time")
    options = parser.parse_args()
    if options.policies:
        show_policies(options.web, options.policies)
    if "links" in options.ideas:
        show_link_ideas(options.web)
    if "search" in options.ideas:
        show_search_ideas()
    if options.cost:
        show_cost(options.web)


if __name__ == "__main__":
    main()
