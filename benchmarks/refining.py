"""What `refine --strategy auto` does to the F1 of topics that were cut short.

python -m benchmarks.refining [webkb] [manuals] [modern]
"""

from dataclasses import replace
from functools import cache
from statistics import fmean

from benchmarks.cases import Case, kept, own_cases, read_pages, stored
from benchmarks.common import chosen_sections, print_table
from genrecrawl.judge.contract import Judgement
from genrecrawl.lab.auto_refine import refine_from
from genrecrawl.lab.phrases import PhraseIndex
from genrecrawl.want.topic import Topic

CUT_GENRE, CUT_CONTENT = 3, 2


def refinement_gains(web: str = "webkb") -> dict[str, tuple[float, float]]:
    """The F1 of a web's topics that have a subject, before and after."""
    cases = (case for case in own_cases(web) if case.topic.content)
    return {case.topic.name: _before_and_after(case) for case in cases}


def _before_and_after(case: Case) -> tuple[float, float]:
    # With a kind, so few genre terms would narrow it.
    genre = () if case.topic.kind else case.topic.genre[:CUT_GENRE]
    topic = replace(case.topic, genre=genre, content=case.topic.content[:CUT_CONTENT])

    @cache
    def judge(tried: Topic) -> Judgement:
        return replace(case, topic=tried).judge()

    # As `refine` does it, but with the parts that topics share worked out once.
    index = _phrase_index(case.web, topic.language)
    refined = refine_from(topic, index, lambda tried: judge(tried).verdicts).topic
    return case.f1(kept(judge(topic))), case.f1(kept(judge(refined)))


@cache
def _phrase_index(web: str, language: str) -> PhraseIndex:
    index = PhraseIndex(language)
    for page in read_pages(web, (page.url for page in stored(web))):
        index.add(page)
    return index


def show(web: str) -> None:
    gains = refinement_gains(web)
    table = [[before, after, after - before] for before, after in gains.values()]
    rows = [[name, *row] for name, row in zip(gains, table, strict=True)]
    means = ["mean", *map(fmean, zip(*table, strict=True))]
    print_table([f"{web}, cut", "Before", "After", "Change"], [*rows, means])
    print()


if __name__ == "__main__":
    for section in chosen_sections(("webkb", "manuals", "modern"), __doc__):
        show(section)
