"""Live crawls of webkb with search, through the commands that a user runs.

python -m benchmarks.live [--keep DIR] [TOPIC ...]
"""

import argparse
import csv
import json
import shutil
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from benchmarks.common import (
    SCRAPY,
    SUBJECT_TOPICS,
    gold_path,
    measure,
    print_table,
    served,
    through,
    topic_path,
)
from genrecrawl.lab.metrics import compare
from genrecrawl.store.run import Run
from genrecrawl.text.urls import normalise
from genrecrawl.want.lists import read_gold
from genrecrawl.want.topics.files import load_topic

REQUESTS = 1000
ROUNDS, LABELS_A_ROUND = 5, 10


class Outcome(NamedTuple):
    fetched: float  # the share of the gold pages
    f1: float  # of the exported rows' URLs, against all gold pages, fetched or not
    labelled_f1: float | None = None
    searches: int = 0


def live(server: str, name: str, run: Path, method: str, *, labels: bool = True) -> Outcome:
    """Crawl into `run`, which keeps no labels: those go into a copy."""
    arguments = {
        "topic": topic_path("webkb", name),
        "run": run,
        "method": method,
        "search": f"searxng:{server}",
        "max_pages": REQUESTS,
    }
    flags = [word for pair in arguments.items() for word in ("-a", "{}={}".format(*pair))]
    measure([*SCRAPY, "crawl", "genre", *flags, "-s", "DOWNLOAD_DELAY=0"], through(server))
    gold = read_gold(gold_path("webkb", name))
    with Run.open(run) as log:
        fetched, searches = compare(log.page_urls(), gold).recall, log.get("search_calls")
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(run, Path(scratch, "run"))
        before, after = _exported_f1(copy, gold), None
        if labels:
            for _ in range(ROUNDS):
                _answer_suggestions(copy, gold)
            after = _exported_f1(copy, gold)
    return Outcome(fetched, before, after, searches)


def top_hits(server: str, name: str, count: int = 100) -> Outcome:
    """The baseline with no crawler: the first hits for each list's first term, as they come."""
    topic = load_topic(str(topic_path("webkb", name)))
    query = " ".join([*topic.genre[:1], *topic.content[:1]])
    urls = []
    for page in range(1, count // 10 + 1):
        address = f"{server}/search?{urlencode({'q': query, 'format': 'json', 'pageno': page})}"
        with build_opener(ProxyHandler({})).open(address) as answer:
            urls += [normalise(hit["url"]) or "" for hit in json.load(answer)["results"]]
    found = compare(urls, read_gold(gold_path("webkb", name)))
    return Outcome(found.recall, found.f1, searches=count // 10)


def _exported_f1(run: Path, gold: Collection[str]) -> float:
    rows = run.with_name("rows.jsonl")
    measure([*SCRAPY, "export", run, "-o", rows])
    with rows.open(encoding="utf-8") as lines:
        return compare([json.loads(line)["url"] for line in lines], gold).f1


def _answer_suggestions(run: Path, gold: Collection[str]) -> None:
    """The gold list stands in for the user."""
    urls = measure([*SCRAPY, "label", run, "--suggest", LABELS_A_ROUND]).output.split()
    answers = run.with_name("answers.csv")
    with answers.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("url", "relevant"), *((u, int(u in gold)) for u in urls)])
    measure([*SCRAPY, "label", run, answers])


def compare_methods(
    names: Sequence[str] = SUBJECT_TOPICS, keep: Path | None = None
) -> dict[str, list[Outcome]]:
    """For each way of collecting, an outcome a topic."""
    with served("webkb") as server, tempfile.TemporaryDirectory() as scratch:
        runs = keep or Path(scratch)
        return {
            "adaptive": [live(server, name, runs / name, "adaptive") for name in names],
            "classic": [
                live(server, name, runs / f"{name}-classic", "classic", labels=False)
                for name in names
            ],
            "top 100 hits": [top_hits(server, name) for name in names],
        }


def mean(outcomes: Sequence[Outcome], field: str) -> float | str:
    values = [getattr(outcome, field) for outcome in outcomes]
    return "" if None in values else fmean(values)


def show(names: Sequence[str], outcomes: dict[str, list[Outcome]]) -> None:
    rows = [
        [method, name, *("" if value is None else value for value in outcome)]
        for method, each in outcomes.items()
        for name, outcome in zip(names, each, strict=True)
    ]
    print_table(["Method", "Topic", "Gold fetched", "F1", "F1, 50 labels", "Searches"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", default=SUBJECT_TOPICS)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the runs")
    options = parser.parse_args()
    show(options.topics, compare_methods(options.topics, options.keep and options.keep.resolve()))


if __name__ == "__main__":
    main()
