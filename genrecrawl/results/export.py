"""A run's results as a file, written as they are read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from genrecrawl.dataset.card import DatasetCard
from genrecrawl.dataset.chunks import CHUNK_FIELDS, chunk_rows
from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import FIELDS, Row
from genrecrawl.dataset.writers import WRITERS
from genrecrawl.errors import UserError
from genrecrawl.files import replacing
from genrecrawl.page.site_rights import ROBOTS_PATH, TDMREP_PATH
from genrecrawl.results import provenance
from genrecrawl.results.collection import Collection, Entry
from genrecrawl.results.export_warc import write_archive
from genrecrawl.results.judgement import judgement_by
from genrecrawl.results.rows import RowOptions, ranked, read_rows
from genrecrawl.store.run import Run
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.text.urls import origin_of
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic

EXTENSIONS = (*WRITERS, ".warc.gz", ".warc")


@dataclass
class Exported:
    rows: int = 0
    pages: int = 0  # fewer than the rows, if those are chunks
    left_out: Counter[str] = field(default_factory=Counter)  # pages, by their cause
    unasked_sites: int = 0  # with `skip_opt_out`: those whose own reservations the run lacks
    closest: list[str] | None = None  # if no page is relevant: lines on what came closest


def export(
    run: Run,
    path: Path,
    everything: bool = False,
    *,
    topic: Topic | None = None,
    wanted: RowFilter | None = None,
    chunk_words: int | None = None,
    card: Path | None = None,
    workers: int = 1,
    chosen: Sequence[Entry] | None = None,
) -> Exported:
    """Write the results, or every page, in the format that the extension names.

    With `topic`, the results are those of that topic. With `chosen`, exactly those pages are
    written. For `workers`, see `map_pages`.
    """
    extension, wanted = _extension(path), wanted or RowFilter()
    is_archive = extension not in WRITERS
    if chunk_words and is_archive:
        raise UserError("A WARC file holds whole pages. Leave out --chunks, or write .jsonl.")
    spec = Spec(topic) if topic and not (run.spec and run.spec.topic == topic) else None
    own_topic = topic or (run.spec.topic if run.spec else None)
    done, tally = Exported(), DatasetCard()
    fields = CHUNK_FIELDS if chunk_words else FIELDS
    with ExitStack() as stack:
        card_draft = stack.enter_context(replacing(card)) if card else None
        draft = stack.enter_context(replacing(path))
        if (entries := chosen) is None:
            collection = Collection(run, judgement_by(run, spec, workers) if spec else None)
            entries = _entries(run, collection, everything, bool(own_topic), wanted)
            if own_topic and not everything:
                wanted = wanted.within(own_topic)
                done.closest = None if entries else collection.closest()
        options = RowOptions(wanted, not is_archive, spec)
        found = stack.enter_context(closing(read_rows(run, entries, options, workers)))
        bar = tqdm(found, "Exporting", len(entries), False, unit=" pages", delay=1, disable=None)
        rows = _tallied(ranked(stack.enter_context(bar), done.left_out), tally, done, run, wanted)
        if is_archive:
            write_archive(rows, draft, run)
        else:
            WRITERS[extension](
                _chunked(rows, chunk_words, done) if chunk_words else rows, draft, fields
            )
        done.rows = done.rows if chunk_words else done.pages
        if card_draft:
            flags = provenance.export_flags(path, everything, wanted, chunk_words)
            method = provenance.method(run, topic if spec else None, flags)
            listed = {} if extension == ".md" else fields
            text = tally.text(path.name, done.rows, own_topic, listed, method)
            card_draft.write_text(text, encoding="utf-8")
    return done


def _entries(
    run: Run, collection: Collection, everything: bool, has_topic: bool, wanted: RowFilter
) -> list[Entry]:
    if everything:
        return list(collection.entries.values())
    if has_topic or any(run.labels().values()):
        return collection.results
    if wanted == RowFilter():
        raise UserError(
            f"{run.path} is an archive without a topic, so it has no results. Add --all to "
            "export every page, or say which you want with --want, --topic or --kind."
        )
    pages = collection.entries.values()
    return [entry for entry in pages if entry.duplicate_of is None and entry.label is not False]


def _tallied(
    rows: Iterable[Row], card: DatasetCard, done: Exported, run: Run, wanted: RowFilter
) -> Iterator[Row]:
    origins = set()
    for row in rows:
        card.add(row)
        origins.add(origin_of(row["url"]))
        yield row
    done.pages = card.pages
    if wanted.skip_opt_out:
        files = SiteFiles(run)
        done.unasked_sites = sum(
            None in (files.get(origin + ROBOTS_PATH), files.get(origin + TDMREP_PATH))
            for origin in origins
        )


def _chunked(rows: Iterable[Row], words: int, done: Exported) -> Iterator[Mapping[str, Any]]:
    for row in rows:
        for chunk in chunk_rows(row, words):
            done.rows += 1
            yield chunk


def _extension(path: Path) -> str:
    for extension in EXTENSIONS:
        if path.name.lower().endswith(extension):
            return extension
    raise UserError(
        f"Cannot tell a format from the name {path.name!r}. "
        "End it in .jsonl, .jsonl.gz, .csv (for spreadsheets), .parquet, .md or .warc.gz."
    )
