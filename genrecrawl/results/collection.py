"""A run's pages as a user gets them: ranked, with copies and sub-pages under their result."""

from dataclasses import dataclass, field
from typing import NamedTuple

from genrecrawl.judge.closest import closest
from genrecrawl.judge.contract import Judgement, Verdict
from genrecrawl.results.duplicates import find_duplicates
from genrecrawl.results.judgement import judgement
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of


@dataclass(slots=True)
class Entry:
    verdict: Verdict
    title: str = ""
    label: bool | None = None
    duplicate_of: str | None = None
    duplicates: list[str] = field(default_factory=list)
    sub_pages: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        return self.verdict.url

    @property
    def is_result(self) -> bool:
        return self.verdict.relevant and self.duplicate_of is None


class Counts(NamedTuple):
    results: int
    sure: int
    check: int


class Collection:
    """Made from the stored scores and fingerprints alone: no page is parsed."""

    def __init__(self, run: Run, by_other_topic: Judgement | None = None) -> None:
        self.threshold, verdicts, self._why_nothing = by_other_topic or judgement(run)
        labels = {} if by_other_topic else run.labels()
        titles = run.titles()
        # Best first, by URL. A monitor may have removed a page since it was judged.
        self.entries = {
            verdict.url: Entry(verdict, titles[verdict.url], labels.get(verdict.url))
            for verdict in sorted(verdicts, key=lambda verdict: -verdict.score)
            if verdict.url in titles
        }
        self._drop_hosts(run.dropped_hosts())
        self._group_duplicates(run)
        self._attach_sub_pages()
        self.results = [entry for entry in self.entries.values() if entry.is_result]

    def closest(self) -> list[str]:
        """Lines that say what came closest, if there are no results."""
        verdicts = [entry.verdict for entry in self.entries.values() if not entry.duplicate_of]
        return closest(Judgement(self.threshold, verdicts, self._why_nothing))

    def counts(self) -> Counts:
        sure = sum(entry.verdict.band == "sure" for entry in self.results)
        return Counts(len(self.results), sure, len(self.results) - sure)

    def _drop_hosts(self, hosts: frozenset[str]) -> None:
        for entry in self.entries.values() if hosts else ():
            if not entry.label and host_of(entry.url) in hosts:
                entry.verdict = entry.verdict._replace(relevant=False, band=None, part_of=None)

    def _group_duplicates(self, run: Run) -> None:
        urls = sorted(self.entries, key=lambda url: (-self.entries[url].verdict.score, len(url)))
        originals = find_duplicates(run, urls, lambda url: _precedence(self.entries[url]))
        for url, original_url in originals.items():
            copy, original = self.entries[url], self.entries[original_url]
            if copy.label is not None:  # a labelled page stands for itself
                continue
            copy.duplicate_of = original_url
            original.duplicates.append(url)
            if original.label is False:  # or a rejected page would return under another URL
                copy.verdict = copy.verdict._replace(relevant=False, band=None)

    def _attach_sub_pages(self) -> None:
        for entry in self.entries.values():
            parent = self.entries.get(entry.verdict.part_of or "")
            if parent is None or entry.label is False or entry.duplicate_of:
                continue
            self.entries[parent.duplicate_of or parent.url].sub_pages.append(entry.url)


def _precedence(entry: Entry) -> tuple[bool, bool, bool]:
    """Among copies: one labelled yes, one labelled no, a relevant one."""
    return not entry.label, entry.label is None, not entry.verdict.relevant
