"""What answers teach, and whether an audit's intervals hold the truth.

Gold lists stand in for the user, and behind a loopback service for a language model. It is a
stand-in: these figures say nothing of any real model. --every K takes every Kth request.

python -m benchmarks.answers [user] [model] [live] [--every K]
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from benchmarks.asks import NOTHING, REQUESTS, asks, measured
from benchmarks.cases import Case, archive, stored
from benchmarks.common import measure, print_table, served, through
from benchmarks.held_out import held_out
from genrecrawl.judge.request import Request
from genrecrawl.llm.service import Service
from genrecrawl.results.asking import Interview
from genrecrawl.results.audit import audit, discard_sample, draw_sample
from genrecrawl.results.collection import Collection
from genrecrawl.results.duplicates import find_duplicates
from genrecrawl.results.labelling import doubtful
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from genrecrawl.want.spec import Spec
from tests.support.model_service import ModelService, page_of
from tests.support.processes import crawl_arguments

ROUNDS, A_ROUND, QUESTIONS, AUDITED, ERROR_RATE = 3, 10, 100, 80, 0.05


@contextmanager
def copy_of_modern() -> Iterator[Run]:
    """Its copies are found once, and not again after each round of answers."""
    pages = stored("modern")
    with tempfile.TemporaryDirectory() as scratch:
        path = shutil.copytree(archive("modern"), Path(scratch, "run"))
        with Run.open(path) as run, held_out():
            copies = find_duplicates(run, [page.url for page in pages])
            with patch("genrecrawl.results.collection.find_duplicates", lambda *_: copies):
                yield run


@contextmanager
def asked_for(run: Run, case: Case) -> Iterator[None]:
    """The pages are matched to the request once, as answers do not change that."""
    run.set_spec(Spec(case.topic))
    sheet = Request(case.topic).read((page.url, page.score.features) for page in case.pages)
    with (
        patch.object(Request, "read", lambda *_: sheet),
        patch("genrecrawl.results.judgement.scored_pages", lambda *_: case.pages),
    ):
        yield
    run.set_labels(dict.fromkeys(run.labels()))
    Answers(run).forget_opinions()


def by_user(run: Run, case: Case) -> dict[str, float]:
    with asked_for(run, case):
        collection = Collection(run)
        figures = {"F1, no answers": measured(case, collection).f1} | audited(run, case)
        for done in range(1, ROUNDS + 1):
            run.set_labels({url: url in case.gold for url in doubtful(run, collection, A_ROUND)})
            collection = Collection(run)
            figures[f"F1, {done * A_ROUND} answers"] = measured(case, collection).f1
        return figures


def audited(run: Run, case: Case) -> dict[str, float]:
    """The truth is what the stand-in would say of every page."""
    sample = draw_sample(run, AUDITED, chance=random.Random(case.topic.want))
    run.set_labels({url: url in case.gold for url in sample})
    collection, figures = Collection(run), {}
    wanted = [e for e in collection.entries.values() if e.url in case.gold and not e.duplicate_of]
    right, found = sum(entry.is_result for entry in wanted), audit(run, collection)
    assert found
    for name, among in ("precision", collection.results), ("recall", wanted):
        if among:
            _, low, high = getattr(found, name)
            figures[f"Audit: {name} held"] = low <= right / len(among) <= high
            figures[f"Audit: {name} width"] = high - low
    run.set_labels(dict.fromkeys(sample))
    discard_sample(run)
    return figures


def stand_in(case: Case, error_rate: float) -> ModelService:
    """It errs on the same pages however often it is asked, and cannot read a request."""

    def reply(request: object) -> dict[str, object]:
        url = page_of(request)
        is_wrong = random.Random(f"{case.topic.want} {url}").random() < error_rate
        return {"reason": "By the gold list.", "relevant": (url in case.gold) != is_wrong}

    return ModelService(reply=reply)


def by_model(run: Run, case: Case) -> dict[str, float]:
    figures = {}
    with asked_for(run, case):
        for name, rate in ("always right", 0), ("wrong on one in twenty", ERROR_RATE):
            with stand_in(case, rate) as server:
                Interview(run, Service(*server.environment.values()), quiet=True).teach(QUESTIONS)
            figures[f"F1, {QUESTIONS} questions, {name}"] = measured(case, Collection(run)).f1
            Answers(run).forget_opinions()
    return figures


def live(proxy: str, case: Case) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch, stand_in(case, ERROR_RATE) as server:
        path, search = Path(scratch, "run"), f"searxng:{proxy}"
        given = {"want": case.topic.want, "llm": QUESTIONS, "max_pages": REQUESTS}
        words = crawl_arguments("genre", run=path, search=search, **given)
        command = [sys.executable, "-m", "benchmarks.held_out", *words]
        measure(command, through(proxy) | server.environment)
        with Run.open(path) as run:
            fetched = len(case.gold.intersection(run.page_urls())) / len(case.gold)
            return {"F1, live": measured(case, Collection(run)).f1, "Gold fetched": fetched}


def requests(every: int = 1) -> list[tuple[str, Case]]:
    families = asks().items()
    return [(name, case) for name, cases in families for case in cases if name != NOTHING][::every]


def show(found: Sequence[tuple[str, dict[str, float]]]) -> None:
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for family, figures in found:
        for name, value in figures.items():
            values[name]["all"].append(value)
            values[name][family].append(value)
    groups = ["all", *dict.fromkeys(family for family, _ in found)]
    rows = [
        [name, *(fmean(by_group[group]) if by_group[group] else "" for group in groups)]
        for name, by_group in values.items()
    ]
    print_table([f"{len(found)} requests", *groups], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=["user", "model", "live"])
    parser.add_argument("--every", type=int, default=1)
    opts = parser.parse_args()
    cases = requests(opts.every)
    for section in opts.sections:
        if section == "live":
            with served("modern") as proxy:
                show([(family, live(proxy, case)) for family, case in cases])
        else:
            with copy_of_modern() as run:
                answered = {"user": by_user, "model": by_model}[section]
                show([(family, answered(run, case)) for family, case in cases])


if __name__ == "__main__":
    main()
