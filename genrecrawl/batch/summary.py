"""How a job went, in figures and in words."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from tqdm import tqdm

from genrecrawl.batch.output import Report
from genrecrawl.batch.sieve import CAUSES
from genrecrawl.terminal import counted

_FEW = 10
_CAUSES = CAUSES | {"copy": "copies of pages that are kept"}


class Projection(NamedTuple):
    """For all the archives."""

    input_bytes: int
    pages: int
    kept: int
    output_bytes: int
    cpu_seconds: float


@dataclass
class Summary:
    reports: list[Report]
    files: int = 0  # that were named
    other_files: int = 0  # that only earlier calls named; their rows stay
    finished_before: int = 0
    failure: str = ""  # why the executor stopped early
    projection: Projection | None = None

    @property
    def pages(self) -> int:
        return sum(report.pages for report in self.reports)

    @property
    def kept(self) -> int:
        return sum(report.kept - report.copies for report in self.reports)

    @property
    def dropped(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for report in self.reports:
            counts.update(report.dropped, copy=report.copies)
        return {cause: counts[cause] for cause in [*_CAUSES, *sorted(counts)] if counts[cause]}

    @property
    def problems(self) -> dict[str, str]:
        return {report.address: report.problem for report in self.reports if report.problem}

    def figures(self) -> dict[str, Any]:
        figures = {
            "files": self.files,
            "other_files": self.other_files,
            "finished_before": self.finished_before,
            "pages": self.pages,
            "kept": self.kept,
            "dropped": self.dropped,
            "damaged": sum(report.damaged for report in self.reports),
            "problems": self.problems,
            "complete": not self.problems,
            "cpu_seconds": round(sum(report.cpu_seconds for report in self.reports), 3),
        }
        return figures | ({"projection": self.projection._asdict()} if self.projection else {})

    def lines(self) -> list[str]:
        files = counted(len(self.reports), "file")
        earlier = f" ({self.finished_before:,} finished earlier)" if self.finished_before else ""
        lines = [f"Kept {self.kept:,} of {counted(self.pages, 'page')} from {files}{earlier}."]
        if self.other_files:
            lines.append(f"That includes {counted(self.other_files, 'file')} of earlier calls.")
        if dropped := self.dropped:
            lines.append("Dropped:")
            lines += (f"{n:>13,}  {_CAUSES.get(cause, cause)}" for cause, n in dropped.items())
        if whole := self.projection:
            lines += [
                f"Projected for {counted(self.files, 'file')}, {_size(whole.input_bytes)}:",
                f"{whole.pages:>13,}  pages",
                f"{whole.kept:>13,}  kept, in {_size(whole.output_bytes)}",
                f"{_duration(whole.cpu_seconds):>13}  of one core's time",
            ]
            if self.kept < _FEW:
                lines.append("With so few pages kept, the yield is a guess. Try a higher --limit.")
        if problems := self.problems:
            lines.append(
                f"Incomplete: {counted(len(problems), 'file')} had a problem. "
                "Run the same command to try again."
            )
        if unasked := sum(not report.was_asked_for for report in self.reports if report.problem):
            lines.append(
                f"A server refused this job, so it was not asked for {counted(unasked, 'file')}. "
                "Wait some hours first, and use fewer --workers; or check your login."
            )
        return lines


def _size(count: int) -> str:
    return str(tqdm.format_sizeof(count, "B"))


def _duration(seconds: float) -> str:
    if seconds < 7200:
        return f"{seconds:,.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:,.0f} h"
