"""How well the default method chooses links, and how well `crawl site` covers a site.

python -m benchmarks.links [sites] [bare] [webkb] [whole] [live]

Each request is crawled offline by a network that learnt neither from it nor from its like. Those
networks are trained first, in about twenty minutes. `live` uses the shipped one.
"""

import tempfile
from collections.abc import Collection, Iterable
from itertools import islice
from pathlib import Path
from statistics import fmean, median
from typing import Any, cast

import numpy as np

from benchmarks.common import chosen_sections, crawl_command, measure, print_table, served, through
from benchmarks.episodes import (
    LINK_PAGES,
    Episode,
    episodes,
    harvest,
    queued_worth,
    seeds_of,
    sentences,
    web,
)
from benchmarks.held_out import held_out
from genrecrawl.judge.contract import ScoredPage
from genrecrawl.judge.whole_site import ContentScorer
from genrecrawl.lab.metrics import compare
from genrecrawl.lab.replay import Arrival, replay
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Log
from genrecrawl.results.collection import Collection as Results
from genrecrawl.steering.adaptive.network import Network
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.outlook import is_worth_more, still_out
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.site.policy import SitePolicy
from genrecrawl.steering.site.steering import SiteSteering
from genrecrawl.steering.steering import Steering
from genrecrawl.store.run import Run
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.text.urls import host_of
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.topic import Topic

BUDGET, BARE_BUDGET = 1000, 200
ADVISED_AT = (125, 250, 500, 1000)  # requests


def held_out_network(episode: Episode) -> Network:
    from training.link_model import fold_of, fold_path, train_folds

    if not (path := fold_path(fold_of(episode.name))).exists():
        train_folds()
    return Network(**np.load(path))


def held_out_policy(episode: Episode) -> AdaptivePolicy:
    return AdaptivePolicy(with_genre_terms(episode.topic), held_out_network(episode))


def share_fetched(episode: Episode, steering: Steering) -> float:
    return sum(page.url in episode.gold for page in episode.crawl(steering)) / len(episode.gold)


