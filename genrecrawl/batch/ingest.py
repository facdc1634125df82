"""Any crawler's archives as a run."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from genrecrawl.batch.ingest_site_files import keep_site_files
from genrecrawl.errors import UserError
from genrecrawl.files import draft_folder
from genrecrawl.judge.contract import Score
from genrecrawl.judge.features import page_features
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.store.database import DATABASE
from genrecrawl.store.run import Run
from genrecrawl.text.urls import normalise
from genrecrawl.warc.archive import Archive
from genrecrawl.warc.download import Refusals
from genrecrawl.warc.reader import Capture
from genrecrawl.warc.sources import Sources, find_archives

_COUNTED = (Outcome.PAGE, Outcome.REDIRECT, Outcome.HTTP_ERROR, Outcome.UNREADABLE)


@dataclass
class Ingested:
    """The first four count URLs in the run; the next three count records that added none."""

    pages: int = 0
    redirects: int = 0
    errors: int = 0
    unreadable: int = 0
    repeated: int = 0
    damaged: int = 0
    unresolved: int = 0  # revisit records whose original is in none of the archives
    faulty: list[Archive] = field(default_factory=list, compare=False)


def ingest(sources: Sources, run_path: str | Path) -> Ingested:
    return ingest_archives(find_archives(sources), Path(run_path))


def ingest_archives(
    archives: list[Archive], folder: Path, progress: Callable[[int], object] | None = None
) -> Ingested:
    """Make a run, or change nothing. `progress` is told the size of each read, in bytes."""
    _check(folder)
    beside = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with draft_folder(beside, folder) as draft:
        with Run.create(draft, None) as run, run.transaction(), TemporaryFile(dir=draft) as spool:
            loader = _Loader(run, spool)
            for response in keep_site_files(run, _responses(archives, Refusals(draft), progress)):
                loader.add(response)
            loader.resolve_revisits()
            urls = run.outcome_counts()
        counts = loader.counts
        counts.pages, counts.redirects, counts.errors, counts.unreadable = (
            urls[outcome] for outcome in _COUNTED
        )
        counts.unreadable += sum(archive.misaddressed for archive in archives)
        counts.damaged = sum(archive.damaged for archive in archives)
        counts.faulty = [archive for archive in archives if archive.problem]
        if not urls:
            first = (counts.faulty or archives)[0]
            damage = f" ({counts.damaged} damaged records)" if counts.damaged else ""
            cause = first.failure or f"holds no HTTP responses{damage}"
            raise UserError(f"{first.name} {cause}. Name another archive.")
        _check(folder)  # a crawl may have begun there meanwhile
        folder.mkdir(parents=True, exist_ok=True)
        (draft / DATABASE).replace(folder / DATABASE)
    return counts


def _check(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the run.")
    if Run.exists(folder):
        raise UserError(f"{folder} already holds a run. Name another folder with --run.")


def _responses(
    archives: list[Archive], refusals: Refusals, progress: Callable[[int], object] | None
) -> Iterator[Capture]:
    for archive in archives:
        told = 0
        for response in archive.responses(refusals, site_files=True):
            if progress:
                progress(archive.position - told)
            told = archive.position
            yield response


@dataclass(slots=True)
class _Original:
    """A record to which a revisit may refer."""

    url: str
    is_page: bool
    is_cut: bool
    spooled_at: int | None = None  # once the run holds another answer for its URL


class _Loader:
    """Revisit records wait for the end, since their original may come later."""

    def __init__(self, run: Run, spool: IO[bytes]) -> None:
        self.counts = Ingested()
        self._run = run
        self._spool = spool
        self._revisits: list[Capture] = []
        self._originals: dict[str, _Original] = {}  # by each name that a revisit may use
        self._in_run: dict[str, _Original] = {}

    def add(self, response: Capture) -> None:
        if response.is_revisit:
            self._revisits.append(response._replace(record=response.record._replace(block=b"")))
            return
        original, headers = self._store(response), response.record.headers
        dated = f"{response.url} {headers.get('warc-date')}"
        for name in headers.get("warc-record-id"), dated, _digest(response):
            # An error page may have the very bytes of a page.
            if name and (original.is_page or name not in self._originals):
                self._originals[name] = original

    def resolve_revisits(self) -> None:
        for revisit in self._revisits:
            original = self._original_of(revisit)
            if original is None:
                self.counts.unresolved += 1
            elif not original.is_page or original is self._in_run.get(revisit.url):
                self.counts.repeated += 1
            elif visit := self._visit_of(original):
                headers, is_cut = dict(visit.headers), original.is_cut
                self._store(
                    revisit._replace(headers=headers, raw_body=visit.body, truncated=is_cut)
                )

    def _original_of(self, revisit: Capture) -> _Original | None:
        headers = revisit.record.headers
        url = normalise(headers.get("warc-refers-to-target-uri", "").strip("<> ")) or revisit.url
        dated = f"{url} {headers.get('warc-refers-to-date')}"
        for name in headers.get("warc-refers-to"), _digest(revisit), dated:
            if name in self._originals:
                return self._originals[name]
        return self._in_run.get(url)

    def _store(self, response: Capture) -> _Original:
        visit, found = response.read()
        page = found if isinstance(found, Page) else None
        original = _Original(visit.url, page is not None, page is not None and page.truncated)
        if earlier := self._run.visit(visit.url):
            self.counts.repeated += 1
            rival = self._in_run[visit.url]
            if _precedence(visit, original) < _precedence(earlier, rival):
                self._set_aside(original, visit)
                return original
            self._set_aside(rival, earlier)
        score = Score(0.0, features=page_features(page)) if page else None  # for any request
        self._run.add_visit(visit, page, score)
        self._in_run[visit.url] = original
        return original

    def _set_aside(self, original: _Original, visit: Visit) -> None:
        if original.is_page:
            original.spooled_at = self._spool.seek(0, 2)
            pickle.dump(visit, self._spool)

    def _visit_of(self, original: _Original) -> Visit | None:
        if original.spooled_at is None:
            return self._run.visit(original.url)
        self._spool.seek(original.spooled_at)
        visit: Visit = pickle.load(self._spool)
        return visit


def _digest(response: Capture) -> str:
    return response.record.headers.get("warc-payload-digest", "").lower()


def _precedence(visit: Visit, original: _Original) -> tuple[bool, bool, bool, float, bool]:
    """Of several answers for one URL the latest whole page stays, else a cut one, else a redirect.

    A WET file's text has the date of the page from which it was made, and yields to it.
    """
    redirects = visit.outcome is Outcome.REDIRECT and visit.location != visit.url
    is_text = visit.headers.get("content-type", "").startswith("text/plain")
    return original.is_page, not original.is_cut, redirects, visit.fetched_at, not is_text
