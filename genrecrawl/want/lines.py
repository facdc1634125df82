"""The lines of a user's list or table that hold something, each with its number."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.page.charsets import decode_file
from genrecrawl.want.text import MAX_FILE_BYTES, read_text

MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 100_000
WRAPPING = " \t\xa0\u200b\"'“”‘’<>`"
JSON_START = re.compile(r"\s*(\{\s*[\"']|\[\s*[\"'{\[])")
MARKUP_START = re.compile(r"\s*<(!|\?xml|\w+[\s>])")

_HEAD_BYTES, _TITLE_LINES, _LONG_CELL = 16_384, 5, 300

# A first cell such as "#", "#1" or "#N/A" starts no comment.
_IGNORED = re.compile(r"#(?![A-Z\d/]*[!?]?\"?[,;\t]\"?\w)|sep=.?$|[-=:| ]+$")
_BULLET = re.compile(r"^ *(?:[-*+•–]|\d+[.)]) +")
_OPEN_CELL = re.compile(r'(^|[,;\t])"([^"]|"")*+$')


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """Without empty rows, comments and bullets. JSON comes as the lines of a CSV table."""
    if export := _open_export(path):
        yield from _export_lines(path, *export)
        return
    text = read_text(path)
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{path} has over {MAX_LINES:,} lines. Is it the right file?")
    if MARKUP_START.match(text):
        raise UserError(f"{path} is HTML or XML. List its URLs one a line, or save it as CSV.")
    for number, line in _json_lines(path, text) if JSON_START.match(text) else _lines(path, text):
        if len(line) > MAX_LINE_LENGTH:
            raise UserError(f"{path}, line {number} is too long. Write one URL a line.")
        content = line.strip(WRAPPING + ",;|")
        if content and not _IGNORED.match(content):
            yield number, _BULLET.sub("", line)


def _open_export(path: str | Path) -> tuple[str, str] | None:
    """The charset and delimiter of a table of pages with their texts, which may be of any size."""
    if not Path(path).is_file():  # a pipe can be read only once
        return None
    with suppress(OSError), Path(path).open("rb") as file:
        text, charset = decode_file(file.read(_HEAD_BYTES))
        for line in text.splitlines()[:_TITLE_LINES]:
            names = {name.strip(WRAPPING + "\ufeff").lower() for name in re.split("[,;\t]", line)}
            if "url" in names and names & {"text", "markdown"}:
                return charset, max(",;\t", key=line.count)
    return None


def _export_lines(path: str | Path, charset: str, delimiter: str) -> Iterator[tuple[int, str]]:
    """Without the long cells."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    with Path(path).open(encoding=charset, errors="replace", newline="") as file:
        rows, number = csv.reader(file, delimiter=delimiter), 1
        try:
            for row in rows:
                cells = [c if len(c) < _LONG_CELL or c.startswith("http") else "" for c in row]
                if any(map(str.strip, cells)) and not _IGNORED.match(delimiter.join(cells)):
                    yield number, _csv_line(cell.lstrip("\ufeff") for cell in cells)
                number = rows.line_num + 1
        except csv.Error as error:
            raise UserError(f"{path}, line {number} is not CSV: {error}. Mend it.") from error


def _lines(path: str | Path, text: str) -> Iterator[tuple[int, str]]:
    """A quoted cell that runs over several lines stays in one."""
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        parts = [line]
        if line.count('"') % 2 and not line.startswith("#") and _OPEN_CELL.search(line):
            for _, more in lines:
                parts.append(more)
                if more.count('"') % 2:
                    break
            else:
                raise UserError(
                    f"{path}, line {number} opens a quote that is not closed. Close it."
                )
        yield number, " ".join(parts)


def _json_lines(path: str | Path, text: str) -> Iterator[tuple[int, str]]:
    """From a list of URLs, rows or objects, an object keyed by URL, or JSON Lines."""
    is_one_a_line = re.search(r"[}\]] *\n[{\[]", text)
    try:
        items = [
            json.loads(part) for part in text.strip().split("\n" if is_one_a_line else "\0") if part
        ]
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid JSON. Mend it, or write one URL a line.") from error
    if isinstance(whole := items[0], dict) and any("://" in key for key in whole):
        items = [pair for item in items if isinstance(item, dict) for pair in item.items()]
    elif not is_one_a_line and isinstance(whole, list):
        items = whole
    elif not is_one_a_line and "url" not in whole:
        lists = [value for value in whole.values() if isinstance(value, list)]
        if len(lists) != 1:
            raise UserError(f"{path} is JSON, but not one list. Write one URL a line.")
        items = lists[0]
    header = list({key: 0 for item in items if isinstance(item, dict) for key in item})[:200]
    if header:
        yield 0, _csv_line(header)
    for number, item in enumerate(items, 1):
        cells = [item.get(key) for key in header] if isinstance(item, dict) else item
        yield number, _csv_line(cells if isinstance(cells, list | tuple) else [cells])


def _csv_line(values: Any) -> str:
    cells = ("" if value is None else " ".join(str(value)[:3000].split()) for value in values)
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_ALL, lineterminator="").writerow(cells)
    return line.getvalue()
