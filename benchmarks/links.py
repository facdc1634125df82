"""How well the default method chooses links: on real URLs, and on a generated site.

python -m benchmarks.links [urls] [site] [cost] [live]

No real link graph of today's web is at hand. `urls` puts the URLs of `webs/modern` in random order
on pages of bare links, and judges them with models that never saw their sites.
"""

import random
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import cast

from benchmarks.blog_site import ORIGIN, PERMALINKS, TOPIC, BlogSite
from benchmarks.cases import listed
from benchmarks.common import (
    chosen_sections,
    crawl_command,
    measure,
    print_table,
    through,
    topic_names,
    topic_path,
)
from benchmarks.held_out import held_out, labelled_pages
from genrecrawl.judge.contract import Score, Scorer
from genrecrawl.lab.replay import Arrival, replay
from genrecrawl.methods import build_policy, build_scorer
from genrecrawl.page.record import Link, Page
from genrecrawl.page.sitemaps import read_sitemap
from genrecrawl.page.visit import Log, Outcome, Source, Visit
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.policy import Step
from genrecrawl.steering.steering import Steering
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic
from tests.support.pages import read_page

LINK_PAGES, REQUESTS, FEW_WANTED = 18, 200, 100


class _Web:
    """As much of a `Log` as a replay reads."""

    def __init__(self, page: Callable[[str], Page | None]) -> None:
        self.page = page

    def visit(self, url: str) -> None:
        return None


def steering_for(topic: Topic, policy: str = "adaptive", max_depth: int | None = None) -> Steering:
    spec = Spec(topic)
    scorer: Scorer = build_scorer(spec)
    frontier = SqliteFrontier.in_memory()
    return Steering(frontier, scorer, build_policy(policy, spec, scorer), max_depth=max_depth)


def link_pages(urls: Collection[str], seed: int = 0) -> dict[str, list[str]]:
    """The URLs in random order, dealt out to the URLs of `LINK_PAGES` pages."""
    order = random.Random(seed).sample(sorted(urls), len(urls))
    return {f"http://links.example/{n}.html": order[n::LINK_PAGES] for n in range(LINK_PAGES)}


def share_fetched(
    steering: Steering, pages: Mapping[str, Page], gold: Collection[str], seed: int = 0
) -> float:
    """Of the gold pages, in `REQUESTS` beyond the pages of bare links."""
    lists = {
        url: Page(url, "Links", ["more"], links=[Link(target, "more") for target in targets])
        for url, targets in link_pages(pages, seed).items()
    }
    steering.seed(lists)
    web = _Web(lambda url: lists.get(url) or pages[url])
    arrivals = islice(replay(cast(Log, web), steering), LINK_PAGES + REQUESTS)
    return sum(arrival.url in gold for arrival in arrivals) / len(gold)


def crawl_site(site: BlogSite, steering: Steering, *, sitemap: bool = False) -> Iterator[Arrival]:
    """From the front page, and with `sitemap` also from all that the sitemaps list."""

    def page(url: str) -> Page | None:
        status, content_type, body = site.respond(url)
        return read_page(url, body, {"content-type": content_type}) if status == 200 else None

    files = [f"{ORIGIN}/sitemap.xml"] * sitemap
    for url in files:
        listed, more = read_sitemap(site.respond(url).body, url)[:2]
        files += more
        steering.frontier.add([Candidate(url, 1.0, Source.SITEMAP)])
        lease = steering.frontier.lease(0)
        assert lease is not None
        visit = Visit(url, Outcome.SITEMAP, 0)
        steering.settle(FetchResult(Fetch(lease, sent=True), visit, listed_pages=listed))
    steering.seed([f"{ORIGIN}/"])
    return replay(cast(Log, _Web(page)), steering)


def requests_to_90(arrivals: Iterable[Arrival], wanted: Collection[str]) -> int:
    found = (arrival.requests for arrival in arrivals if arrival.url in wanted)
    return next(islice(found, -(-len(wanted) * 9 // 10) - 1, None))


@cache
def _modern_pages() -> dict[str, Page]:
    return {page.url: page for page, _ in labelled_pages()}


def show_urls() -> None:
    rows = []
    for name in topic_names("modern"):
        if len(gold := listed("modern", name)[0]) < FEW_WANTED:
            steering = steering_for(load_topic(topic_path("modern", name)), max_depth=1)
            with held_out():
                rows.append((name, len(gold), share_fetched(steering, _modern_pages(), gold)))
    mean = "mean", "", fmean(share for _, _, share in rows)
    print_table(["Topic", "Wanted", f"Share fetched in {REQUESTS} requests"], [*rows, mean])


def show_site() -> None:
    def requests(permalinks: str, topic: Topic, policy: str, *, sitemap: bool = False) -> int:
        site = BlogSite(permalinks=permalinks)
        arrivals = crawl_site(site, steering_for(topic, policy), sitemap=sitemap)
        return requests_to_90(arrivals, site.wanted)

    plain = requests("dated", TOPIC, "breadth-first")  # the same whatever the URLs
    rows = (
        [
            PERMALINKS[name],
            requests(name, TOPIC, "adaptive"),
            requests(name, TOPIC, "adaptive", sitemap=True),
            plain,
        ]
        for name in PERMALINKS
    )
    print_table(["Requests to 90%", "Default", "With sitemap", "Breadth-first"], rows)


def show_cost() -> None:
    """Of a policy with its calls to the frontier. Nearly every link is new, as each site is."""
    pages = list(islice(_modern_pages().values(), 0, None, 5))
    count = sum(len(page.links) for page in pages)
    costs = {}
    for policy in "breadth-first", "adaptive":
        steering = steering_for(TOPIC, policy)
        times = []
        for _ in "new", "seen":
            started = time.process_time()
            for page in pages:
                step = Step(Candidate(page.url, 1.0), page, Score(0.0), links=page.links)
                steering.policy.follow(step, steering.frontier)
            times.append((time.process_time() - started) / count * 1e6)
        costs[policy] = times
    rows = [[name, *times, times[0] / costs["breadth-first"][0]] for name, times in costs.items()]
    print_table(["Policy", "µs a new link", "µs a link seen before", "Ratio, new"], rows)


def show_live(budget: int = 2000) -> None:
    site = BlogSite(sitemap=False, feeds=False)
    with site.served() as proxy, tempfile.TemporaryDirectory() as folder:
        topic = Path(folder, "topic.toml")
        topic.write_text(f'kind = "recipe"\ncontent = {list(TOPIC.content)}\n', "utf-8")
        settings = {"DOWNLOAD_DELAY": 0, "LOG_LEVEL": "WARNING"}
        arguments = {"topic": topic, "seeds": f"{ORIGIN}/", "search": "none", "max_pages": budget}
        measure(crawl_command(settings, run=Path(folder, "run"), **arguments), through(proxy))
    found = [number for number, url in enumerate(site.requests, 1) if url in site.wanted]
    elsewhere = sum(not url.startswith(ORIGIN) for url in site.requests)
    to_90: Sequence[int] = found[len(site.wanted) * 9 // 10 - 1 :]
    row = [len(site.requests), len(found), to_90[0] if to_90 else "not reached", elsewhere]
    print_table(["Live requests", "Wanted fetched", "Requests to 90%", "To other hosts"], [row])


def main() -> None:
    parts = {"urls": show_urls, "site": show_site, "cost": show_cost, "live": show_live}
    for name in chosen_sections(parts, __doc__):
        parts[name]()


if __name__ == "__main__":
    main()
