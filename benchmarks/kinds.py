"""How well a page's kind and language are told, on sites left out of training, and at what cost."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import mean
from typing import NamedTuple

from benchmarks.common import print_table
from benchmarks.held_out import held_out, labelled_pages
from genrecrawl.page.kinds.names import JUNK, KINDS, OTHER, likeliest_kind
from genrecrawl.page.kinds.pages import kind_probabilities, rough_kind_probabilities
from training.kind_model import as_text

PARSE = "Parse, text, metadata and language"
CONTENT = ("article", "product", "forum", "recipe", "documentation")


class Answer(NamedTuple):
    true: str
    probabilities: Mapping[str, float]

    @property
    def told(self) -> str:
        return likeliest_kind(self.probabilities) or OTHER

    @property
    def confidence(self) -> float:
        if self.told != OTHER:
            return self.probabilities[self.told]
        return 1 - sum(self.probabilities[kind] for kind in KINDS)


def accuracy(answers: Iterable[Answer]) -> float:
    return mean(float(answer.told == answer.true) for answer in answers)


def f1(answers: Sequence[Answer], kind: str) -> float:
    hits = sum(answer.told == answer.true == kind for answer in answers)
    return 2 * hits / sum((answer.told == kind) + (answer.true == kind) for answer in answers)


def calibration_error(answers: Sequence[Answer]) -> float:
    """The mean gap between confidence and accuracy, over ten bands of confidence."""
    gaps: dict[int, float] = defaultdict(float)
    for answer in answers:
        gaps[int(10 * answer.confidence)] += answer.confidence - (answer.told == answer.true)
    return sum(map(abs, gaps.values())) / len(answers)


def main() -> None:
    groups: dict[str, list[Answer]] = defaultdict(list)
    seconds: dict[str, list[float]] = defaultdict(list)
    languages = []
    with held_out():
        for page, row in labelled_pages():
            fresh = type(page)(page.url, (page.tree.html or "").encode(), page.headers)
            steps = {
                PARSE: lambda p=fresh: (p.blocks, p.title, p.meta, p.json_ld, p.language),
                "Kind at a glance": lambda p=fresh: rough_kind_probabilities(p),
                "Kind": lambda p=fresh: kind_probabilities(p),
            }
            for name, step in steps.items():
                started = time.process_time()
                step()
                seconds[name].append(time.process_time() - started)
            answer = Answer(row["kind"], kind_probabilities(fresh))
            for group in "All", "English" if row["language"] == "en" else "Other languages":
                groups[group].append(answer)
            groups[f"From {row['source']}"].append(answer)
            groups["All, as plain text"].append(
                Answer(row["kind"], kind_probabilities(as_text(page)))
            )
            if row["language_sure"]:
                languages.append(fresh.language == row["language"])
        junk = [
            likeliest_kind(kind_probabilities(page)) in CONTENT
            for page, row in labelled_pages("wild")
            if row["kind"] in (*JUNK, OTHER)
        ]
    print(f"Junk pages that get the kind of a content page: {mean(junk):.3f} of {len(junk)}\n")
    print_table(
        ["Pages", "Count", "Accuracy", "Calibration error"],
        (
            [name, len(own), accuracy(own), calibration_error(own)]
            for name, own in sorted(groups.items())
        ),
    )
    kinds = sorted({answer.true for answer in groups["All"]} - {OTHER})
    print()
    print_table(
        ["F1", *kinds],
        (
            [name, *(f1(groups[name], kind) for kind in kinds)]
            for name in ("All", "All, as plain text")
        ),
    )
    print(f"\nLanguage: {mean(languages):.3f} of {len(languages)} pages whose language is sure\n")
    parse = mean(seconds[PARSE])
    print_table(
        ["Step", "CPU ms a page", "To the parse"],
        ([name, 1000 * mean(own), mean(own) / parse] for name, own in seconds.items()),
    )


if __name__ == "__main__":
    main()
