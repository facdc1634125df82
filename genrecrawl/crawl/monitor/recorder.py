"""Classifying the monitor's responses (changed, gone, moved...) and storing them in the run."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from genrecrawl.judge.contract import passes
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Visit
from genrecrawl.results.changes import changed_fields
from genrecrawl.results.judgement import crawls_scorer
from genrecrawl.store.history import Event, History, Revisit
from genrecrawl.store.run import Run

_TEMPORARY_REDIRECTS = frozenset({300, 302, 303, 307})
_NOT_MODIFIED = 304


class Recorder:
    """One call of the monitor. Each revisit is stored whole or not at all."""

    def __init__(self, run: Run, differs: Callable[[Visit, Visit], bool]) -> None:
        self._run = run
        self._history = History(run)
        self._differs, self._scorer = differs, crawls_scorer(run)
        self._round = self._history.start_round()
        self.stored: set[str] = set()  # the URLs of new pages and new versions

    def record(self, url: str, hops: Sequence[Visit], answer: Visit, page: Page | None) -> Event:
        """Take the final answer for a page, and the redirects that led to it."""
        with self._run.transaction():
            self._history.watch(url)
            lasting = all(hop.status not in _TEMPORARY_REDIRECTS for hop in hops)
            if page and lasting and answer.url != url:
                return self._record_move(url, hops[0], answer, page)
            if page:  # a temporary redirect only says where today's copy is
                return self._record_page(replace(answer, url=url), page.replace(url=url))
            if answer.status == _NOT_MODIFIED and not hops and self._has_page(url):
                return self._log(url, answer, Event.UNCHANGED, seen=True)
            if answer.status in (404, 410) or answer.detail == "soft 404":
                return self._record_missing(url, answer)
            return self._log(url, answer, Event.ERROR, answer.detail)

    def record_new(self, hops: Sequence[Visit], answer: Visit, page: Page | None) -> bool:
        """Store the answer for a URL that the run did not know. True for a new result."""
        with self._run.transaction():
            for visit in *hops, answer:
                status = visit.status or 0  # a failure may pass, so its URL must stay unknown
                if status in (0, 429) or status >= 500 or self._run.visit(visit.url):
                    return False
                if visit is not answer or page is None:
                    self._run.add_visit(visit)
            if page is None:
                return False
            relevant = self._store(answer, page, in_place_of=answer.url)
            self._history.add_new(self._round, answer, "a result" if relevant else "not a result")
            return relevant

    def _record_page(self, answer: Visit, page: Page) -> Event:
        url, back = answer.url, not self._has_page(answer.url)
        latest = self._history.latest(url)
        changed = not latest or self._has_changed(latest, answer, page)
        changed |= self._flipped_noindex(page)  # the export must follow it
        if not (changed or back):
            return self._log(url, answer, Event.UNCHANGED, seen=True)
        old = self._history.keep_version(url)
        self._store(answer, page, in_place_of=url)
        new = self._history.keep_version(url)
        event = Event.BACK if back else Event.CHANGED
        return self._log(url, answer, event, versions=(old, new) if changed else None, seen=True)

    def _record_missing(self, url: str, answer: Visit) -> Event:
        """410 is meant; a 404 may be a slip, so it takes two in a row."""
        confirmed = answer.status == 410 or self._history.last_event(url) is Event.MISSING
        if not (confirmed and self._has_page(url)):
            return self._log(url, answer, Event.MISSING, answer.detail)
        self._history.keep_version(url)
        self._run.add_visit(self._with_origin(replace(answer, url=url), url))
        return self._log(url, answer, Event.GONE, answer.detail)

    def _record_move(self, url: str, redirect: Visit, answer: Visit, page: Page) -> Event:
        target, latest = answer.url, self._history.latest(url)
        old = self._history.keep_version(url)
        versions = None
        # A page that is already here has revisits and a label of its own.
        if not self._has_page(target):
            self._store(answer, page, in_place_of=url)
            new = self._history.keep_version(target)
            versions = (old, new) if latest and self._has_changed(latest, answer, page) else None
            labels = self._run.labels()
            if url in labels and target not in labels:
                self._run.set_labels({url: None, target: labels[url]})
        self._run.add_visit(self._with_origin(replace(redirect, url=url, location=target), url))
        return self._log(url, answer, Event.MOVED, target, versions=versions)

    def _store(self, answer: Visit, page: Page, in_place_of: str) -> bool:
        visit = self._with_origin(answer, in_place_of)
        if self._scorer is None:
            self._run.add_visit(visit, page)
            return False
        score = self._scorer.score(page)
        relevant = not page.noindex and passes(score.total, self._scorer.threshold or 0)
        self._run.add_visit(visit, page, score, relevant)
        self.stored.add(page.url)
        return relevant

    def _log(
        self,
        url: str,
        answer: Visit,
        event: Event,
        detail: str = "",
        *,
        versions: tuple[int | None, int | None] | None = None,
        seen: bool = False,
    ) -> Event:
        revisit = Revisit(url, answer.fetched_at, event, detail, *versions or (None, None))
        self._history.add(self._round, revisit, answer if seen else None)
        return event

    def _with_origin(self, visit: Visit, url: str) -> Visit:
        """The visit, with the way by which the crawl first found that URL."""
        first = self._run.visit(url) or visit
        return replace(visit, source=first.source, found_on=first.found_on, depth=first.depth)

    def _has_changed(self, old: Visit, new: Visit, page: Page) -> bool:
        """In its text, or in a field such as its price, which may stand in markup alone."""
        if self._differs(old, new):
            return True
        return old.body != new.body and bool(changed_fields(old, new, self._run.topic, page))

    def _flipped_noindex(self, page: Page) -> bool:
        stored = self._run.stored_page(page.url)
        return stored is not None and stored.noindex != page.noindex

    def _has_page(self, url: str) -> bool:
        return self._run.resolve(url) == url
