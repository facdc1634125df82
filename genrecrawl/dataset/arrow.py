"""Rows as Arrow tables and Parquet files, in which each column has one type."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, get_args, get_origin

from genrecrawl.dataset.rows import FIELDS, Field, members
from genrecrawl.dataset.specimens import type_of
from genrecrawl.dataset.spool import spooled
from genrecrawl.errors import import_extra

GROUP_CHARACTERS = 16_000_000


def arrow_schema(fields: Mapping[str, Field] = FIELDS) -> Any:
    """The same for every run, whatever its rows hold, but for the user's own columns."""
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


class ColumnTypes:
    """The types of the user's columns, from their values. A column of several types is text."""

    def __init__(self, fields: Mapping[str, Field]) -> None:
        self._fields = fields
        self.open = [name for name, field in fields.items() if field.type is None]
        self._seen: dict[str, set[Any]] = defaultdict(set)

    def noting(self, rows: Iterable[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
        for row in rows:
            for name in self.open:
                if (value := row.get(name)) is not None:
                    is_texts = isinstance(value, list) and all(type(v) is str for v in value)
                    self._seen[name].add(list[str] if is_texts else type_of(value))
            yield row

    def fields(self) -> dict[str, Field]:
        settled = {name: self._fields[name]._replace(type=self._type(name)) for name in self.open}
        return {**self._fields, **settled}

    def table(self, rows: Sequence[Mapping[str, Any]]) -> Any:
        """Of rows that were noted."""
        arrow = import_extra("pyarrow", "parquet", "Writing Parquet")
        if texts := [n for n, f in self.fields().items() if f.type is str and f != FIELDS.get(n)]:
            rows = [{**row, **{name: _text(row.get(name)) for name in texts}} for row in rows]
        return arrow.Table.from_pylist(rows, arrow_schema(self.fields()))

    def _type(self, name: str) -> Any:
        seen = {float} if self._seen[name] == {int, float} else self._seen[name]
        return next((hint for hint in (bool, int, float, list[str]) if seen == {hint}), str)


def write_parquet(
    rows: Iterable[Mapping[str, Any]], path: Path, fields: Mapping[str, Field] = FIELDS
) -> None:
    parquet = import_extra("pyarrow.parquet", "parquet", "Writing Parquet")
    types = ColumnTypes(fields)
    with (
        spooled(types.noting(rows), path.parent) if types.open else nullcontext(rows) as rows,
        parquet.ParquetWriter(path, arrow_schema(types.fields()), compression="zstd") as writer,
    ):
        group: list[Mapping[str, Any]] = []
        size = 0
        for row in rows:
            group.append(row)
            size += sum(len(value) for value in row.values() if isinstance(value, str)) + 1000
            if size >= GROUP_CHARACTERS:
                writer.write_table(types.table(group))
                group, size = [], 0
        if group:
            writer.write_table(types.table(group))


def _text(value: Any) -> str | None:
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)
