"""`experiment`: the published grid of refinements, over a run and a gold list."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from genrecrawl.command_line import OfflineCommand
from genrecrawl.errors import UserError
from genrecrawl.terminal import warn

if TYPE_CHECKING:
    from genrecrawl.lab.grid.cases import Result

CASES_FILE, TABLES_FILE, PLOT_FILE = "cases.csv", "tables.md", "heatmap.png"


class Command(OfflineCommand):
    summary = "Measure the 177 published refinements of a topic against a gold list"
    usage = "RUN --topic T [--topic T ...] --gold FILE -o DIR [options]"
    example = "experiment runs/courses --topic databases.toml --gold gold.txt -o grid"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("run", metavar="RUN", help="a folder made by crawl or ingest")
        add("--topic", metavar="T", action="append", help="repeatable (default: the run's topic)")
        add("--want", metavar="SENTENCE", action="append", default=[], help="likewise, a sentence")
        add(
            "--gold",
            metavar="FILE",
            action="append",
            required=True,
            help="the relevant URLs: one file for all topics, or one for each, in their order",
        )
        add("-o", "--output", metavar="DIR", required=True, help="the folder to write in")
        add("--seeds", metavar="URLS|FILE", help="the pages that count as seeds")

    def execute(self, opts: argparse.Namespace) -> None:
        from genrecrawl.lab.grid.tables import summary, summary_text

        grids = _run_grids(opts)
        files = _write(grids, Path(opts.output))
        summaries = [summary(name, results) for name, results in grids.items()]
        text = "\n".join([*map(summary_text, summaries), f"Wrote {', '.join(files)}."])
        self.show(opts, {"topics": summaries, "files": files}, text)


def _run_grids(opts: argparse.Namespace) -> dict[str, list["Result"]]:
    from tqdm import tqdm

    from genrecrawl.lab.grid.cases import CASES, run_grid
    from genrecrawl.lab.grid.corpus import Corpus
    from genrecrawl.lab.inputs import check_output, chosen_seeds, chosen_topic, open_log
    from genrecrawl.results.gold import load_gold
    from genrecrawl.want.kind_terms import with_genre_terms

    with open_log(opts.run) as run:
        topics = [chosen_topic(run, topic=argument) for argument in opts.topic or ()]
        topics += [with_genre_terms(chosen_topic(run, want=want)) for want in opts.want]
        topics = topics or [chosen_topic(run)]
        if len(opts.gold) not in (1, len(topics)):
            raise UserError(
                f"--gold is given {len(opts.gold)} times and --topic {len(topics)}. "
                "Give one gold file for all topics, or one for each."
            )
        golds = [load_gold(path, run) for path in opts.gold] * (len(topics) // len(opts.gold))
        seeds = chosen_seeds(run, opts.seeds)
        for name in CASES_FILE, TABLES_FILE, PLOT_FILE:
            check_output(Path(opts.output, name), run, (*opts.gold, opts.seeds))
        pages = run.pages(full=False)
        corpus = Corpus(tqdm(pages, "Reading", run.page_count(), unit=" pages", leave=False))

    grids: dict[str, list[Result]] = {}
    for place, (topic, gold) in enumerate(zip(topics, golds, strict=True), 1):
        cases = run_grid(corpus, topic, gold, seeds)
        bar = tqdm(cases, f"Topic {place} of {len(topics)}", len(CASES), unit=" cases")
        grids[f"{topic.name} ({place})" if topic.name in grids else topic.name] = list(bar)
    return grids


def _write(grids: dict[str, list["Result"]], folder: Path) -> list[str]:
    from genrecrawl.dataset.writers import write_table
    from genrecrawl.files import replacing
    from genrecrawl.lab.grid.tables import case_rows, tables
    from genrecrawl.lab.plots.grid import draw_heat_map

    written = [folder / CASES_FILE, folder / TABLES_FILE]
    rows = list(case_rows(grids))
    with replacing(folder / CASES_FILE) as draft:
        write_table(draft, rows[0], (row.values() for row in rows), encoding="utf-8")
    with replacing(folder / TABLES_FILE) as draft:
        draft.write_text(tables(grids), encoding="utf-8")
    try:
        draw_heat_map(grids, folder / PLOT_FILE)
        written.append(folder / PLOT_FILE)
    except UserError as error:
        warn(f"The heat map was left out. {error}")
    return [str(path) for path in written]
