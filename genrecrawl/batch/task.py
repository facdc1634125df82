"""One task of `sift`: some archives, each through the sieve into its own file."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from datatrove.data import DocumentsPipeline
from datatrove.pipeline.base import PipelineStep

from genrecrawl.batch.output import Job, Output, Report, stamp_of
from genrecrawl.batch.sieve import Kept, Sieve
from genrecrawl.judge.model import Model
from genrecrawl.text.urls import without_secrets
from genrecrawl.warc.archive import Archive
from genrecrawl.warc.download import Refusals
from genrecrawl.warc.reader import Capture

_PROGRESS_SECONDS = 2
_NAMED_ERRORS = 3


class Progress(NamedTuple):
    files: float = 0.0  # one that is half read counts half
    pages: int = 0
    kept: int = 0

    @classmethod
    def read(cls, folder: Path) -> "Progress":
        """Of all tasks together. They may be on other machines, so they tell it through files."""
        tasks = [cls()]
        for path in folder.glob("*.txt"):
            with suppress(OSError, ValueError):
                files, pages, kept = path.read_text().split()
                tasks.append(cls(float(files), int(pages), int(kept)))
        return cls._make(map(sum, zip(*tasks, strict=True)))

    def write(self, folder: Path, rank: int) -> None:
        draft = folder / f"{rank}.draft"
        with suppress(OSError):
            draft.write_text(" ".join(map(str, self)))
            draft.replace(draft.with_suffix(".txt"))


class SiftArchives(PipelineStep):
    """A whole pipeline. Rows are committed for each archive, which a writer step could not do."""

    type = "🔻 - FILTER"
    name = "genrecrawl sift"

    def __init__(self, archives: list[Archive], output: Output, logs: Path) -> None:
        super().__init__()
        self.archives = archives
        self.output = output
        self.attempt = logs.name
        self.progress_folder = logs / "progress"
        self.progress_folder.mkdir(parents=True)

    def run(self, data: DocumentsPipeline = None, rank: int = 0, world_size: int = 1) -> None:
        sieve, done = build_sieve(self.output.job), Progress()
        for archive in self.archives[rank::world_size]:
            report = self.output.report(archive)
            # Ray and Slurm start a task again when its machine is lost.
            if report is None or report.attempt != self.attempt:
                report = Report(archive.name, stamp_of(archive.address), self.attempt)
                responses = self._with_progress(archive, report, done, rank)
                self.output.write(sift_rows(sieve, archive, responses, report), report)
            done = Progress(done.files + 1, done.pages + report.pages, done.kept + report.kept)
            done.write(self.progress_folder, rank)

    def _with_progress(
        self, archive: Archive, report: Report, done: Progress, rank: int
    ) -> Iterator[Capture]:
        told = time.monotonic()
        for response in archive.responses(Refusals(self.progress_folder)):
            yield response
            if time.monotonic() - told >= _PROGRESS_SECONDS:
                told, share = time.monotonic(), archive.position / (archive.size or float("inf"))
                now = Progress(
                    done.files + share, done.pages + report.pages, done.kept + report.kept
                )
                now.write(self.progress_folder, rank)


def build_sieve(job: Job) -> Sieve:
    return Sieve(Model.from_dict(job.model), job.wanted, job.prefilter, job.table())


def sift_rows(
    sieve: Sieve, archive: Archive, responses: Iterable[Capture], report: Report
) -> Iterator[Kept]:
    """The rows of some of an archive's responses. The report is filled in on the way."""
    started = time.process_time()
    for response in responses:
        try:
            kept = sieve.sift(response)
        except Exception as error:  # noqa: BLE001 (one page in a billion must not end the job)
            kept, told = "error", without_secrets(f"{response.url}: {error!r:.200}")
            report.errors = [*report.errors, told][:_NAMED_ERRORS]
        if isinstance(kept, str):
            report.dropped[kept] += 1
        else:
            report.kept += 1
            yield kept
    if archive.misaddressed:
        report.dropped["unreadable"] += archive.misaddressed
    report.damaged, report.problem = archive.damaged, archive.problem
    report.was_asked_for = archive.was_asked_for
    report.cpu_seconds = time.process_time() - started
