"""The default scorer on today's pages, with models that never saw the page's site.

python -m benchmarks.modern [simulate] [labels] [held-out] [cost] [live]
"""

import sys
import tempfile
import time
import tomllib
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, product
from pathlib import Path
from statistics import fmean

from benchmarks.common import (
    chosen_sections,
    gold_path,
    measure,
    print_table,
    served,
    through,
    topic_names,
    topic_path,
)
from benchmarks.held_out import labelled_pages
from benchmarks.parsed import parsed
from benchmarks.scoring_cases import LABELS_A_ROUND, Case, kept
from genrecrawl.judge.adaptive.constants import Constants
from genrecrawl.judge.adaptive.excerpt import Excerpt
from genrecrawl.judge.adaptive.model import Model
from genrecrawl.judge.adaptive.scorer import AdaptiveScorer
from genrecrawl.lab.metrics import compare
from genrecrawl.reading import read_document
from genrecrawl.results.collection import Collection as Results
from genrecrawl.results.labelling import apply_labels, suggestions
from genrecrawl.store.run import Run
from genrecrawl.want.lists import read_gold
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic

LABEL_ROUNDS = 3
REQUESTS = 400
DEFAULTS = Constants()
GRID = [
    replace(
        DEFAULTS,
        by_kind=replace(
            DEFAULTS.by_kind, min_probability=least, trained_cut=cut, similarity_gain=gain
        ),
    )
    for least, cut, gain in product((0.2, 0.3, 0.4), (0.44, 0.52, 0.6), (1.5, 3.0, 4.5))
]


def excerpts() -> list[Excerpt]:
    return parsed().excerpts


def answers(name: str) -> tuple[frozenset[str], frozenset[str]]:
    """A topic's gold pages, and the borderline ones."""
    borderline = gold_path("modern", f"{name}.ignore")
    ignored = read_gold(borderline) if borderline.exists() else ()
    return frozenset(read_gold(gold_path("modern", name))), frozenset(ignored)


@cache
def case(name: str) -> Case:
    """One of the web's own topics, or one of `modern_topics.toml`."""
    if name not in _listed():
        gold, ignored = answers(name)
        topic = load_topic(topic_path("modern", name))
        return replace(Case.of("modern", topic, gold, excerpts()), ignored=ignored)
    entry = _listed()[name]
    urls = {f"{zlib.crc32(page.url.encode()):08x}": page.url for page in excerpts()}
    gold, ignored = (
        frozenset(urls[mark] for mark in entry.get(key, "").split()) for key in ("gold", "ignore")
    )
    topic = Topic(name, (), tuple(entry["content"]), entry.get("language", "en"))
    made = Case.of("further", replace(topic, kind=(entry["kind"],)), gold, excerpts())
    return replace(made, ignored=ignored)


def own_cases() -> list[Case]:
    return [case(name) for name in topic_names("modern")]


def further_names(*, absent: bool) -> list[str]:
    return [name for name, entry in _listed().items() if ("gold" not in entry) == absent]


@cache
def _listed() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("modern_topics.toml").read_text("utf-8"))


def f1(case: Case, constants: Constants = DEFAULTS) -> float:
    return case.f1(case.judge(constants))


def frozen_f1(case: Case, model: Model) -> float:
    """Each page is judged alone."""
    found = {page.url for page in case.pages if model.rescore(page).total >= model.threshold}
    return compare(found - case.ignored, case.gold).f1


def without_kind(case: Case) -> Case:
    return replace(case, topic=replace(case.topic, kind=()))


def show_simulate() -> None:
    def figures(case: Case) -> list[float]:
        return [f1(case), frozen_f1(case, Model.from_topic(case.topic))]

    columns = ["Topic", "Relevant", "F1", "A model that saw no page"]
    _table([*columns, "No `kind`"], own_cases(), lambda c: [*figures(c), f1(without_kind(c))])
    _table(columns, [case(name) for name in further_names(absent=False)], figures)
    counts = {name: len(kept(case(name).judge())) for name in further_names(absent=True)}
    found = ", ".join(f"{name} {count}" for name, count in counts.items() if count)
    print(f"Results of {len(counts)} topics without a page: {found or 'none'}\n")


