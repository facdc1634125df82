"""A run's pages as a user gets them: ranked, with copies and sub-pages under their result."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from genrecrawl.dataset.filters import RowFilter, is_untold, left_out_lines
from genrecrawl.judge.closest import closest
from genrecrawl.judge.contract import Band, Judgement, Verdict
from genrecrawl.results.conditions import Conditions
from genrecrawl.results.duplicates import find_duplicates
from genrecrawl.results.judgement import judgement
from genrecrawl.store.answers import Answers, Opinion
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of


@dataclass(slots=True)
class Entry:
    verdict: Verdict
    title: str = ""
    label: bool | None = None
    opinion: Opinion | None = None  # a language model's answer
    foretold: bool | None = None  # whether it was relevant until the user judged it for the audit
    duplicate_of: str | None = None
    left_out: str | None = None  # the date or condition for which it is no result
    duplicates: list[str] = field(default_factory=list)
    sub_pages: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        return self.verdict.url

    @property
    def labelled_by(self) -> str | None:
        if self.label is not None:
            return "user"
        return self.opinion and f"model-labelled by {self.opinion.model}"

    @property
    def is_result(self) -> bool:
        return self.verdict.relevant and self.duplicate_of is None


class Counts(NamedTuple):
    results: int
    sure: int
    check: int


class Collection:
    """`conditions` are in place of the dates and conditions of the run's topic."""

    def __init__(
        self, run: Run, by_other_topic: Judgement | None = None, conditions: RowFilter | None = None
    ) -> None:
        self._judgement = judged = by_other_topic or judgement(run)
        self.threshold, verdicts = judged.threshold, judged.verdicts
        # Pages that would be results but for one thing, by that cause.
        self.left_out: Counter[str] = Counter(getattr(judged, "left_out", {}))
        answers = Answers(run)
        labels = {} if by_other_topic else answers.teaching_labels()
        opinions = {} if by_other_topic else answers.opinions()
        titles = run.titles()
        # Best first, by URL. A monitor may have removed a page since it was judged.
        self.entries = {
            verdict.url: Entry(verdict, titles[url], labels.get(url), opinions.get(url))
            for verdict in sorted(verdicts, key=lambda verdict: -verdict.score)
            if (url := verdict.url) in titles
        }
        self._drop_hosts(run.dropped_hosts())
        # Results that an answer about another page would have removed, but that the user kept.
        self._kept = set(() if by_other_topic else run.get("kept", ())) & self.entries.keys()
        for entry in map(self.entries.__getitem__, self._kept):
            if entry.label is None and not entry.verdict.relevant:
                entry.verdict = entry.verdict._replace(relevant=True, band="check", part_of=None)
        self._apply(Conditions(run, conditions or (by_other_topic and RowFilter())))
        if not by_other_topic:
            self._apply_audit_labels(run.labels())
        self._group_duplicates(run)
        self._attach_sub_pages()
        causes = (entry.left_out for entry in self.entries.values() if not entry.duplicate_of)
        self.left_out.update(filter(None, causes))
        self.results = [entry for entry in self.entries.values() if entry.is_result]

    def closest(self) -> list[str]:
        """Lines that say what came closest, if there are no results."""
        if any(entry.left_out for entry in self.entries.values()):
            return []  # those came closest, and `left_out_lines` tells of them
        verdicts = [entry.verdict for entry in self.entries.values() if not entry.duplicate_of]
        return closest(self._judgement._replace(verdicts=verdicts))

    def left_out_lines(self) -> list[str]:
        return left_out_lines(self.left_out)

    def counts(self) -> Counts:
        sure = sum(entry.verdict.band == "sure" for entry in self.results)
        return Counts(len(self.results), sure, len(self.results) - sure)

    def _drop_hosts(self, hosts: frozenset[str]) -> None:
        for entry in self.entries.values() if hosts else ():
            if not entry.label and host_of(entry.url) in hosts:
                entry.verdict = entry.verdict._replace(relevant=False, band=None, part_of=None)

    def _apply(self, conditions: Conditions) -> None:
        for entry in self.entries.values():
            if not entry.verdict.relevant or entry.label:
                continue
            cause = None if entry.label is False else conditions.cause(entry.verdict)
            # A model that knew the conditions may have read what the local reader could not.
            opinion = entry.opinion if conditions.are_the_topic_s else None
            if cause and is_untold(cause) and opinion and opinion.relevant and opinion.teaches:
                continue
            if cause or entry.label is False:
                entry.left_out = cause
                entry.verdict = entry.verdict._replace(relevant=False, band=None)

    def _apply_audit_labels(self, labels: Mapping[str, bool]) -> None:
        """They have taught nothing, and decide only their own pages."""
        for url, label in labels.items():
            if (entry := self.entries.get(url)) and entry.label is None:
                entry.foretold, entry.label, entry.left_out = entry.verdict.relevant, label, None
                band: Band | None = "sure" if label else None
                entry.verdict = entry.verdict._replace(relevant=label, band=band, part_of=None)

    def _group_duplicates(self, run: Run) -> None:
        urls = sorted(self.entries, key=lambda url: (-self.entries[url].verdict.score, len(url)))
        originals = find_duplicates(run, urls, lambda url: _precedence(self.entries[url]))
        for url, original_url in originals.items():
            copy, original = self.entries[url], self.entries[original_url]
            if copy.label is not None or url in self._kept:  # it stands for itself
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
