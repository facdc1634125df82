"""Requests in people's own words, from the sentence to the results that `export` would give.

No model was fitted to these requests, and each page is judged by models that never saw its site.

python -m benchmarks.asks [asks] [topics] [sites] [live] [examples]
"""

import csv
import json
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.cases import Case, archive, listed, normalised, own_cases
from benchmarks.common import (
    WEBS,
    chosen_sections,
    measure,
    print_table,
    served,
    through,
    topic_names,
)
from benchmarks.held_out import held_out
from genrecrawl.dataset.filters import RowFilter
from genrecrawl.errors import UserError
from genrecrawl.results.collection import Collection
from genrecrawl.store.run import Run
from genrecrawl.want.request import requested_topic
from genrecrawl.want.topic import Topic
from tests.support.processes import crawl_arguments

NOTHING = "nothing"  # the family of requests that no page fits
REQUESTS, EXAMPLES, DRAWS = 400, 5, 3


class Outcome(NamedTuple):
    f1: float
    results: int
    sure: int
    sure_and_right: int


def understood(sentence: str) -> Topic:
    """A sentence that is refused finds nothing."""
    try:
        return requested_topic(want=sentence) or Topic("")
    except UserError:
        return Topic("")


@cache
def asks() -> dict[str, list[Case]]:
    """By family."""
    families = defaultdict(list)
    for line in (WEBS / "modern" / "asks.jsonl").read_text("utf-8").splitlines():
        ask = json.loads(line)
        answers = normalised(ask["gold"]), normalised(ask["ignore"])
        families[ask["family"]].append(Case("modern", understood(ask["sentence"]), *answers))
    return families


def described() -> list[Case]:
    """The topics of modern, each from the sentence that describes it."""
    return [replace(case, topic=understood(case.topic.description)) for case in own_cases("modern")]


def site_cases() -> dict[str, Case]:
    with (WEBS / "sites" / "topics.tsv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    return {name: Case("sites", understood(text), *listed("sites", name)) for name, text in rows}


def outcome(case: Case) -> Outcome:
    if not case.topic.name:
        return Outcome(0.0, 0, 0, 0)
    with Run.open(archive(case.web)) as run, held_out():
        return measured(case, Collection(run, case.judge(), RowFilter().within(case.topic)))


def measured(case: Case, collection: Collection) -> Outcome:
    """A wanted page counts as found if it is listed as the copy of a result."""
    results = [entry for entry in collection.results if entry.url not in case.ignored]
    copies = {url for entry in collection.results for url in entry.duplicates} & case.gold
    sure = {entry.url for entry in results if entry.verdict.band == "sure"}
    f1 = case.f1({entry.url for entry in results} | copies) if case.gold else 0.0
    return Outcome(f1, len(results), len(sure), len(sure & case.gold))


def mean_f1(outcomes: Iterable[Outcome]) -> float:
    return fmean(each.f1 for each in outcomes)


def sure_precision(outcomes: Sequence[Outcome]) -> float:
    return sum(each.sure_and_right for each in outcomes) / (sum(o.sure for o in outcomes) or 1)


def show(title: str, groups: Mapping[str, Sequence[Outcome]]) -> None:
    groups = {**groups, "all": [each for some in groups.values() for each in some]}
    rows = [[name, len(some), mean_f1(some), sure_precision(some)] for name, some in groups.items()]
    print_table([title, "Requests", "Mean F1", "Sure results that are right"], rows)
    print()


def show_asks() -> None:
    outcomes = {family: list(map(outcome, cases)) for family, cases in asks().items()}
    counts = [each.results for each in outcomes.pop(NOTHING)]
    show("Family", outcomes)
    print(f"The {len(counts)} requests that no page fits get {fmean(counts):.1f} results each.\n")


def show_topics() -> None:
    cases = zip(topic_names("modern"), described(), strict=True)
    show("modern, from a sentence", {name: [outcome(case)] for name, case in cases})


def show_sites() -> None:
    show("sites", {name: [outcome(case)] for name, case in site_cases().items()})


def crawled(case: Case, proxy: str, spider: str, **arguments: str) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "run")
        arguments |= {"search": f"searxng:{proxy}", "max_pages": str(REQUESTS), "run": str(path)}
        command = [sys.executable, "-m", "benchmarks.held_out"]
        measure([*command, *crawl_arguments(spider, **arguments)], through(proxy))
        with Run.open(path) as run:
            return measured(case, Collection(run))


def show_live() -> None:
    with served("modern") as proxy:
        cases = dict(zip(topic_names("modern"), described(), strict=True))
        found = {n: [crawled(c, proxy, "genre", want=c.topic.want)] for n, c in cases.items()}
    show(f"Live, {REQUESTS} requests", found)


def example_draws(draws: int = DRAWS) -> list[tuple[Case, list[str]]]:
    """For each subject with enough pages. The examples are left out of the measure."""
    cases = [*(case for case in own_cases("modern") if case.topic.content), *asks()["subject"]]
    found = []
    for case in filter(lambda case: len(case.gold) > EXAMPLES, cases):
        for number in range(draws):
            urls = random.Random(f"{case.topic.name} {number}").sample(sorted(case.gold), EXAMPLES)
            found.append((replace(case, ignored=case.ignored.union(urls)), urls))
    return found


def show_examples() -> None:
    outcomes = defaultdict(list)
    with served("modern") as proxy:
        for case, urls in example_draws():
            found = crawled(case, proxy, "examples", examples=",".join(urls))
            outcomes["asks" if case.topic.want else "topics"].append(found)
    show(f"{EXAMPLES} examples, live", outcomes)


SECTIONS = {
    "asks": show_asks,
    "topics": show_topics,
    "sites": show_sites,
    "live": show_live,
    "examples": show_examples,
}

if __name__ == "__main__":
    for section in chosen_sections(SECTIONS, __doc__):
        SECTIONS[section]()
