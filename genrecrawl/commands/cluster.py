import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from genrecrawl.command_line import OfflineCommand
from genrecrawl.errors import UserError
from genrecrawl.terminal import warn

if TYPE_CHECKING:
    from genrecrawl.published.analysis.analyzer import Analyzer
    from genrecrawl.published.clustering.groups import Clustering
    from genrecrawl.store.run import Run


class Command(OfflineCommand):
    summary = "Group a run's pages, with terms, a typical page and a summary for each group"
    usage = "RUN [-k K] [--all | --urls FILE] [-o DIR]"
    example = "cluster runs/courses -k 4"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", type=Path, help="the run folder")
        add("-k", type=int, help="the number of groups (default: chosen for you)")
        classic = "classic is the published k-means on term counts, by default with 3 groups"
        add("--method", type=str.lower, choices=("adaptive", "classic"), help=classic)
        which = parser.add_mutually_exclusive_group().add_argument
        which("--all", action="store_true", help="every page, not only the relevant")
        which("--urls", metavar="FILE", help="only the pages that this file lists")
        folder = "the folder for tables, plots and the matrix (default: RUN/clusters)"
        add("-o", "--output", metavar="DIR", type=Path, help=folder)
        add("--seed", type=int, default=0, help="for the random starts (default 0)")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.lab.cluster_files import as_text, describe, write_description, write_files
        from genrecrawl.published.clustering.groups import cluster
        from genrecrawl.store.run import Run

        in_run = opts.run / "clusters"
        folder = opts.output or in_run
        if folder.is_file():
            raise UserError(f"{folder} is a file. Give -o a folder.")
        with Run.open(opts.run) as run:
            selection, urls = _select(run, opts)
            classic = opts.method == "classic"
            analyzer = _crawls_analyzer(run) if classic else None
            clustering = cluster(
                run, urls, opts.k, abs(opts.seed), classic=classic, analyzer=analyzer
            )
        if opts.k and len(clustering.groups) < opts.k:
            warn(
                f"The pages are too alike for {opts.k} groups; they form {len(clustering.groups)}."
            )

        description = describe(clustering, selection, k_chosen=opts.k is None)
        write_files(clustering, description, folder)
        _plot(clustering, folder)
        if folder != in_run:
            try:
                write_description(description, in_run)
            except OSError as error:
                warn(f"Cannot write to {in_run} ({error.strerror}): reports will lack the groups.")
        self.show(opts, description, f"{as_text(description)}\n\nThe files are in {folder}")


def _select(run: "Run", opts: argparse.Namespace) -> tuple[str, list[str]]:
    from genrecrawl.results.collection import Collection
    from genrecrawl.results.gold import load_gold

    everything = [page.url for page in run.scored_pages()]
    if not everything:
        raise UserError(f"{opts.run} has no pages to group. Crawl or ingest some first.")
    if opts.urls:
        return "listed", sorted(load_gold(opts.urls, run))
    if opts.all or run.spec is None:
        return "all", everything
    relevant = [entry.url for entry in Collection(run).results]
    if not relevant:
        raise UserError(f"{opts.run} has no relevant pages. Add --all to group every page.")
    return "relevant", relevant


def _crawls_analyzer(run: "Run") -> "Analyzer | None":
    """A classic crawl from examples keeps its analysis steps and the user's word lists."""
    from genrecrawl.published.analysis.analyzer import Analyzer

    stored = run.spec and run.spec.examples and run.spec.examples.get("analyzer")
    return Analyzer.from_dict(stored) if stored else None


def _plot(clustering: "Clustering", folder: Path) -> None:
    from genrecrawl.lab.plots.clusters import FREQUENCIES, MAP, write_plots

    try:
        write_plots(clustering, folder)
    except UserError as error:
        for stale in MAP, FREQUENCIES:
            (folder / stale).unlink(missing_ok=True)
        warn(f"All but the plots was written. {error}")
