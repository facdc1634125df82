"""Topic files with terms, judged over whole archives.

python -m benchmarks.scoring [modern] [webkb] [manuals]
"""

from collections.abc import Iterable
from itertools import compress
from statistics import fmean

from benchmarks.cases import Case, kept, own_cases
from benchmarks.common import chosen_sections, print_table
from genrecrawl.judge.model import Model

WEBS = ("modern", "webkb", "manuals")


def mean_f1(cases: Iterable[Case]) -> float:
    return fmean(case.f1(kept(case.judge())) for case in cases)


def unfitted_f1(case: Case) -> float:
    """Each page is judged alone, as `sift --topic` does it."""
    model = Model.from_topic(case.topic)
    sheet = model.request.read((page.url, page.score.features) for page in case.pages)
    chances = model.predict(sheet)
    return case.f1(compress(sheet.urls, chances.total * chances.in_language >= model.threshold))


def show(web: str) -> None:
    cases = own_cases(web)
    table = [[mean_f1([case]), unfitted_f1(case)] for case in cases]
    rows = [[case.topic.name, len(case.gold), *row] for case, row in zip(cases, table, strict=True)]
    means = ["mean", "", *map(fmean, zip(*table, strict=True))]
    print_table([web, "Relevant", "F1", "A model that saw no page"], [*rows, means])
    print()


if __name__ == "__main__":
    for section in chosen_sections(WEBS, __doc__):
        show(section)
