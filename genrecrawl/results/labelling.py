"""A user's labels on a run: which pages to ask about, and taking the answers."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Judgement
from genrecrawl.judge.suggest import suggest
from genrecrawl.results.collection import Collection
from genrecrawl.results.gold import find_page
from genrecrawl.results.judgement import judgement
from genrecrawl.store.run import Run
from genrecrawl.terminal import warn
from genrecrawl.text.urls import host_of


class Effect(NamedTuple):
    """What a file of labels did to a run."""

    relevant: int
    irrelevant: int
    unmatched: list[str]
    results: int
    added: int
    removed: int

    def __str__(self) -> str:
        return (
            f"Labels taken: {self.relevant:,} yes, {self.irrelevant:,} no. "
            f"Results now: {self.results:,} ({self.added:,} added, {self.removed:,} removed)."
        )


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


def suggestions(run: Run, count: int) -> list[str]:
    """The URLs most worth judging, best first."""
    return doubtful(run, Collection(run), count)


def doubtful(
    run: Run, collection: Collection, count: int, skipped: Container[str] = ()
) -> list[str]:
    """Of a page's copies only one is asked about, and no page of a dropped host."""
    dropped = run.dropped_hosts()
    verdicts = [
        entry.verdict
        for url, entry in collection.entries.items()
        if not (entry.duplicate_of or url in skipped or (dropped and host_of(url) in dropped))
    ]
    return suggest(Judgement(collection.threshold, verdicts), run.labels(), count)


def apply_labels(run: Run, labels: Mapping[str, bool | None]) -> Judgement:
    """Store labels by the URLs of the run's pages, and judge again. None takes a label back."""
    run.set_labels(labels)
    return judgement(run)


def import_labels(run: Run, answers: Mapping[str, bool]) -> Effect:
    """Apply labels whose URLs are as a user spells them, perhaps from before a redirect."""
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
    before = Collection(run)
    run.set_labels(labels)
    after = Collection(run)
    yes, (added, removed) = sum(labels.values()), what_changed(before, after)
    return Effect(yes, len(labels) - yes, unmatched, len(after.results), len(added), len(removed))
