"""The folder that `sift` fills. Each archive has a report, its unmerged rows and a file in `data`.

Each is replaced whole. A reading that fails only ever adds rows to those of an earlier one.
"""

import hashlib
import json
import re
import shutil
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from genrecrawl import __version__
from genrecrawl.batch.sieve import Kept
from genrecrawl.batch.unmerged import Line, read_lines, write_lines
from genrecrawl.dataset.arrow import ColumnTypes
from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import FIELDS
from genrecrawl.dataset.table import Table
from genrecrawl.dataset.writers import WRITERS, Rows
from genrecrawl.errors import UserError
from genrecrawl.files import draft_folder
from genrecrawl.want.topic import Topic
from genrecrawl.warc.archive import Archive
from genrecrawl.warc.remote import is_remote
from genrecrawl.warc.sources import file_name, local_size

VERSION = 2
_MANIFEST = "sift.json"
_PARTS = ("data", "reports", "unmerged")
_SAMPLE = "earlier-sample"
_LOCK = ".lock"
_DRAFTS = ".drafts"
_LOCK_SECONDS = 3  # the workers of a job that was killed hold the lock a moment longer


@dataclass(frozen=True)
class Job:
    """All that decides which rows an archive gives."""

    model: dict[str, Any]
    wanted: RowFilter = field(default_factory=RowFilter)
    prefilter: bool = True
    extension: str = ".jsonl.gz"
    columns: tuple[str, ...] = ()  # exactly these; a topic's columns join all the fields
    evidence: bool = False

    def table(self) -> Table:
        topic = Topic.from_dict(self.model["topic"])
        return Table.of(topic, self.columns, evidence=self.evidence)


@dataclass
class Report:
    """What came of reading one archive."""

    address: str  # without secrets
    stamp: str = ""  # changes with a local file
    attempt: str = ""  # the call of `sift` that read it
    kept: int = 0
    copies: int = 0  # of those kept
    dropped: dict[str, int] = field(default_factory=Counter)
    damaged: int = 0
    problem: str = ""  # why pages may be missing
    was_asked_for: bool = True
    errors: list[str] = field(default_factory=list)  # the first few, each with its page
    cpu_seconds: float = 0.0
    output_bytes: int = 0
    output_basis: str = ""  # what its file in `data` was made from

    @property
    def pages(self) -> int:
        return self.kept + sum(self.dropped.values())

    @property
    def file(self) -> str:
        """The stem of its files. Archives in different folders may have one name."""
        stem = re.sub(r"[^\w-]", "_", file_name(self.address).partition(".")[0], flags=re.ASCII)
        digest = hashlib.sha256(ascii(self.address).encode()).hexdigest()[:12]
        return f"{stem[:100].lstrip('_-') or 'archive'}-{digest}"


def stamp_of(address: str) -> str:
    if is_remote(address) or not Path(address).is_file():
        return ""
    status = Path(address).stat()
    return f"{status.st_size} {status.st_mtime_ns}"


