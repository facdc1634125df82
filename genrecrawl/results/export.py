"""A selection of a run's rows as a file or a folder, written as they are read."""

from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from genrecrawl.dataset.arrow import ColumnTypes
from genrecrawl.dataset.card import DatasetCard
from genrecrawl.dataset.markdown_folder import FRONT_MATTER, write_folder
from genrecrawl.dataset.rows import FIELDS
from genrecrawl.dataset.writers import WRITERS, flat_fields
from genrecrawl.errors import UserError
from genrecrawl.files import replacing
from genrecrawl.page.site_rights import ROBOTS_PATH, TDMREP_PATH
from genrecrawl.results import provenance
from genrecrawl.results.audit import audit_lines
from genrecrawl.results.export_warc import write_archive
from genrecrawl.results.request import Request
from genrecrawl.results.selection import Selection
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.text.urls import origin_of

EXTENSIONS = (*WRITERS, ".warc.gz", ".warc")
FOLDER = "/"


@dataclass
class Exported:
    rows: int = 0
    pages: int = 0  # fewer than the rows, if those are chunks
    unasked_sites: int = 0  # with `skip_opt_out`: those whose own reservations the run lacks


def export(selection: Selection, output: str | Path, card: Path | None = None) -> Exported:
    """In the format that the extension names, or as Markdown files if `output` is a folder."""
    path, extension = Path(output), format_of(output)
    request, run, header = selection.request, selection.run, selection.header
    _check(extension, request)
    done, tally, types, origins = Exported(), DatasetCard(), ColumnTypes(header), set()

    def tallied() -> Generator[dict[str, Any], None, None]:
        url = None
        for row in selection.rows():
            done.rows += 1
            if url != (url := row["url"]):
                tally.add(row)
                origins.add(origin_of(url))
            yield row

    with ExitStack() as stack:
        card_draft = stack.enter_context(replacing(card)) if card else None
        rows = stack.enter_context(closing(tallied()))
        if extension == FOLDER:
            facts = [*FRONT_MATTER, *(name for name in header if name not in FIELDS)]
            write_folder((row | selection.shown(row) for row in rows), path, facts)
        elif extension in WRITERS:
            shown = rows if extension == ".md" else types.noting(map(selection.shown, rows))
            WRITERS[extension](shown, stack.enter_context(replacing(path)), header)
        else:
            write_archive(map(selection.shown, rows), stack.enter_context(replacing(path)), run)
        if card_draft:
            topic = request.topic if selection.other_spec else None
            name = path.name + FOLDER * (extension == FOLDER)
            method = provenance.method(run, topic, provenance.export_flags(name, request))
            listed = {} if extension in (".md", FOLDER) else types.fields()
            listed = flat_fields(listed) if extension == ".csv" else listed
            quality = audit_lines(selection.audit, user="the dataset's maker")
            quality += selection.model_lines()
            text = tally.text(name, done.rows, selection.topic, listed, method, quality)
            card_draft.write_text(text, encoding="utf-8")
    done.pages = tally.pages
    if request.wanted.skip_opt_out:
        files = SiteFiles(run)
        done.unasked_sites = sum(
            None in (files.get(origin + ROBOTS_PATH), files.get(origin + TDMREP_PATH))
            for origin in origins
        )
    return done


def format_of(output: str | Path) -> str:
    name = Path(output).name
    if str(output).endswith(("/", "\\")):
        return FOLDER
    for extension in EXTENSIONS:
        if name.lower().endswith(extension):
            return extension
    if Path(output).is_dir():
        return FOLDER
    raise UserError(
        f"Cannot tell a format from the name {name!r}. End it in .jsonl, .jsonl.gz, .csv (for "
        "spreadsheets), .parquet, .md or .warc.gz, or in / for a folder of Markdown."
    )


def _check(extension: str, request: Request) -> None:
    is_archive = extension.startswith(".warc")
    what = "A WARC file" if is_archive else "Markdown" if extension == ".md" else "A folder"
    for flag, is_given, unfit in (
        ("--chunks", request.chunk_words, is_archive or extension == FOLDER),
        ("--columns", request.columns, is_archive or extension == ".md"),
        ("--changed-since", request.changed_since is not None, is_archive or extension in "/.md"),
    ):
        if is_given and unfit:
            raise UserError(f"{what} holds whole pages. Leave out {flag}, or write .jsonl or .csv.")
