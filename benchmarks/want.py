"""Sentences and examples on today's pages, with models that never saw the page's site.

python -m benchmarks.want [simulate] [held-out] [live] [examples]
"""

import random
import sys
import tempfile
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from statistics import fmean

from benchmarks.common import (
    chosen_sections,
    measure,
    print_table,
    served,
    through,
    topic_names,
    topic_path,
)
from benchmarks.modern import REQUESTS, answers, case, excerpts, further_names
from benchmarks.parsed import parsed, remembering_encoder
from benchmarks.scoring_cases import Case, kept
from genrecrawl.judge.subjects.embedding import Encoder
from genrecrawl.judge.subjects.expansion import Constants, expand
from genrecrawl.judge.subjects.hub import DEFAULT_MODEL, SETTING
from genrecrawl.judge.subjects.table import Passage, is_candidate
from genrecrawl.lab.metrics import compare
from genrecrawl.results.collection import Collection as Results
from genrecrawl.store.run import Run
from genrecrawl.want.sentences.topic import topic_from_sentence
from genrecrawl.want.topics.files import load_topic
from tests.support.processes import crawl_arguments

EXAMPLES = 5
DEFAULTS = Constants()
GRID = [
    replace(DEFAULTS, bias=bias, least_part_precision=precision)
    for bias, precision in product((-8.0, -7.0, -6.0), (0.2, 0.35))
]


@cache
def sentences() -> dict[str, str]:
    own = {name: load_topic(topic_path("modern", name)) for name in topic_names("modern")}
    further = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text("utf-8"))
    return {name: topic.description for name, topic in own.items()} | further


def wanted(name: str, encoder: Encoder | None, constants: Constants = DEFAULTS) -> Case:
    topic = topic_from_sentence(sentences()[name])
    passages = [Passage.of(page) for page in parsed().pages if is_candidate(page, topic)]
    topic = expand(topic, passages, encoder, constants)
    is_own = name in topic_names("modern")  # then its answers come without scoring its term lists
    gold, ignored = answers(name) if is_own else (case(name).gold, case(name).ignored)
    return replace(Case.of("", topic, gold, excerpts()), ignored=ignored)


def f1(name: str, encoder: Encoder | None, constants: Constants = DEFAULTS) -> float:
    made = wanted(name, encoder, constants)
    return made.f1(made.judge())


def show_simulate(model: Encoder) -> None:
    encoders = None, model
    for names in topic_names("modern"), further_names(absent=False):
        _table(["Own words", "With the model"], names, lambda n: [f1(n, e) for e in encoders])
    for label, encoder in zip(("own words", "the model"), encoders, strict=True):
        counts = {n: len(kept(wanted(n, encoder).judge())) for n in further_names(absent=True)}
        found = ", ".join(f"{name} {count}" for name, count in counts.items() if count)
        print(f"Results of {len(counts)} topics without a page, by {label}: {found or 'none'}\n")


def show_held_out(encoder: Encoder) -> None:
    """Each topic's F1 under the point of the grid that is best for all the other topics."""
    own = topic_names("modern")
    names = [*own, *further_names(absent=False)]
    table = [[f1(name, encoder, constants) for name in names] for constants in GRID]
    figures = [max(table, key=lambda row: sum(row) - row[n])[n] for n in range(len(names))]
    rows = [["modern", fmean(figures[: len(own)])], ["further", fmean(figures[len(own) :])]]
    print_table(["Leave-one-topic-out, with the model", "Mean F1"], rows)


def show_live(_: Encoder) -> None:
    def figures(name: str) -> list[float]:
        settings = [{SETTING: model} for model in ("none", DEFAULT_MODEL)]
        if not topic_from_sentence(sentences()[name]).content:  # it never uses the model
            return 2 * [_live(server, name, "genre", settings[0], want=sentences()[name])]
        return [_live(server, name, "genre", one, want=sentences()[name]) for one in settings]

    with served("modern") as server:
        _table(["Live, own words", "With the model"], topic_names("modern"), figures)


def show_examples(_: Encoder) -> None:
    def figures(name: str) -> list[float]:
        drawn = random.Random(name).sample(sorted(answers(name)[0]), EXAMPLES)
        return [_live(server, name, "examples", {}, drawn, examples=",".join(drawn))]

    with served("modern") as server:
        _table(["Live, five examples"], topic_names("modern"), figures)


def _live(
    server: str,
    name: str,
    spider: str,
    settings: dict[str, str],
    given: Collection[str] = (),
    **arguments: str,
) -> float:
    gold, ignored = answers(name)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "run")
        arguments |= {"run": str(path), "search": f"searxng:{server}", "max_pages": str(REQUESTS)}
        crawl = crawl_arguments(spider, settings, **arguments)
        measure([sys.executable, "-m", "benchmarks.held_out", *crawl], through(server))
        with Run.open(path) as run:
            found = {entry.url for entry in Results(run).results}
    return compare(found.difference(ignored, given), gold.difference(given)).f1


def _table(
    columns: Sequence[str], names: Sequence[str], figures: Callable[[str], list[float]]
) -> None:
    def rows() -> Iterator[list[object]]:
        table = []
        for name in names:
            table.append(figures(name))
            yield [name, *table[-1]]
        yield ["mean", *map(fmean, zip(*table, strict=True))]

    print_table(["Topic", *columns], rows())
    print()


SECTIONS = {
    "simulate": show_simulate,
    "held-out": show_held_out,
    "live": show_live,
    "examples": show_examples,
}


def main() -> None:
    sections = chosen_sections(SECTIONS, __doc__)
    with remembering_encoder() as encoder:
        for name in sections:
            SECTIONS[name](encoder)


if __name__ == "__main__":
    main()
