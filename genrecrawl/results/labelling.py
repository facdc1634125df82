"""A user's labels on a run: which pages to ask about, and taking the answers."""

from collections import Counter
from collections.abc import Container, Mapping
from itertools import islice
from typing import Any, NamedTuple, Self

from genrecrawl.dataset.filters import is_untold
from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Verdict
from genrecrawl.judge.features import kind_and_language
from genrecrawl.judge.suggest import suggest
from genrecrawl.results.collection import Collection
from genrecrawl.results.conditions import Conditions
from genrecrawl.results.gold import find_page
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from genrecrawl.terminal import warn
from genrecrawl.text.urls import host_of

_MOST_GLANCES, _MOST_READINGS = 2000, 40  # of pages, for each that is to be asked about
_MOST_SHOWN = 5  # of the pages that were added, and of those removed


class Effect(NamedTuple):
    """What some answers did to a run's results."""

    results: int
    added: dict[str, str]  # titles by URL, the best first
    removed: dict[str, str]

    @classmethod
    def between(cls, before: Collection, after: Collection) -> Self:
        sides = what_changed(before, after)
        titled = ({url: after.entries[url].title for url in side} for side in sides)
        return cls(len(after.results), *titled)

    def to_dict(self) -> dict[str, Any]:
        counts = {"results": self.results, "added": len(self.added), "removed": len(self.removed)}
        return counts | {"added_urls": list(self.added), "removed_urls": list(self.removed)}

    def __str__(self) -> str:
        moved = f"{len(self.added):,} added, {len(self.removed):,} removed"
        lines = [f"Results now: {self.results:,} ({moved})."]
        for sign, pages in ("+", self.added), ("-", self.removed):
            shown = islice(pages.items(), _MOST_SHOWN)
            lines += (f"  {sign} {url}  {title[:60]}".rstrip() for url, title in shown)
            if len(pages) > _MOST_SHOWN:
                lines.append(f"  {sign} {len(pages) - _MOST_SHOWN:,} more, which --json lists")
        return "\n".join(lines)


class Imported(NamedTuple):
    relevant: int
    irrelevant: int
    unmatched: list[str]
    for_audit: int


class Change(NamedTuple):
    """The URLs that became results, and those that ceased to be; the best first."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()

    def then(self, later: "Change") -> "Change":
        """The net effect of both."""
        first = self.without({*later.added, *later.removed})
        second = later.without({*self.added, *self.removed})
        return Change(first.added + second.added, first.removed + second.removed)

    def without(self, urls: Container[str]) -> "Change":
        return Change(*(tuple(url for url in side if url not in urls) for side in self))


def what_changed(before: Collection, after: Collection) -> Change:
    """Among the pages that both have, so that a running crawl's finds do not count."""

    def gained(old: Collection, new: Collection) -> tuple[str, ...]:
        earlier = (old.entries.get(entry.url) for entry in new.results)
        return tuple(entry.url for entry in earlier if entry and not entry.is_result)

    return Change(gained(before, after), gained(after, before))


def doubtful(
    run: Run, collection: Collection, count: int, skipped: Container[str] = ()
) -> list[str]:
    """Of a page's copies only one is asked about, and no page of a dropped host."""
    dropped, answers = run.dropped_hosts(), Answers(run)
    sample, languages = answers.sample(), run.spec.topic.result_languages if run.spec else ()
    entries = [
        entry
        for url, entry in collection.entries.items()
        if entry.label is None
        and not (entry.duplicate_of or url in skipped or url in sample)
        and not (dropped and host_of(url) in dropped)
    ]

    conditions, looks = Conditions(run), Counter[str]()

    def may_be_wanted(verdict: Verdict) -> bool:
        """Each check is given up after so many pages, as the app asks at every key."""
        looks["language"] += 1
        if languages and looks["language"] < _MOST_GLANCES * count:
            language = kind_and_language(run.features(verdict.url))[1]
            if language not in (None, *languages):
                return False
        looks["conditions"] += 1
        cause = looks["conditions"] < _MOST_READINGS * count and conditions.cause(verdict)
        return not cause or is_untold(cause)

    verdicts = [entry.verdict for entry in entries]
    undecided = {entry.url for entry in entries if entry.left_out and is_untold(entry.left_out)}
    answered = len(run.labels()) + answers.questions()
    has_found = bool(collection.results or undecided)
    best = suggest(verdicts, collection.threshold, answered, may_be_wanted, undecided, has_found)
    urls = list(islice(best, count))
    if len(urls) < count:  # the language or a value may have been misread
        rest = sorted(
            verdicts, key=lambda verdict: -verdict.genre_score * (verdict.content_score + 0.01)
        )
        urls = list(dict.fromkeys([*urls, *(verdict.url for verdict in rest)]))[:count]
    return urls


def import_labels(run: Run, answers: Mapping[str, bool]) -> Imported:
    """Store labels whose URLs are as a user spells them, perhaps from before a redirect."""
    pages = {url: find_page(url, run) for url in answers}
    labels = {page: answers[url] for url, page in pages.items() if page}
    unmatched = [url for url, page in pages.items() if not page]
    if not labels:
        raise UserError(
            f"No labelled URL is a page of this run; the first is {next(iter(answers), '')}\n"
            "Take URLs from `label RUN --suggest N` or from the run's export."
        )
    if unmatched:
        warn(
            f"{len(unmatched):,} of the {len(answers):,} labelled URLs matched no page of this "
            f"run and will not count; the first is {unmatched[0]}"
        )
    stored, yes = Answers(run), sum(labels.values())
    with run.transaction():
        old = run.labels()
        if changed := {url: old.get(url) for url in labels if old.get(url) != labels[url]}:
            stored.set_earlier_labels([*stored.earlier_labels(), changed])
        run.set_labels(labels)
    return Imported(yes, len(labels) - yes, unmatched, len(labels.keys() & stored.sample()))


def undo_import(run: Run) -> int:
    """Give the pages of the last file the labels that they had before it. Gives their number."""
    stored = Answers(run)
    with run.transaction():
        if not (states := stored.earlier_labels()):
            raise UserError(f"{run.path} has taken no file of labels, so there is nothing to undo.")
        run.set_labels(states[-1])
        stored.set_earlier_labels(states[:-1])
    return len(states[-1])
