"""`sift`: the wanted pages of archives, as rows."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from genrecrawl.command_line import (
    INCOMPLETE,
    OfflineCommand,
    add_row_arguments,
    add_source_arguments,
    add_topic_arguments,
    count,
    topic_options,
)
from genrecrawl.errors import UserError, import_extra, printable
from genrecrawl.memory import collect_seldom
from genrecrawl.terminal import tell, warn

if TYPE_CHECKING:
    from genrecrawl.batch.task import Progress
    from genrecrawl.judge.model import Model
    from genrecrawl.warc.archive import Archive

_FORMATS = {"jsonl": ".jsonl.gz", "parquet": ".parquet"}
_CLUSTER_WORKERS = 100
_MOST_WARNINGS = 50
_LOG_SECONDS = 30


class Command(OfflineCommand):
    summary = "Keep the wanted pages of web archives, here or on a cluster"
    usage = "SOURCE... --topic T|--want SENTENCE|--model FILE -o DIR [options]"
    example = 'sift archives/ --want "Recipes for soups." -o soups'

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add_source_arguments(parser)
        add("-o", "--output", metavar="DIR", required=True, help="rows go to DIR/data")
        add("--model", metavar="FILE", help="in place of --topic: a model made by freeze")
        add_topic_arguments(parser)
        add_row_arguments(parser)
        add("--format", choices=_FORMATS, default="jsonl", help="gzipped JSON lines, or Parquet")
        add("--limit", metavar="N", type=count, help="try N pages, and project the yield and cost")
        usual = f"one a core, {_CLUSTER_WORKERS} on a cluster, at most 10 from web servers"
        add("--workers", metavar="N", type=count, help=f"files read at once (default: {usual})")
        add("--executor", choices=("local", "ray", "slurm"), default="local", help="where to run")
        add("--no-prefilter", action="store_true", help="score every page, which is slower")

    def execute(self, opts: argparse.Namespace) -> None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each worker has one core
        collect_seldom()
        import_extra("datatrove", "sift", "sift")
        from genrecrawl.batch.merging import UNSEEN_OPT_OUTS
        from genrecrawl.batch.output import Job, Output
        from genrecrawl.batch.sift import sample, sift
        from genrecrawl.dataset.filters import RowFilter
        from genrecrawl.want.topics.files import split_terms
        from genrecrawl.warc.remote import is_remote
        from genrecrawl.warc.sources import find_archives

        if is_remote(opts.output):
            raise UserError("The output must be a folder that the workers share. Upload it after.")
        if opts.format == "parquet":
            import_extra("pyarrow", "parquet", "Writing Parquet")
        wanted = RowFilter.parse("", "", opts.since, opts.until, opts.skip_opt_out, opts.where)
        job = Job(
            *(_model(opts).to_dict(), wanted, not opts.no_prefilter, _FORMATS[opts.format]),
            columns=tuple(split_terms(opts.columns)),
            evidence=opts.evidence,
        )
        job.table()  # refuses a bad column or selector before any worker starts
        archives, output = find_archives(opts.sources, opts.base), Output(opts.output, job)
        workers = opts.workers or _usual_workers(opts.executor, archives)
        if opts.skip_opt_out:
            warn(f"{UNSEEN_OPT_OUTS} If the archives hold those files, use ingest and export.")
        with _progress(len(archives)) as show:
            if opts.limit:
                done = sample(archives, output, opts.limit, show)
            else:
                done = sift(archives, output, opts.executor, workers, show)

        warnings = [
            f"{r.address} {r.problem}." for r in done.reports if r.problem and r.was_asked_for
        ]
        warnings += [error for report in done.reports for error in report.errors]
        for warning in islice(filter(None, [done.failure, *warnings]), _MOST_WARNINGS):
            warn(warning)
        if len(warnings) >= _MOST_WARNINGS:
            warn(f"The rest are in {Path(opts.output, 'reports')}.")
        self.exitcode = INCOMPLETE if done.problems else 0
        lines = done.lines()
        if done.kept:
            lines += [UNSEEN_OPT_OUTS] * (not opts.skip_opt_out)
            lines.append(f"The rows are in {Path(opts.output, 'data')}.")
        self.show(opts, {"folder": opts.output, **done.figures()}, "\n".join(lines))


def _usual_workers(executor: str, archives: "list[Archive]") -> int:
    from genrecrawl.process_pool import usable_cores
    from genrecrawl.warc.download import MAX_CONNECTIONS
    from genrecrawl.warc.remote import is_http

    workers = usable_cores() if executor == "local" else _CLUSTER_WORKERS
    downloads = any(is_http(archive.address) for archive in archives)
    return min(workers, MAX_CONNECTIONS) if downloads else workers


def _model(opts: argparse.Namespace) -> "Model":
    from genrecrawl.judge.model import Model
    from genrecrawl.judge.model_file import load_model
    from genrecrawl.want.request import overruled, requested_topic, understood

    options = topic_options(opts)
    del options["where"], options["columns"]  # those suit a model too
    if opts.model is None:
        if (topic := requested_topic(**options)) is None:
            raise UserError("Say what to keep, with --want, --topic, --kind or --model.")
        if opts.want:
            applied = overruled(topic, where=opts.where, columns=opts.columns)
            tell(printable(f"Understood:\n{understood(applied)}"))
        return Model.from_topic(topic)
    if any(options.values()):
        raise UserError("A model has its own topic. Give either --model or a topic, not both.")
    return load_model(opts.model)


@contextmanager
def _progress(files: int) -> Iterator[Callable[["Progress"], None]]:
    """A bar on a terminal, and elsewhere a line now and then."""
    from tqdm import tqdm

    told = time.monotonic()

    def show(progress: "Progress") -> None:
        nonlocal told
        text = f"{int(progress.files):,} of {files:,} files, {progress.pages:,} pages, "
        text += f"{progress.kept:,} kept"
        bar.set_description_str(text, refresh=False)
        bar.update(min(progress.files, files) - bar.n)
        if not sys.stderr.isatty() and time.monotonic() - told >= _LOG_SECONDS:
            told = time.monotonic()
            tell(text)

    layout = "{percentage:3.0f}%|{bar:20}| {desc} [{elapsed}<{remaining}]"
    with tqdm(total=files, bar_format=layout, miniters=0, leave=False, disable=None) as bar:
        yield show
