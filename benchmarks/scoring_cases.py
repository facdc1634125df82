"""Topics with their pages and right answers, ready to be judged many times over."""

import re
import tomllib
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

from benchmarks.common import gold_path, ingested, topic_names, topic_path
from genrecrawl.judge.adaptive.constants import Constants
from genrecrawl.judge.adaptive.excerpt import Excerpt, read_page
from genrecrawl.judge.adaptive.features import unscored
from genrecrawl.judge.adaptive.scorer import AdaptiveScorer
from genrecrawl.judge.adaptive.terms import Terms
from genrecrawl.judge.contract import Judgement, ScoredPage
from genrecrawl.judge.suggest import suggest
from genrecrawl.lab.metrics import compare
from genrecrawl.results.collection import Collection
from genrecrawl.results.gold import load_gold
from genrecrawl.results.labelling import apply_labels, suggestions
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic

ROUNDS, LABELS_A_ROUND = 5, 10


@dataclass(frozen=True)
class Case:
    group: str  # the name of a web for its own topics, else "further" or "absent"
    topic: Topic
    gold: frozenset[str]
    pages: Sequence[ScoredPage]
    ignored: frozenset[str] = frozenset()  # borderline pages, left out of both sides of a measure

    @classmethod
    def of(cls, group: str, topic: Topic, gold: frozenset[str], pages: Iterable[Excerpt]) -> Self:
        terms = Terms(topic)
        return cls(group, topic, gold, [unscored(page, terms) for page in pages])

    def judge(
        self, constants: Constants | None = None, labels: Mapping[str, bool] | None = None
    ) -> Judgement:
        return AdaptiveScorer(self.topic, constants=constants).judge(self.pages, labels or {})

    def f1(self, judgement: Judgement) -> float:
        return compare(kept(judgement) - self.ignored, self.gold).f1

    def f1_after_labels(self, rounds: int = ROUNDS) -> float:
        """The gold list stands in for the user."""
        labels: dict[str, bool] = {}
        for _ in range(rounds):
            asked = suggest(self.judge(labels=labels), labels, LABELS_A_ROUND)
            labels |= {url: url in self.gold for url in asked}
        return self.f1(self.judge(labels=labels))

    def only(self, urls: Container[str]) -> Self:
        return replace(self, pages=[page for page in self.pages if page.url in urls])


def kept(judgement: Judgement) -> set[str]:
    return {verdict.url for verdict in judgement.verdicts if verdict.relevant}


def cases(web: str, further: Iterable[str] | None = ()) -> list[Case]:
    """A web's own topics, and the named ones of `scoring_topics.toml` (None: all for this web)."""
    listed = tomllib.loads(Path(__file__).with_name("scoring_topics.toml").read_text("utf-8"))
    names = [name for name in listed if listed[name]["web"] == web] if further is None else further
    with Run.open(ingested(web)) as run:
        topics = [
            (web, load_topic(topic_path(web, name)), load_gold(gold_path(web, name), run))
            for name in topic_names(web)
        ]
        for name in names:
            entry = listed[name]
            lists = tuple(entry["genre"]), tuple(entry.get("content", ()))
            topic = Topic(name, *lists, entry.get("language", "en"))
            if "gold" in entry:
                gold = frozenset(filter(re.compile(entry["gold"]).search, run.page_urls()))
                topics.append(("further", topic, gold))
            else:
                topics.append(("absent", topic, frozenset()))
    return [Case.of(*entry, excerpts(web)) for entry in topics]


@cache
def excerpts(web: str) -> list[Excerpt]:
    with Run.open(ingested(web)) as run:
        return [read_page(page) for page in run.pages()]


def export_f1(run: Run, gold: frozenset[str]) -> float:
    """Of the rows that `export` would write. Gold pages that were never fetched are misses."""
    return compare({entry.url for entry in Collection(run).results}, gold).f1


def label_rounds(run: Run, gold: frozenset[str]) -> float:
    """Answer the run's suggestions from the gold list, which changes the run; gives `export_f1`."""
    for _ in range(ROUNDS):
        apply_labels(run, {url: url in gold for url in suggestions(run, LABELS_A_ROUND)})
    return export_f1(run, gold)
