"""The crawl from examples: `python -m benchmarks.examples [quality|focus]`.

quality: live crawls with a few gold pages as examples, measured on the rest of the gold.
focus: the publication's comparison of its crawl with breadth-first, from the same seeds.
"""

import argparse
import asyncio
import random
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.common import (
    SCRAPY,
    SUBJECT_TOPICS,
    gold_path,
    ingested,
    measure,
    print_table,
    served,
    through,
)
from genrecrawl.example_methods import learn
from genrecrawl.judge.contract import Score
from genrecrawl.judge.examples.survey import Survey
from genrecrawl.lab.metrics import compare
from genrecrawl.lab.replay import replay
from genrecrawl.methods import build_policy, build_scorer
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.published.analysis.switches import build_analyzer
from genrecrawl.published.examples.query import JUDGED_RESULTS
from genrecrawl.results.collection import Collection
from genrecrawl.results.gold import find_page
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.services.registry import open_service
from genrecrawl.steering.steering import Steering
from genrecrawl.store.run import Run
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.lists import read_gold
from genrecrawl.want.spec import METHODS, Spec
from genrecrawl.want.topic import Topic

TOPICS = {"webkb": SUBJECT_TOPICS, "manuals": ("guias-de-planilha",)}
LANGUAGES = {"webkb": "en", "manuals": "pt"}
REQUESTS = 1000
MARKS = (50, 100, 250, 500, 1000)  # pages visited


class Quality(NamedTuple):
    fetched: float
    precision: float
    recall: float
    f1: float


def draw(web: str, topic: str, number: int, size: int = 5) -> tuple[list[str], list[str]]:
    """Examples, and the rest of the gold."""
    gold = read_gold(gold_path(web, topic))
    examples = random.Random(f"{topic} {number}").sample(gold, size)
    return examples, [url for url in gold if url not in examples]


def crawl(proxy: str, examples: Sequence[str], rest: Sequence[str], method: str) -> Quality:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run")
        arguments = {
            "examples": ",".join(examples),
            "method": method,
            "search": f"searxng:{proxy}",
            "max_pages": REQUESTS,
            "run": path,
        }
        flags = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
        measure([*SCRAPY, "crawl", "examples", "-s", "DOWNLOAD_DELAY=0", *flags], through(proxy))
        with Run.open(path) as run:
            given = {find_page(url, run) for url in examples}
            kept = {entry.url for entry in Collection(run).results} - given
            pages = {url: find_page(url, run) for url in rest}
    found = compare(kept, (page or url for url, page in pages.items()))
    reached = len(set(pages.values()) - {None}) / len(rest)
    return Quality(reached, found.precision, found.recall, found.f1)


def quality(options: argparse.Namespace) -> None:
    table: list[list[object]] = []
    for web, topics in options.topics.items():
        with served(web) as proxy, ThreadPoolExecutor(options.jobs) as pool:
            for method in options.methods:
                means = []
                for topic in topics:
                    draws = [draw(web, topic, n, options.examples) for n in range(options.draws)]
                    started = [pool.submit(crawl, proxy, *drawn, method) for drawn in draws]
                    crawls = [each.result() for each in started]
                    means.append(_means(crawls))
                    each = ", ".join(f"{one.f1:.2f}" for one in crawls)
                    table.append([topic, method, *means[-1], each])
                    print(f"{topic}, {method}: {each}", file=sys.stderr)
                if len(topics) > 1:
                    table.append([f"mean of {web}", method, *_means(means), ""])
    header = ("Topic", "Method", "Gold fetched", "Precision", "Recall", "F1", "F1 of each draw")
    print_table(header, table)


class Archive:
    """A log as the web that a survey looks at."""

    def __init__(self, log: Run, proxy: str) -> None:
        service = open_service(f"searxng:{proxy}", language="en", user_agent="benchmark")
        assert service is not None
        self.service = service
        self._log = log

    async def search(self, query: Query) -> list[Hit]:
        return self.service.search(query)

    async def fetch(self, urls: Sequence[str], *_: Source | str | None) -> list[Page | None]:
        return [self._log.page(self._log.resolve(url) or url) for url in urls]


async def published_start(web: Archive, urls: list[str], language: str) -> tuple[Spec, list[str]]:
    """What the classic method learns from these examples, and the seeds that its query finds."""
    examples = list(filter(None, await web.fetch(urls)))
    survey = Survey(web, examples, pages=REQUESTS, calls=150)
    base = Spec(Topic("examples", (), ()), "classic")
    spec, _ = await learn(base, examples, build_analyzer(language, {}), survey)
    return spec, await survey.results(" ".join(spec.topic.content), JUDGED_RESULTS)


def curves(log: Run, spec: Spec, seeds: list[str], policy: str) -> list[float]:
    """At each mark the relevant pages found, and then at each the mean similarity."""
    scorer = build_scorer(spec)
    scores: list[float] = []

    class Recording(Steering):
        def arrive(self, lease: Candidate, page: Page, score: Score) -> None:
            scores.append(score.total)
            super().arrive(lease, page, score)

    steering = Recording(SqliteFrontier.in_memory(), scorer, build_policy(policy, spec, scorer))
    steering.seed(seeds)
    arrivals = list(islice(replay(log, steering), MARKS[-1]))
    found = [sum(each.relevant for each in arrivals[:mark]) for mark in MARKS]
    return [*found, *(fmean(scores[:mark]) for mark in MARKS)]


def focus(options: argparse.Namespace) -> None:
    table: list[list[object]] = []
    for web, topics in options.topics.items():
        rows: dict[str, list[list[float]]] = {"parent-link": [], "breadth-first": []}
        with served(web) as proxy, Run.open(ingested(web)) as log:
            for topic in topics:
                for number in range(options.draws):
                    examples, _ = draw(web, topic, number, options.examples)
                    start = published_start(Archive(log, proxy), examples, LANGUAGES[web])
                    spec, seeds = asyncio.run(start)
                    for policy, found in rows.items():
                        found.append(curves(log, spec, seeds, policy))
        for policy, found in rows.items():
            means = _means(found)
            pairs = zip(means[: len(MARKS)], means[len(MARKS) :], strict=True)
            table.append([web, policy, *(f"{count:.0f} / {mean:.3f}" for count, mean in pairs)])
    print("Relevant pages found / mean similarity, after so many pages visited:\n")
    print_table(["Web", "Policy", *map(str, MARKS)], table)


def _means(rows: Sequence[Sequence[float]]) -> list[float]:
    return [fmean(column) for column in zip(*rows, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("quality", "focus"))
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--examples", type=int, default=5, help="pages in each draw")
    parser.add_argument("--jobs", type=int, default=2, help="crawls at once")
    parser.add_argument("--method", choices=METHODS)
    parser.add_argument("--web", choices=TOPICS)
    options = parser.parse_args()
    options.methods = [options.method] if options.method else METHODS
    options.topics = {options.web: TOPICS[options.web]} if options.web else TOPICS
    for part in quality, focus:
        if options.part in (None, part.__name__):
            part(options)
            print()


if __name__ == "__main__":
    main()
