"""A whole job: every archive that is not yet finished, or a sample from which to project."""

import math
import random
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from statistics import fmean

from genrecrawl.batch.output import Output, Report
from genrecrawl.batch.summary import Projection, Summary
from genrecrawl.batch.task import Progress, SiftArchives, build_sieve, sift_rows
from genrecrawl.limits import MIB
from genrecrawl.warc.archive import Archive
from genrecrawl.warc.reader import Capture
from genrecrawl.warc.sources import local_size

_SAMPLED_ARCHIVES = 10
_MEASURED_BYTES = 4 * MIB  # of each, so that reading ahead does not distort the size of a page


def sift(
    archives: list[str],
    output: Output,
    executor: str = "local",
    workers: int = 1,
    show: Callable[[Progress], None] = lambda progress: None,
) -> Summary:
    from genrecrawl.batch.executors import MAX_TASKS, check_executor, run_tasks

    check_executor(executor)
    with output.claim(archives):
        pending = [address for address in archives if not output.is_finished(address)]
        finished, failure = len(archives) - len(pending), ""
        if pending:
            for address in pending:
                output.forget(address)
            # The reports say what is finished, so datatrove's own record starts afresh.
            logs = output.folder / "logs" / f"{datetime.now():%Y-%m-%d_%H-%M-%S_%f}"
            (counts := logs / "progress").mkdir(parents=True)

            def poll() -> None:
                progress = Progress.read(counts)
                show(progress._replace(files=progress.files + finished))

            step, tasks = SiftArchives(pending, output, counts), min(len(pending), MAX_TASKS)
            failure = run_tasks(executor, step, tasks, workers, logs, poll)
        unread = "was not read to its end"
        reports = [output.report(name) or Report(name, problem=unread) for name in archives]
    return Summary(len(archives), reports, finished, failure)


def sample(
    archives: list[str],
    output: Output,
    limit: int,
    show: Callable[[Progress], None] = lambda progress: None,
) -> Summary:
    """Sift `limit` pages from the beginnings of a few archives, in this process."""
    sieve, summary = build_sieve(output.job), Summary(len(archives), [])
    measured: list[tuple[Archive, int]] = []
    with output.claim(archives, is_sample=True):
        for place, address in enumerate(random.Random(0).sample(archives, len(archives))):
            if summary.pages >= limit or len(summary.problems) >= _SAMPLED_ARCHIVES:
                break
            to_come = max(1, min(_SAMPLED_ARCHIVES, len(archives)) - place)
            archive, report = Archive(address), Report(address)
            responses = archive.responses()
            share = islice(responses, math.ceil((limit - summary.pages) / to_come))
            output.write(sift_rows(sieve, archive, share, report), report)
            measured.append((archive, report.pages + _count_more(archive, responses)))
            summary.reports.append(report)
            show(Progress(place + 1, summary.pages, summary.kept))
    summary.projection = _project(archives, summary, measured)
    return summary


def _count_more(archive: Archive, responses: Iterator[Capture]) -> int:
    count = 0
    while archive.position < _MEASURED_BYTES or archive.position == archive.size:
        if next(responses, None) is None:
            break
        count += 1
    return count


def _project(
    archives: list[str], summary: Summary, measured: list[tuple[Archive, int]]
) -> Projection | None:
    """A remote archive that was not sampled is taken to have the mean size of those that were."""
    sizes = {archive.address: archive.size for archive, _ in measured if archive.size}
    if not (sizes and summary.pages):
        return None
    usual = fmean(sizes.values())
    total = sum(sizes.get(address) or local_size(address) or usual for address in archives)
    pages_a_byte = sum(pages for _, pages in measured) / sum(read.position for read, _ in measured)
    scale = total * pages_a_byte / summary.pages
    return Projection(
        round(total),
        round(scale * summary.pages),
        round(scale * summary.kept),
        round(scale * sum(report.output_bytes for report in summary.reports)),
        scale * sum(report.cpu_seconds for report in summary.reports),
    )
