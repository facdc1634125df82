"""Requests with their pages and right answers, ready to be judged many times over."""

import re
import tomllib
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.common import gold_path, ingested, topic_names, topic_path
from benchmarks.held_out import held_out, labels
from genrecrawl.judge.contract import Judgement, ScoredPage
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.lab.metrics import compare
from genrecrawl.page.record import Page
from genrecrawl.results.stored_features import with_features
from genrecrawl.store.run import Run
from genrecrawl.text.urls import normalise
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic


@dataclass(frozen=True)
class Case:
    web: str
    topic: Topic
    gold: frozenset[str]
    ignored: frozenset[str] = frozenset()  # borderline pages, left out of both sides of a measure
    among: frozenset[str] | None = None  # the only pages that were labelled, if not all

    @property
    def pages(self) -> list[ScoredPage]:
        return [page for page in stored(self.web) if self.among is None or page.url in self.among]

    def judge(self, labels: Mapping[str, bool] | None = None) -> Judgement:
        with held_out():
            return AdaptiveScorer(self.topic).judge(self.pages, labels or {})

    def f1(self, found: Iterable[str]) -> float:
        return compare(set(found) - self.ignored, self.gold - self.ignored).f1


def kept(judgement: Judgement) -> set[str]:
    return {verdict.url for verdict in judgement.verdicts if verdict.relevant}


@cache
def archive(web: str) -> Path:
    """The web as a run. The kinds of pages that models learnt from come from ones that did not."""
    if web in ("webkb", "manuals"):  # their topics name no kind
        return ingested(web)
    with held_out():
        return ingested(web, "-held-out")


@cache
def stored(web: str) -> list[ScoredPage]:
    with Run.open(archive(web)) as run, held_out():
        return list(with_features(run))


def read_pages(web: str, urls: Iterable[str]) -> list[Page]:
    with Run.open(archive(web)) as run:
        return list(filter(None, map(run.page, urls)))


def listed(web: str, name: str) -> tuple[frozenset[str], frozenset[str]]:
    """A topic's gold pages, and the borderline ones."""
    paths = gold_path(web, name), gold_path(web, f"{name}.ignore")
    gold, ignored = (path.read_text("utf-8").split() if path.exists() else [] for path in paths)
    return normalised(gold), normalised(ignored)


def normalised(urls: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(normalise, urls)))


def own_cases(web: str) -> list[Case]:
    """The topic files that come with a web."""
    names = topic_names(web)
    return [Case(web, load_topic(topic_path(web, name)), *listed(web, name)) for name in names]


def marked(marks: str) -> frozenset[str]:
    """Pages of `webs/modern`, each named by the last hexadecimal digits of its URL's CRC-32."""
    return frozenset(_by_mark()[mark[-6:]] for mark in marks.split() if mark[-6:] in _by_mark())


def of_kind(kind: str, language: str) -> frozenset[str]:
    """The pages of `webs/modern` that its makers gave this kind and language."""
    return frozenset(url for url, pair in _kinds().items() if pair == (kind, language))


def read_cases(path: Path) -> list[Case]:
    """From a file such as `training/term_lists.toml`."""
    entries = tomllib.loads(path.read_text("utf-8"))
    return [_case(name, entry) for name, entry in entries.items()]


def _case(name: str, entry: Mapping[str, Any]) -> Case:
    web, language = entry["web"], entry.get("language", "en")
    topic = Topic(name, tuple(entry.get("genre", ())), tuple(entry.get("content", ())), language)
    if "list" in entry:
        return Case(web, topic, *listed(web, entry["list"]))
    if web == "modern" and topic.genre:
        gold = of_kind(entry["kind"], language)
        others = frozenset(url for url, (kind, _) in _kinds().items() if kind == entry["kind"])
        return Case(web, topic, gold, others - gold)
    if web == "modern":
        gold, ignored = (marked(entry.get(key, "")) for key in ("gold", "ignore"))
        return Case(web, replace(topic, kind=(entry["kind"],)), gold, ignored)
    is_wanted = re.compile(entry.get("gold", "^$")).search
    return Case(web, topic, frozenset(page.url for page in stored(web) if is_wanted(page.url)))


@cache
def _kinds() -> dict[str, tuple[str, str]]:
    return {url: (row["kind"], row["language"]) for url, row in labels().items()}


@cache
def _by_mark() -> dict[str, str]:
    return {f"{zlib.crc32(url.encode()):08x}"[-6:]: url for url in _kinds()}


if __name__ == "__main__":
    own_cases("modern")[-1].judge()  # makes the held-out models and the archive, which are kept
