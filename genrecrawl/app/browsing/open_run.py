"""A run that someone is looking at. A thread keeps its listing fresh and fills its index.

A small run is judged again before a request is served. A large one is served from the last
listing meanwhile, so that no click waits for it.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from genrecrawl.app.browsing import groups
from genrecrawl.app.browsing.answers import Answers, kept_urls
from genrecrawl.app.browsing.item import Mask
from genrecrawl.app.browsing.listing import SMALL_RUN, Listing
from genrecrawl.results.labelling import what_changed
from genrecrawl.store import verdicts
from genrecrawl.store.answers import Answers as StoredAnswers
from genrecrawl.store.run import Run

PATIENCE = 8.0  # seconds that a request waits for a small run
REST_RATIO = 3  # while a crawl adds pages, rest this many times as long as judging takes
UNWATCHED = 600.0  # seconds without a request, after which indexing pauses
CELL_ROWS = 25  # whose cells are read in one step


class _Stamp(NamedTuple):
    everything: str
    choices: object  # what the user changed, which must show at once


class OpenRun:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.answers = Answers()
        self.before_model: set[str] | None = None  # the results, when a model was last asked
        self.download: tuple[int, int] | None = None  # rows written so far, and in all
        self._listing: Listing | None = None
        self._stamp: _Stamp | None = None
        self._error: Exception | None = None
        self._asked = self._served = 0
        self._rest_until = self._last_visit = 0.0
        self._visitors = 0
        self._working = False
        self._changed = threading.Condition()

    @property
    def is_judging(self) -> bool:
        return self._served < self._asked

    @contextmanager
    def visited(self) -> Iterator[None]:
        """Indexing gives way to a request for as long as it lasts."""
        with self._changed:
            self._visitors += 1
        try:
            yield
        finally:
            with self._changed:
                self._visitors -= 1
                self._changed.notify_all()

    def listing(self, run: Run, *, crawling: bool = False, patient: bool = False) -> Listing | None:
        """The newest; None until the first is made. If `patient`, one with every answer so far."""
        stamp, is_small = _stamp(run), run.page_count() <= SMALL_RUN
        with self._changed:
            self._last_visit = time.monotonic()
            resting = self.is_judging or (crawling and self._last_visit < self._rest_until)
            chosen = self._stamp is None or stamp.choices != self._stamp.choices
            if chosen or (stamp != self._stamp and (patient or not resting)):
                self._asked += 1
            if not self._working:
                self._working = True
                threading.Thread(target=self._work, daemon=True).start()
            self._changed.notify_all()
            asked, patience = self._asked, None if patient else PATIENCE * is_small
            self._changed.wait_for(lambda: self._served >= asked, patience)
            if error := self._error:
                self._error = None
                raise error
            return self._listing

    def release(self) -> None:
        """Free the listing's memory. The answers stay."""
        with self._changed:
            self._listing = self._stamp = None

    def close(self) -> None:
        """Wait until its thread has let go of the run's files."""
        with self._changed:
            self._last_visit = -UNWATCHED
            self._changed.wait_for(lambda: not self._working)
        self.release()

    def _work(self) -> None:
        try:
            while True:
                asked = self._asked
                with Run.open(self.path) as run:
                    if self.is_judging:
                        self._judge(run, asked)
                    if listing := self._listing:
                        self._index(run, listing)
                with self._changed:
                    if not self.is_judging:
                        self._working = False
                        self._changed.notify_all()
                        return
        except Exception as error:  # noqa: BLE001  (the next request raises it)
            with self._changed:
                self._error, self._served, self._working = error, self._asked, False
                self._changed.notify_all()

    def _judge(self, run: Run, asked: int) -> None:
        started, answered, stamp = time.monotonic(), len(self.answers), _stamp(run)
        old = new = self._listing
        if new is None or stamp != self._stamp:
            new = Listing(run, old.index if old else None)
            self._rest_until = started + (1 + REST_RATIO) * (time.monotonic() - started)
        self.answers.note(what_changed((old or new).collection, new.collection), answered)
        with self._changed:
            self._listing, self._stamp, self._served = new, stamp, asked
            self._changed.notify_all()

    def _index(self, run: Run, listing: Listing) -> None:
        for step in _steps(run, listing):
            with self._changed:
                self._changed.wait_for(lambda: self.is_judging or not self._visitors)
            unwatched = time.monotonic() > self._last_visit + UNWATCHED
            if self.is_judging or unwatched or listing is not self._listing:
                return
            step()


def _steps(run: Run, listing: Listing) -> Iterator[Callable[[], object]]:
    """What is still to be read, in short steps. The table comes first."""

    def cells(among: Mask) -> Iterator[Callable[[], object]]:
        unread = listing.unfilled(among)
        for start in range(0, len(unread), CELL_ROWS):
            yield partial(listing.columns.read, run, unread[start : start + CELL_ROWS])

    if not listing.is_read:
        yield from cells(listing.bands["results"])
        yield partial(listing.figures, run)
        for item in chain(*listing.term_samples(), listing.results, listing.items.values()):
            if not listing.index_ids[item.place]:
                yield partial(listing.read, run, item)
        yield from cells(listing.bands["out"])
        listing.is_read = True


def _stamp(run: Run) -> _Stamp:
    grouped_at = 0
    with suppress(OSError):
        grouped_at = (run.path / groups.FILE).stat().st_mtime_ns
    with run.transaction(write=False):
        stored = StoredAnswers(run)
        asked = stored.questions(), len(stored.opinions()), len(stored.sample())
        choices = run.spec, run.labels(), run.dropped_hosts(), kept_urls(run), grouped_at, asked
        return _Stamp(f"{verdicts.cache_key(run)} {run.spent()} {run.get('stopped')}", choices)