def to_90(arrivals: Iterable[Arrival], wanted: Collection[str]) -> tuple[int, int]:
    """The visits and the requests that it took to fetch 90% of the wanted pages."""
    found = ((n, page.requests) for n, page in enumerate(arrivals, 1) if page.url in wanted)
    return next(islice(found, -(-len(wanted) * 9 // 10) - 1, None))


def breadth_first(episode: Episode) -> list[Arrival]:
    return list(episode.crawl(episode.steering("breadth-first", scorer=ContentScorer())))


def show_sites() -> None:
    """At some budgets, it also checks the advice on whether more would help."""
    rows, plain = [], breadth_first(episodes("sites")[0])
    advice: list[tuple[float, int, bool, bool]] = []
    for episode in episodes("sites"):
        steering, scored = episode.steering(held_out_policy(episode)), []
        score_page = steering.scorer.score

        def score(page: Page, score_page: Any = score_page, scored: Any = scored) -> Any:
            scored.append(ScoredPage(page.url, page.title, score_page(page)))
            return scored[-1].score

        steering.scorer.score = score  # type: ignore[method-assign]
        arrivals, marks, out = [], list(ADVISED_AT), set(episode.gold)
        for arrival in episode.crawl(steering):
            arrivals.append(arrival)
            out.discard(arrival.url)
            if marks and arrival.requests >= marks[0]:
                results, queue = harvest(arrivals), steering.frontier
                network = held_out_network(episode)
                estimate = still_out(results, queue.queued(), queued_worth(queue), network)
                would_help = is_worth_more(len(out), len(episode.gold) - len(out))
                advice.append(
                    (estimate, len(out), is_worth_more(estimate, sum(results)), would_help)
                )
                del marks[0]
            if not marks and len(out) <= len(episode.gold) // 10:
                break
        early = {page.url for page in arrivals if page.requests <= BUDGET}
        verdicts = steering.scorer.judge([p for p in scored if p.url in early], {}).verdicts
        found = {verdict.url for verdict in verdicts if verdict.relevant} - episode.ignored
        figures = compare(early, episode.gold).recall, compare(found, episode.gold).f1
        rows.append(
            [episode.name, *figures, *(to_90(a, episode.gold)[1] for a in (arrivals, plain))]
        )
    mean = ["mean", *(fmean(column) for column in list(zip(*rows, strict=True))[1:])]  # type: ignore[arg-type]
    print_table(["Request", "Fetched", "F1", "Requests to 90%", "Breadth-first"], [*rows, mean])
    right = sum(said == truth for *_, said, truth in advice)
    print(
        f"\nRight advice: {right} of {len(advice)}; more would help in {sum(a[3] for a in advice)}"
    )
    errors = [max(ratio := (estimate + 2) / (out + 2), 1 / ratio) for estimate, out, *_ in advice]
    print(f"Half of the estimates, plus 2, are within a factor of {median(errors):.1f}")


def show_bare() -> None:
    """Modern's URLs in random order, on pages of bare links."""
    shares = {
        each.name: share_fetched(
            each, each.steering(held_out_policy(each), LINK_PAGES + BARE_BUDGET)
        )
        for each in episodes("modern")
    }
    print_table(["Topic", "Fetched"], [*shares.items(), ("mean", fmean(shares.values()))])


def show_webkb() -> None:
    plain = breadth_first(episodes("webkb")[0])
    rows = []
    for episode in episodes("webkb"):
        gold = episode.gold.intersection(page.url for page in plain)
        arrivals = episode.crawl(episode.steering(held_out_policy(episode)))
        rows.append([episode.name, to_90(arrivals, gold)[0], to_90(plain, gold)[0]])
    print_table(["Topic", "Visits to 90%", "Breadth-first"], rows)


def whole_site(name: str, host: str) -> tuple[int, int, int]:
    """The linked pages that allow indexing, those kept of them, and the requests."""
    seeds = tuple(seed for seed in seeds_of(name) if host_of(seed) == host)
    plain = breadth_first(Episode(host, name, Topic(host), frozenset(), frozenset(), seeds, True))
    pages = {page.url for page in plain if not web(name).pages[page.url].noindex}
    scope = Scope([host] if len(seeds) > 1 else [])  # no seed of that manual is at its top
    steering = SiteSteering(
        SqliteFrontier.in_memory(), ContentScorer(), SitePolicy(Topic(host)), scope=scope
    )
    steering.named_by = lambda origin: []
    steering.seed(seeds)
    kept = {page.url for page in replay(cast(Log, web(name)), steering) if page.relevant}
    return len(pages), len(kept & pages), steering.frontier.spent()


def show_whole() -> None:
    rows = []
    for name in "sites", "manuals":
        for host in dict.fromkeys(map(host_of, seeds_of(name))):
            pages, kept, requests = whole_site(name, host)
            rows.append([host, pages, kept / pages, requests / kept])
    print_table(["Site", "Pages", "Kept, before merging copies", "Requests a page"], rows)


def live(server: str, episode: Episode) -> tuple[float, float]:
    """The share of the wanted pages that a real crawl fetches, and the F1 of its results."""
    arguments = {"want": sentences()[episode.name], "search": "none", "max_pages": BUDGET}
    arguments |= {"seeds": ",".join(episode.seeds), "allow": ",".join(map(host_of, episode.seeds))}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run")
        measure(crawl_command({"DOWNLOAD_DELAY": 0}, run=path, **arguments), through(server))
        with Run.open(path) as run:
            found = {entry.url for entry in Results(run).results} - episode.ignored
            return compare(run.page_urls(), episode.gold).recall, compare(found, episode.gold).f1


def show_live() -> None:
    with served("sites") as server:
        rows = ([episode.name, *live(server, episode)] for episode in episodes("sites"))
        print_table(["Request", "Fetched", "F1"], rows)


def main() -> None:
    parts = {"sites": show_sites, "bare": show_bare, "webkb": show_webkb}
    parts |= {"whole": show_whole, "live": show_live}
    with held_out():
        for name in chosen_sections(parts, __doc__):
            parts[name]()


if __name__ == "__main__":
    main()