class Output:
    def __init__(self, folder: str | Path, job: Job) -> None:
        self.folder = Path(folder).absolute()
        self.job = job

    @contextmanager
    def claim(self, *, is_sample: bool = False) -> Iterator[None]:
        """Hold the folder for this job, unless that would mix its rows with another job's."""
        if self.folder.is_file():
            raise UserError(f"{self.folder} is a file. Name a folder for the rows.")
        if not (self.folder / _MANIFEST).exists() and self._holds(*_PARTS, _SAMPLE):
            raise UserError(f"{self.folder} holds data that sift did not write. Name a new folder.")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / _LOCK).acquire(_LOCK_SECONDS)
        except Timeout:
            raise UserError(f"Another sift is writing to {self.folder}. Let it end.") from None
        with lock:
            self._take_over(is_sample)
            try:
                yield
            finally:
                with suppress(OSError):
                    (self.folder / _DRAFTS).rmdir()
                self._restore_sample()

    def drop_sample(self) -> None:
        """Once the job that took its place has gone well."""
        shutil.rmtree(self.folder / _SAMPLE, ignore_errors=True)

    def drafts(self) -> AbstractContextManager[Path]:
        """Drafts are kept apart, so that `data` never holds half a file."""
        return draft_folder(self.folder / _DRAFTS, self.folder / "data")

    def report(self, archive: Archive) -> Report | None:
        return _load(self._report_path(Report(archive.name)))

    def reports(self) -> list[Report]:
        """Also of archives that only earlier calls named. In the order of their files."""
        paths = sorted(self.folder.glob("reports/*.json"))
        return [report for report in map(_load, paths) if report]

    def is_finished(self, archive: Archive) -> bool:
        """A finished archive may be deleted."""
        report, stamp = self.report(archive), stamp_of(archive.address)
        return report is not None and not report.problem and stamp in (report.stamp, "")

    def write(self, kept: Iterable[Kept], report: Report) -> None:
        """The report is saved after the rows, since reading them fills it in."""
        target, earlier = self.unmerged_path(report.file), _load(self._report_path(report))
        with self.drafts() as drafts:
            write_lines(map(Line.of, kept), draft := drafts / target.name)
            if report.problem and target.exists():
                draft = _with_earlier_rows(draft, target, report, earlier)
            if report.kept:
                draft.replace(target)
            if earlier and earlier.output_bytes:  # merging replaces that file
                report.output_bytes = earlier.output_bytes
                self._save(report, drafts)
            else:
                rows = (line.row() for line in read_lines(target)) if report.kept else ()
                self.draft_data(rows, report, self.stamp_of_rows(report.file), drafts)
                self.commit_data(report, drafts)
            if not report.kept:
                target.unlink(missing_ok=True)

    def unmerged_path(self, file: str) -> Path:
        return self.folder / "unmerged" / f"{file}.zst"

    def stamp_of_rows(self, file: str) -> str:
        return stamp_of(str(self.unmerged_path(file)))

    def is_written(self, report: Report, basis: str) -> bool:
        size = local_size(str(self._data_path(report))) or 0
        return (report.output_basis, report.output_bytes) == (basis, size)

    def draft_data(
        self, rows: Rows, report: Report, basis: str, drafts: Path, specimens: Rows | None = None
    ) -> None:
        """The `specimens` of all files settle the columns' types, so that the files agree."""
        report.output_basis, table = basis, self.job.table()
        header = table.header(FIELDS)
        if specimens is not None:
            types = ColumnTypes(header)
            deque(types.noting(table.shown(row, header) for row in specimens), maxlen=0)
            header = types.fields()
        shown = (table.shown(row, header) for row in rows)
        if first := next(shown, None):  # an empty file would trouble those who read the folder
            path = drafts / self._data_path(report).name
            WRITERS[self.job.extension](chain([first], shown), path, header)

    def commit_data(self, report: Report, drafts: Path) -> None:
        target = self._data_path(report)
        report.output_bytes = local_size(str(drafts / target.name)) or 0
        if report.output_bytes:
            (drafts / target.name).replace(target)
        else:
            target.unlink(missing_ok=True)
        self._save(report, drafts)

    def _save(self, report: Report, drafts: Path) -> None:
        (draft := drafts / "report.json").write_text(json.dumps(vars(report)))
        draft.replace(self._report_path(report))

    def _take_over(self, is_sample: bool) -> None:
        manifest = {"version": VERSION, "genrecrawl": __version__, "sample": is_sample}
        manifest |= json.loads(json.dumps(asdict(self.job)))
        earlier = self._manifest()
        if earlier.get("sample") and self._holds("data"):
            self.drop_sample()
            _move_job(self.folder, self.folder / _SAMPLE)
        elif self._holds("data", "unmerged"):
            self._check_same(earlier, manifest)
        elif earlier != manifest or is_sample:  # no row would be lost
            shutil.rmtree(self.folder / "reports", ignore_errors=True)
        for part in _PARTS:
            (self.folder / part).mkdir(exist_ok=True)
        with self.drafts() as drafts:
            (drafts / _MANIFEST).write_text(json.dumps(manifest, indent=1))
            (drafts / _MANIFEST).replace(self.folder / _MANIFEST)

    def _restore_sample(self) -> None:
        if (self.folder / _SAMPLE / _MANIFEST).exists() and not self._holds("data", "unmerged"):
            _move_job(self.folder / _SAMPLE, self.folder)
            self.drop_sample()

    def _check_same(self, earlier: dict[str, Any], now: dict[str, Any]) -> None:
        differences = {
            "sample": "without --limit",
            "version": "by another version of genrecrawl",
            "genrecrawl": "by another version of genrecrawl",
            "model": "with another topic or model",
            "extension": "in another format",
            "wanted": "with other filters",
            "columns": "with other columns",
            "evidence": "with another choice of --evidence",
            "prefilter": "with another choice of --no-prefilter",
        }
        for key, how in differences.items():
            if earlier.get(key) != now[key]:
                raise UserError(f"{self.folder} was sifted {how}. Name a new folder.")
        for report in self.reports():
            if report.kept and not (path := self.unmerged_path(report.file)).exists():
                raise UserError(f"{path} is gone, so no rows can be added. Name a new folder.")

    def _holds(self, *parts: str) -> bool:
        return any(any(self.folder.glob(f"{part}/*")) for part in parts)

    def _manifest(self) -> dict[str, Any]:
        path = self.folder / _MANIFEST
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except (ValueError, TypeError) as error:
            raise UserError(f"{path} is damaged. Name a new folder.") from error

    def _data_path(self, report: Report) -> Path:
        return self.folder / "data" / f"{report.file}{self.job.extension}"

    def _report_path(self, report: Report) -> Path:
        return self.folder / "reports" / f"{report.file}.json"


def _load(path: Path) -> Report | None:
    try:
        return Report(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _with_earlier_rows(draft: Path, target: Path, report: Report, earlier: Report | None) -> Path:
    """A draft that also holds the rows which this reading did not reach."""
    urls = {line.head().url for line in read_lines(draft)}

    def unreached() -> Iterator[Line]:
        for line in read_lines(target):
            if line.head().url not in urls:
                report.kept += 1
                yield line

    if earlier and earlier.pages > report.pages:
        report.dropped = earlier.dropped
    write_lines(chain(read_lines(draft), unreached()), both := draft.with_suffix(".both"))
    return both


def _move_job(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for part in _PARTS:
        shutil.rmtree(target / part, ignore_errors=True)
        with suppress(FileNotFoundError):
            (source / part).rename(target / part)
    shutil.copyfile(source / _MANIFEST, target / _MANIFEST)
