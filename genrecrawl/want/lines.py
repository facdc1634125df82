"""The lines of a user's list or table that hold something, each with its number."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.want.text import read_text

MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 100_000
WRAPPING = " \t\xa0\u200b\"'“”‘’<>`"
JSON_START = re.compile(r"\s*(\{\s*[\"']|\[\s*[\"'{\[])")
MARKUP_START = re.compile(r"\s*<(!|\?xml|\w+[\s>])")

# A first cell such as "#", "#1" or "#N/A" starts no comment.
_IGNORED = re.compile(r"#(?![A-Z\d/]*[!?]?\"?[,;\t]\"?\w)|sep=.?$|[-=:| ]+$")
_BULLET = re.compile(r"^ *(?:[-*+•–]|\d+[.)]) +")
_OPEN_CELL = re.compile(r'(^|[,;\t])"([^"]|"")*+$')


def read_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """Without empty rows, comments and bullets. JSON comes as the lines of a CSV table."""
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
