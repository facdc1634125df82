"""A whole job: every archive that is not yet finished, or a sample from which to project."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from statistics import fmean

from genrecrawl.batch.merging import merge_copies
from genrecrawl.batch.output import Output, Report
from genrecrawl.batch.summary import Projection, Summary
from genrecrawl.batch.task import Progress, SiftArchives, build_sieve, sift_rows
from genrecrawl.limits import MIB
from genrecrawl.warc.archive import Archive
from genrecrawl.warc.download import Refusals
from genrecrawl.warc.reader import Capture
from genrecrawl.warc.sources import local_size

_SAMPLED_ARCHIVES = 10
_MEASURED_BYTES = 4 * MIB  # of each, so that reading ahead does not distort the size of a page


def sift(
    archives: list[Archive],
    output: Output,
    executor: str = "local",
    workers: int = 1,
    show: Callable[[Progress], None] = lambda progress: None,
) -> Summary:
    from genrecrawl.batch.executors import MAX_TASKS, check_executor, run_tasks

    check_executor(executor)
    with output.claim():
        pending = [archive for archive in archives if not output.is_finished(archive)]
        finished, failure = len(archives) - len(pending), ""
        # The reports say what is finished, so datatrove's own record starts afresh.
        logs = output.folder / "logs" / f"{datetime.now():%Y-%m-%d_%H-%M-%S_%f}"
        if pending:
            pending.sort(key=lambda archive: _has_failed(output.report(archive)))
            step, tasks = SiftArchives(pending, output, logs), min(len(pending), MAX_TASKS)

            def poll() -> None:
                progress = Progress.read(step.progress_folder)
                show(progress._replace(files=progress.files + finished))

            failure = run_tasks(executor, step, tasks, workers, logs, poll)
        summary = _finish(archives, output)
        unread = {archive.name for archive in pending}
        for report in summary.reports:
            if report.address in unread and report.attempt != logs.name:
                report.problem = "was not read to its end"
        if not summary.problems:
            output.drop_sample()
    return replace(summary, finished_before=finished, failure=failure)


def sample(
    archives: list[Archive],
    output: Output,
    limit: int,
    show: Callable[[Progress], None] = lambda progress: None,
) -> Summary:
    """Sift `limit` pages from the beginnings of a few archives, in this process."""
    sieve, so_far = build_sieve(output.job), Summary([])
    measured: list[tuple[Archive, int]] = []
    with output.claim(is_sample=True), output.drafts() as scratch:
        for place, archive in enumerate(random.Random(0).sample(archives, len(archives))):
            if so_far.pages >= limit or len(so_far.problems) >= _SAMPLED_ARCHIVES:
                break
            to_come = max(1, min(_SAMPLED_ARCHIVES, len(archives)) - place)
            report, responses = Report(archive.name), archive.responses(Refusals(scratch))
            share = islice(responses, math.ceil((limit - so_far.pages) / to_come))
            output.write(sift_rows(sieve, archive, share, report), report)
            measured.append((archive, report.pages + _count_more(archive, responses)))
            so_far.reports.append(report)
            show(Progress(place + 1, so_far.pages, so_far.kept))
        summary = _finish([archive for archive, _ in measured], output)
        if not summary.problems:
            output.drop_sample()
    return replace(summary, projection=_project(archives, summary, measured), files=len(archives))


def _has_failed(report: Report | None) -> bool:
    """Such files come last, so that a few which are forbidden cannot bar the rest on each call."""
    return report is not None and report.was_asked_for and bool(report.problem)


def _finish(archives: list[Archive], output: Output) -> Summary:
    reports = {report.address: report for report in merge_copies(output)}
    named = [reports.pop(archive.name, Report(archive.name)) for archive in archives]
    others = [replace(report, problem="", errors=[]) for report in reports.values() if report.kept]
    return Summary(named + others, len(archives), len(others))


def _count_more(archive: Archive, responses: Iterator[Capture]) -> int:
    count = 0
    while archive.position < _MEASURED_BYTES or archive.position == archive.size:
        if next(responses, None) is None:
            break
        count += 1
    return count


def _project(
    archives: list[Archive], summary: Summary, measured: list[tuple[Archive, int]]
) -> Projection | None:
    """A remote archive that was not sampled is taken to have the mean size of those that were."""
    sizes = {archive.address: archive.size for archive, _ in measured if archive.size}
    if not (sizes and summary.pages):
        return None
    usual = fmean(sizes.values())
    total = sum(sizes.get(one.address) or local_size(one.address) or usual for one in archives)
    pages_a_byte = sum(pages for _, pages in measured) / sum(read.position for read, _ in measured)
    scale = total * pages_a_byte / summary.pages
    return Projection(
        round(total),
        round(scale * summary.pages),
        round(scale * summary.kept),
        round(scale * sum(report.output_bytes for report in summary.reports)),
        scale * sum(report.cpu_seconds for report in summary.reports),
    )
