"""Rows as a JSON Lines, CSV, Parquet or Markdown file, written as they come."""

import codecs
import csv
import gzip
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from genrecrawl.dataset.arrow import write_parquet
from genrecrawl.dataset.rows import DATA_FIELDS, FIELDS, Field
from genrecrawl.dataset.specimens import write_lines
from genrecrawl.page.markdown import escape, link

Rows = Iterable[Mapping[str, Any]]

MAX_CELL_UNITS = 32_767  # of UTF-16: the most that a cell of Excel holds
LIST_SEPARATOR = " | "

_MARKDOWN_FACTS = {
    "author": "Author",
    "published": "Published",
    "license": "Licence",
    "opt_out": "Reserved",
}
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# Valid inside a JSON string, but many readers of lines break at them.
_LINE_BREAKS = "\x85\u2028\u2029"


def write_jsonl(rows: Rows, path: Path, fields: Mapping[str, Field] = FIELDS) -> None:
    def lines() -> Iterator[tuple[bytes, dict[str, Any]]]:
        for row in rows:
            row = {name: row.get(name) for name in fields}
            line = json.dumps(row, ensure_ascii=False)
            for mark in _LINE_BREAKS:
                line = line.replace(mark, f"\\u{ord(mark):04x}")
            yield line.encode(errors="replace") + b"\n", row

    opener: Any = partial(gzip.open, compresslevel=3) if path.suffix.lower() == ".gz" else open
    with opener(path, "wb") as file:
        write_lines(lines(), file, _scratch(path))


def write_csv(rows: Rows, path: Path, fields: Mapping[str, Field] = FIELDS) -> None:
    header = list(flat_fields(fields))

    def line(cells: Iterable[Any]) -> bytes:
        csv.writer(text := io.StringIO()).writerow(cells)
        return text.getvalue().encode()

    def lines() -> Iterator[tuple[bytes, dict[str, Any]]]:
        for row in rows:
            flat = {**(row.get("data") or {}), **row}
            cells = {name: csv_cell(flat.get(name)) for name in header}
            yield line(cells.values()), cells

    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8 + line(map(csv_cell, header)))  # Excel needs the mark
        write_lines(lines(), file, _scratch(path))


def flat_fields(fields: Mapping[str, Field]) -> dict[str, Field]:
    """With a column for each key of `data`, in its place."""
    flat: dict[str, Field] = {}
    for name, field in fields.items():
        flat |= (DATA_FIELDS | flat) if name == "data" else {name: field}
    return flat


def _scratch(path: Path) -> Path | None:
    """On the same disk, unless this is a pipe or a device."""
    return path.parent if path.is_file() else None


def write_table(
    path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]], encoding: str = "utf-8-sig"
) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(csv_cell, row) for row in rows)


def csv_cell(value: Any) -> Any:
    """A value that a spreadsheet shows as it is: never a formula, never past a cell's size."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = LIST_SEPARATOR.join(value)
    if isinstance(value, list | dict):
        return _json_cell(value)
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "")
    units = (f"'{text}" if _FORMULA.match(text) else text).encode("utf-16-le", "replace")
    if len(units) > 2 * MAX_CELL_UNITS:
        return units[: 2 * (MAX_CELL_UNITS - 1)].decode("utf-16-le", "ignore") + "…"
    return units.decode("utf-16-le")


def _json_cell(value: list[Any] | dict[str, Any]) -> str:
    """JSON that is cut cannot be read, so items are left out until the rest fits."""
    items, mark = list(value.items() if isinstance(value, dict) else value), {"truncated": True}
    while True:
        cell = json.dumps(value, ensure_ascii=False).encode("utf-16-le", "replace")
        if len(cell) <= 2 * MAX_CELL_UNITS:
            return cell.decode("utf-16-le")
        items = items[: len(items) * 9 // 10]
        value = dict(items) | mark if isinstance(value, dict) else [*items, mark]


def write_markdown(rows: Rows, path: Path, fields: Mapping[str, Field] = FIELDS) -> None:
    """One document, to read or to hand to a language model: each page's source, then its text."""
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        for place, row in enumerate(rows):
            lines = [f"- Source: {link(escape(row['title'] or row['url']), row['url'])}"]
            for name in _MARKDOWN_FACTS:
                if value := row.get(name):
                    text = ", ".join(value) if isinstance(value, list) else value
                    lines.append(f"- {_MARKDOWN_FACTS[name]}: {escape(' '.join(text.split()))}")
            parts = ["\n---"] * bool(place) + ["\n".join(lines), row.get("markdown") or ""]
            print(*parts, sep="\n\n", file=file)


WRITERS = {
    ".jsonl": write_jsonl,
    ".jsonl.gz": write_jsonl,
    ".csv": write_csv,
    ".parquet": write_parquet,
    ".md": write_markdown,
}