def show_labels() -> None:
    def figures(case: Case) -> list[float]:
        before = kept(case.judge())
        wrong = sorted(before - case.gold - case.ignored)
        lost = [
            len((before - kept(case.judge(labels=dict.fromkeys(wrong[:count], False)))) & case.gold)
            for count in (1, 3)
        ]
        return [f1(case), case.f1_after_labels(LABEL_ROUNDS), *map(float, lost)]

    columns = ["Topic", "Relevant", "F1", "30 labels", "Right pages lost to one no", "To three"]
    _table(columns, own_cases(), figures)


def show_held_out() -> None:
    """Each topic's F1 under the point of the grid that is best for all the other topics."""
    own = own_cases()
    every = [*own, *map(case, further_names(absent=False))]
    table = [[f1(case, constants) for case in every] for constants in GRID]
    figures = [max(table, key=lambda row: sum(row) - row[n])[n] for n in range(len(every))]
    groups = {"modern": figures[: len(own)], "further": figures[len(own) :]}
    rows = [[name, fmean(some), min(some)] for name, some in groups.items()]
    print_table(["Leave-one-topic-out", "Mean F1", "Lowest"], rows)
    print()


def show_cost() -> None:
    """Beyond what any use of a page needs: its parse, main text, language and kind."""
    scorer = AdaptiveScorer(load_topic(topic_path("modern", "health-articles")))
    reading = scoring = 0.0
    pages = list(islice(labelled_pages(), 0, None, 4))
    for page, _ in pages:
        started = time.process_time()
        page = read_document(page)
        read = time.process_time()
        scorer.score(page)
        reading, scoring = reading + read - started, scoring + time.process_time() - read
    row = [1000 * scoring / len(pages), scoring / reading]
    print_table(["Scoring, CPU ms a page", "Against main text, language and kind"], [row])
    print()


def show_live() -> None:
    """Crawls from search. The gold list answers the suggested labels."""
    rows = []
    with served("modern") as server, tempfile.TemporaryDirectory() as scratch:
        for name in topic_names("modern"):
            path, (gold, ignored) = Path(scratch, name), answers(name)
            arguments = [f"topic={topic_path('modern', name)}", f"run={path}"]
            arguments += [f"search=searxng:{server}", f"max_pages={REQUESTS}"]
            flags = [word for argument in arguments for word in ("-a", argument)]
            crawl = [sys.executable, "-m", "benchmarks.held_out", "crawl", "genre", *flags]
            measure([*crawl, "-s", "DOWNLOAD_DELAY=0"], through(server))
            with Run.open(path) as run:
                fetched = compare(run.page_urls(), gold).recall
                before = _results_f1(run, gold, ignored)
                for _ in range(LABEL_ROUNDS):
                    asked = suggestions(run, LABELS_A_ROUND)
                    apply_labels(run, {url: url in gold for url in asked})
                rows.append([name, fetched, before, _results_f1(run, gold, ignored)])
    means = ["mean", *(fmean(row[column] for row in rows) for column in (1, 2, 3))]
    print_table(["Live", "Gold fetched", "F1", "30 labels"], [*rows, means])


def _results_f1(run: Run, gold: Collection[str], ignored: frozenset[str]) -> float:
    return compare({entry.url for entry in Results(run).results} - ignored, gold).f1


def _table(
    header: Sequence[str], cases: Sequence[Case], figures: Callable[[Case], list[float]]
) -> None:
    table = [figures(case) for case in cases]
    rows = [[case.topic.name, len(case.gold), *row] for case, row in zip(cases, table, strict=True)]
    print_table(header, [*rows, ["mean", "", *map(fmean, zip(*table, strict=True))]])
    print()


SECTIONS = {
    "simulate": show_simulate,
    "labels": show_labels,
    "held-out": show_held_out,
    "cost": show_cost,
    "live": show_live,
}


def main() -> None:
    sections = chosen_sections(SECTIONS, __doc__)
    for name in sections:
        SECTIONS[name]()


if __name__ == "__main__":
    main()
