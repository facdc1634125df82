"""What the first look loses, and what it lets through, by the sort of request.

Each figure is a mean over requests, from a sample of the wanted pages and of the others. The look's
constants were chosen with these requests in view. Run: python -m benchmarks.first_look
"""

import random
from contextlib import suppress
from functools import cache
from statistics import fmean

from benchmarks.cases import Case, kept, own_cases
from benchmarks.common import WEBS, print_table
from benchmarks.held_out import held_out
from genrecrawl.judge.model import Model
from genrecrawl.limits import Unreadable
from genrecrawl.page.record import Page
from genrecrawl.page.responses import parse_response
from genrecrawl.reading import glance_at
from genrecrawl.warc.reader import WarcReader
from training.judge_lessons import subject_cases

SAMPLE = 200


@cache
def glances(web: str) -> list[Page]:
    found = []
    with (WEBS / web / "web.warc.gz").open("rb") as archive, held_out():
        for capture in WarcReader(archive).responses():
            with suppress(Unreadable):
                if capture.status == 200:
                    document = parse_response(capture.response())
                    found.append(glance_at(document, kinds=web == "modern"))
    return found


def shares_read(case: Case) -> list[float]:
    """Of the wanted pages, of those among them that the judge finds, and of the others."""
    look = Model.from_topic(case.topic).first_look()
    pages, found = glances(case.web), kept(case.judge())
    wanted = [page for page in pages if page.url in case.gold]
    others = [page for page in pages if page.url not in case.gold and page.url not in case.ignored]
    groups = wanted, [page for page in wanted if page.url in found] or wanted, others
    samples = (random.Random(0).sample(group, min(SAMPLE, len(group))) for group in groups)
    return [fmean(not look.rejects(page) for page in sample) for sample in samples]


def main() -> None:
    modern = own_cases("modern")
    phrases = [case for case in subject_cases() if case.web == "modern" and case.gold]
    groups = {
        "modern: a kind": [case for case in modern if not case.topic.content],
        "modern: a kind and terms": [case for case in modern if case.topic.content],
        "modern: a kind and a phrase": random.Random(0).sample(phrases, 40),
        "manuals: lists of terms": own_cases("manuals"),
        "webkb: lists of terms": own_cases("webkb"),
    }
    rows = []
    for name, cases in groups.items():
        wanted, found, others = map(fmean, zip(*map(shares_read, cases), strict=True))
        rows.append([name, len(cases), f"{1 - wanted:.1%}", f"{1 - found:.1%}", f"{others:.0%}"])
    header = "Wanted pages lost", "Of those that the judge finds", "Other pages read"
    print_table(["", "Requests", *header], rows)


if __name__ == "__main__":
    main()
