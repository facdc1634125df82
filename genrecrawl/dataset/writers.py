"""Rows as a JSON Lines, CSV or Parquet file, written as they come."""

import csv
import gzip
import json
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_origin

from genrecrawl.dataset.rows import FIELDS, Field, members
from genrecrawl.errors import import_extra
from genrecrawl.page.markdown import escape, link

Rows = Iterable[Mapping[str, Any]]

MAX_CELL_UNITS = 32_767  # of UTF-16: the most that a cell of Excel holds
LIST_SEPARATOR = " | "
PARQUET_GROUP_CHARACTERS = 16_000_000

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
    opener: Any = partial(gzip.open, compresslevel=3) if path.suffix.lower() == ".gz" else open
    with opener(path, "wt", encoding="utf-8", errors="replace", newline="\n") as file:
        for row in rows:
            line = json.dumps({name: row.get(name) for name in fields}, ensure_ascii=False)
            for mark in _LINE_BREAKS:
                line = line.replace(mark, f"\\u{ord(mark):04x}")
            print(line, file=file)


def write_csv(rows: Rows, path: Path, fields: Mapping[str, Field] = FIELDS) -> None:
    write_table(path, fields, (map(row.get, fields) for row in rows))


def write_table(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    # Excel needs the byte order mark to read accents. A reader that does not expect the mark
    # takes it into the first column's name, which is why that column is only the rank.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(csv_cell, row) for row in rows)


def csv_cell(value: Any) -> Any:
    """A value that a spreadsheet shows as it is: never a formula, never past a cell's size."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        value = LIST_SEPARATOR.join(value)
    if isinstance(value, dict):
        return _json_cell(value)
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "")
    units = (f"'{text}" if _FORMULA.match(text) else text).encode("utf-16-le", "replace")
    if len(units) > 2 * MAX_CELL_UNITS:
        return units[: 2 * (MAX_CELL_UNITS - 1)].decode("utf-16-le", "ignore") + "…"
    return units.decode("utf-16-le")


def _json_cell(fields: dict[str, Any]) -> str:
    """JSON that is cut cannot be read, so the longest field is shortened until the rest fits."""
    while True:
        cell = json.dumps(fields, ensure_ascii=False).encode("utf-16-le", "replace")
        if len(cell) <= 2 * MAX_CELL_UNITS:
            return cell.decode("utf-16-le")
        name, value = max(fields.items(), key=lambda field: len(str(field[1])))
        shorter = value[: len(value) * 9 // 10] if isinstance(value, list) else None
        fields = {**fields, name: shorter or None, "truncated": True}


def arrow_schema(fields: Mapping[str, Field] = FIELDS) -> Any:
    """The same for every run, whatever its rows hold."""
    arrow = import_extra("pyarrow", "parquet", "Writing Parquet")
    plain = {bool: arrow.bool_(), int: arrow.int64(), float: arrow.float64(), str: arrow.string()}

    def arrow_type(hint: Any) -> Any:
        if hint in plain:
            return plain[hint]
        if get_origin(hint) is list:
            return arrow.list_(arrow_type(*get_args(hint)))
        return arrow.struct({name: arrow_type(inner) for name, inner in members(hint).items()})

    return arrow.schema(
        arrow.field(name, arrow_type(field.type), metadata={"description": field.meaning})
        for name, field in fields.items()
    )


def write_parquet(rows: Rows, path: Path, fields: Mapping[str, Field] = FIELDS) -> None:
    arrow = import_extra("pyarrow", "parquet", "Writing Parquet")
    parquet = import_extra("pyarrow.parquet", "parquet", "Writing Parquet")
    schema = arrow_schema(fields)
    with parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        group: list[Mapping[str, Any]] = []
        size = 0
        for row in rows:
            group.append(row)
            size += sum(len(value) for value in row.values() if isinstance(value, str)) + 1000
            if size >= PARQUET_GROUP_CHARACTERS:
                writer.write_table(arrow.Table.from_pylist(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(arrow.Table.from_pylist(group, schema))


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
