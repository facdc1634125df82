"""Showing every type of a text file's values near its start.

JSON Lines and CSV have no schema. `datasets` and DuckDB guess one from the first 10 MB or 10,000
rows, and fail at a field that is first filled later, or at text in a column that held only numbers.
"""

import re
import shutil
from collections.abc import Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

HEAD_BYTES, HEAD_ROWS = 8_000_000, 9_000

_LONGEST_TYPED = 40  # characters of a text that a reader might take for something else
_TYPED_TEXT = re.compile(
    r"(-?[1-9]\d*|0)|(-?\d*\.?\d+)|(\d{4}-\d\d-\d\d)|(\d{4}-\d\d-\d\d[T ][\d:]+Z?)"
    r"|(\d{4}-\d\d-\d\d[T ][\d:.]+[+-][\d:]+)|(true|false)|()",
    re.IGNORECASE,
)


def write_lines(
    lines: Iterable[tuple[bytes, Mapping[str, Any]]], file: IO[bytes], scratch: Path | None
) -> None:
    """Each line with its row, in order, but that a late row with a new shape moves up."""
    seen: set[Hashable] = set()
    size = 0
    with TemporaryFile(dir=scratch) as tail:
        for number, (line, row) in enumerate(lines):
            known, is_early = len(seen), size < HEAD_BYTES and number < HEAD_ROWS
            seen.update(shapes(row))
            (file if is_early or len(seen) > known else tail).write(line)
            size += len(line)
        tail.seek(0)
        shutil.copyfileobj(tail, file)


def shapes(value: Any, path: str = "") -> Iterator[Hashable]:
    """The type of each value in a row, with its place, as a reader would guess it."""
    if isinstance(value, str):
        looks_like = _TYPED_TEXT.fullmatch(value) if len(value) <= _LONGEST_TYPED else None
        yield path, looks_like and looks_like.lastindex
    elif isinstance(value, Mapping):
        yield path, tuple(value)
        for name, inner in value.items():
            if inner is not None:
                yield from shapes(inner, f"{path}.{name}")
    elif isinstance(value, list):
        yield path, "list"
        for item in value:
            yield from shapes(item, f"{path}[]")
    elif value is not None:
        yield path, type_of(value).__name__


def type_of(value: Any) -> type:
    """A number too long for a float to hold exactly is a code, and so text."""
    return str if isinstance(value, int) and abs(value) > 2**53 else type(value)
