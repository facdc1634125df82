"""Lists and tables of URLs, as people and spreadsheets save them.

Cells are split by `csv`, but the delimiter is chosen here: sniffers cut URLs at their own commas
and colons. A character separates cells only if it splits the header, or splits off what no URL
would end in.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from genrecrawl.errors import UserError
from genrecrawl.limits import MAX_URL_LENGTH
from genrecrawl.text.tokens import words
from genrecrawl.text.urls import from_user
from genrecrawl.want.lines import JSON_START, MARKUP_START, WRAPPING, read_lines
from genrecrawl.want.text import shorten

_DELIMITERS = "\t;,| "
_SAMPLE_LINES = 200
_MAX_TITLE_LINES = 20
_URL_HEADINGS = (
    *("url", "urls", "uri", "link", "links", "address", "endereco", "seed", "seeds", "sementes"),
    *("page", "pages", "pagina", "paginas", "site", "sites", "website", "href"),
)
_SCHEME = re.compile(r"(?<![\w=/])https?://", re.IGNORECASE)
# Without a scheme it takes a dot, a port or "localhost" to tell a host from a word.
_BARE_HOST = re.compile(
    r"(//)?((localhost|([\w-]+\.)+[^\W\d_][\w-]+\.?|\d+(\.\d+){3}|\[[\da-f:]+\])(:\d+)?"
    r"|[^\W\d][\w-]*:\d+)([/?#]|$)",
    re.IGNORECASE,
)
_BETWEEN_URLS = re.compile(r"[,;|\s\"']{1,9}(?=https?://)", re.IGNORECASE)
_REMARK = re.compile(r"(?<=\S)[ \t]{1,40}# .*")
_REST_OF_PATH = re.compile(r"\w[^:]{0,200}(\.(pdf|html?|docx?|pptx?|txt|php|aspx?)|\w[/=]\w+/?)")
_NAME_AFTER_URL = re.compile(r"([^?]*?)[,;|]([^\W\d_][^/=&%_.]*\.?)")
_CLOSERS = {"(": ")", "[": "]", "<": ">", '"': '"', "'": "'", "`": "`"}


class Column(NamedTuple):
    """A column of values beside the URLs, known by its heading or else by its cells."""

    headings: Sequence[str]  # folded, the likeliest first
    recognises: Callable[[str], bool]
    expected: bool = True  # if not, a plain list in which one URL ends in ",1" stays a list


class Row(NamedTuple):
    line: int
    url: str  # normalised
    value: str | None  # None if the file has no such column
    others: dict[str, str]  # the other cells, by their heading


def user_url(text: str) -> str | None:
    """The normalised URL that a person means by this text, if it is one."""
    text = text.strip(WRAPPING)
    if len(text) > MAX_URL_LENGTH or not _looks_like_url(text):
        return None
    return from_user(unicodedata.normalize("NFC", text))  # macOS takes accented letters apart


def is_url_list(text: str) -> bool:
    """Whether this is a list or table of URLs, and not a text that mentions some."""
    if MARKUP_START.match(text):
        return False
    if JSON_START.match(text):
        return bool(_SCHEME.search(text))
    lines = [line for line in text[:200_000].splitlines() if line.strip(" \t,;") and line[0] != "#"]
    listed = [len(line.split()) < 30 and _has_url(_split(line, ",")) for line in lines[:99]]
    header = next((line for line in lines[:_MAX_TITLE_LINES] if _is_table_header(line)), "")
    if header and any(
        _has_url(_split(line, d)) for line in lines[:25] for d in "\t;," if d in header
    ):
        return True
    return any(listed) and (all(listed[1:]) or 2 * sum(listed) > len(listed))


def read_rows(path: str | Path, column: Column | None = None) -> list[Row]:
    """Each row's URL and its value in the column. Titles, comments and empty rows are skipped."""
    delimiter, header, table = _read_table(path, column)
    body = [cells for _, cells in table]
    url_at = _url_position(header, body[:_SAMPLE_LINES])
    width = len(header) or min((len(cells) for cells in body if len(cells) > 1), default=1)
    value_at = (
        _value_position(path, header or [""] * width, body, url_at, column) if column else None
    )
    rows = []
    for number, cells in table:
        if len(cells) > width and delimiter in (",", ";"):
            cells = _rejoin(cells, delimiter, width, url_at, value_at, column)
        # Without a header, a row may have its name and its URL the other way round.
        at = url_at if header else _url_position([], [cells])
        before, address, after = _around_url(_cell(cells, at))
        if not (url := user_url(address)):
            raise _not_a_url(path, number, _cell(cells, at))
        others = {
            _cell(header, i) or str(i + 1): cell
            for i, cell in enumerate(cells)
            if i not in (at, value_at)
        }
        others |= {"before the URL": before, "after the URL": after} if before or after else {}
        value = None if value_at is None else _cell(cells, value_at)
        rows.append(Row(number, url, value, others))
    return rows


def _read_table(
    path: str | Path, column: Column | None
) -> tuple[str | None, list[str], list[tuple[int, list[str]]]]:
    """The delimiter, the header, and the cells of each row with its line number."""
    lines = read_lines(path)
    head = list(islice(lines, _SAMPLE_LINES))
    if not any(_is_table_header(line) for _, line in head[:_MAX_TITLE_LINES]):
        head, lines = list(_one_url_a_line(iter(head))), _one_url_a_line(lines)
    delimiter = _delimiter([_REMARK.sub("", line) for _, line in head[:_SAMPLE_LINES]], column)
    top = [_split(line, delimiter) for _, line in head[: _MAX_TITLE_LINES + 1]]
    start = next((i for i, cells in enumerate(top) if _has_url(cells)), None)
    if start is None:
        raise UserError(f"{path} lists no URLs. Write one a line, such as https://example.org/.")
    if not _looks_like_url(top[start][0]) and not any(top[start][1:]):  # a title may have a URL
        below = enumerate(top[start : start + 3], start + 1)
        start = next((after for after, cells in below if cells[1:] and _is_header(cells)), start)
    for (number, _), cells in zip(head, top[:start], strict=False):
        if re.match(r"\w+:?//", cells[0]):  # a mistyped URL is no title
            raise _not_a_url(path, number, cells[0])
    header = next((cells for cells in reversed(top[:start]) if _is_header(cells)), [])

    table = []
    for number, line in chain(head[start:], lines):
        cells = _split(_REMARK.sub("", line) if "#" in line else line, delimiter)
        if "#" in line and len(cells) < len(header or top[-1]):  # "Issue # 5" is no remark
            cells = _split(line, delimiter)
        if cells == header:  # files joined together
            continue
        if not _has_url(cells):  # at once, as the file may be huge
            raise _not_a_url(path, number, line.strip())
        table.append((number, cells))
    if not table:
        raise UserError(f"{path} has no rows under its header. Write one URL a line.")
    return delimiter, header, table


def _not_a_url(path: str | Path, line: int, text: str) -> UserError:
    return UserError(
        f"{path}, line {line}: {shorten(text)!r} is not an http or https URL. "
        "Mend the line, or start it with # to skip it."
    )


def _one_url_a_line(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        parts = _BETWEEN_URLS.split(line.strip())
        parts = parts[1:] if len(parts) > 2 and not _SCHEME.search(parts[0]) else parts
        is_list = len(parts) > 1 and all(
            _SCHEME.match(url) and " " not in url for url in parts[:-1]
        )
        for part in parts if is_list else [line]:
            yield number, re.sub(r"[\"']\],?$", "", part) if is_list else part


def _split(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [line.strip(WRAPPING + _DELIMITERS)]
    line = line.strip() if delimiter == " " else line[:100_000]
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip(WRAPPING) for cell in cells] or [""]


def _around_url(cell: str) -> tuple[str, str, str]:
    """A cell as the words before its URL, the URL, and the words after it."""
    found = _SCHEME.search(cell)
    start = cell.find("](http") + 2 if "](http" in cell else found.start() if found else 0
    before, rest = cell[:start], cell[start:]
    url, after = [*rest.split(maxsplit=1), "", ""][:2]
    if (closer := _CLOSERS.get(before[-1:])) and closer in url:
        url = url.rpartition(closer)[0]
    elif not url.endswith("/") and not before and _REST_OF_PATH.fullmatch(after):  # "my notes.pdf"
        url, after = rest, ""
    elif (named := _NAME_AFTER_URL.fullmatch(url)) and not named[2].islower():
        url, after = named[1], f"{named[2]} {after}".strip()
    return before.strip(), url.rstrip(",;:") if after else url, after


def _cell(cells: Sequence[str], position: int) -> str:
    return cells[position] if position < len(cells) else ""


def _looks_like_url(cell: str) -> bool:
    return bool(_SCHEME.match(cell) or _BARE_HOST.match(cell[:300]))


def _has_url(cells: Sequence[str]) -> bool:
    return any(_SCHEME.search(cell) or _looks_like_url(cell.partition(" ")[0]) for cell in cells)


def _is_header(cells: Sequence[str]) -> bool:
    return not _has_url(cells) and _position(cells, _URL_HEADINGS) is not None


def _is_table_header(line: str) -> bool:
    return len(cells := re.split(r"[,;\t|]", line)) > 1 and _is_header(cells)


def _position(header: Sequence[str], headings: Sequence[str]) -> int | None:
    """The column with one of these headings, or else with one among the words of its heading."""
    names = [words(cell) for cell in header]
    exact = (i for heading in headings for i, name in enumerate(names) if name == [heading])
    partial = (i for heading in headings for i, name in enumerate(names) if heading in name[:3])
    return next(exact, next(partial, None))


def _delimiter(lines: Sequence[str], column: Column | None) -> str | None:
    def separates(line: str, delimiter: str) -> bool:
        cells = _split(line, delimiter)
        if len(cells) < 2 or not _has_url(cells):
            return False
        if column and any(map(column.recognises, (cells[-1], cells[0]))):
            return True
        if delimiter == " ":
            return False
        bare_url = _looks_like_url(cells[0]) and not re.search(r'[\s"]', line.strip())
        return not bare_url or not cells[-1] or not _looks_like_url(line.strip())

    for line in islice(lines, _MAX_TITLE_LINES):
        if _looks_like_url(line.strip(WRAPPING)):
            break
        for delimiter in _DELIMITERS.strip(" "):
            cells = _split(line, delimiter)
            if (
                len(cells) > 1
                and _is_header(cells)
                and any(delimiter in last for last in lines[-2:])
            ):
                return delimiter
    rows = [line for line in lines if _has_url(re.split(r"[,;\t|\"]", line))]
    votes = {d: sum(separates(line, d) for line in rows) for d in _DELIMITERS}
    best = max(votes, key=votes.__getitem__)
    enough = 1 if best == "\t" or (column and column.expected) else max(1, len(rows) / 2)
    if votes[best] >= enough:
        return best
    # One URL may end in a comma and a word or number, but hardly all of them.
    for delimiter in ",;|":
        ending = re.compile(rf"[^?]*\{delimiter}[^\W_][\w.-]*(?<!\.htm)(?<!\.html)\s*")
        if (
            len(rows) > 1
            and all(map(ending.fullmatch, rows))
            and not all(re.search(rf"\d\{delimiter}-?\d", row) for row in rows)
        ):
            return delimiter
    return None


def _url_position(header: Sequence[str], sample: Sequence[Sequence[str]]) -> int:
    named = _position(header, _URL_HEADINGS)
    if named is not None and any(_has_url([_cell(cells, named)]) for cells in sample):
        return named
    ranks = [
        (not _SCHEME.match(cell), not _SCHEME.search(cell), not _has_url([cell]))
        for cell in sample[0]
    ]
    return ranks.index(min(ranks))


def _value_position(
    path: str | Path, header: Sequence[str], body: Sequence[list[str]], url_at: int, column: Column
) -> int | None:
    named = _position(["" if i == url_at else h for i, h in enumerate(header)], column.headings)
    if named is not None:
        return named
    if len(header) == 2 and column.expected:
        return 1 - min(url_at, 1)
    fitting = []
    for position in range(len(header)):
        filled = list(islice(filter(None, (_cell(row, position) for row in body)), _SAMPLE_LINES))
        if position != url_at and filled and 2 * sum(map(column.recognises, filled)) >= len(filled):
            fitting.append(position)
    if len(fitting) > 1:
        raise UserError(
            f"{path}: several columns could be {column.headings[0]!r}. "
            "Add a first row that names the columns, with that name for the right one."
        )
    return fitting[0] if fitting else None


def _rejoin(
    cells: list[str],
    delimiter: str,
    width: int,
    url_at: int,
    value_at: int | None,
    column: Column | None,
) -> list[str]:
    """Mend a row in which the URL or the value holds the delimiter, unquoted."""
    while len(cells) > width and not cells[-1]:
        cells.pop()
    span = len(cells) - width + 1

    def joined(at: int, glue: str) -> list[str]:
        return [*cells[:at], glue.join(cells[at : at + span]), *cells[at + span :]]

    if column and value_at is not None:
        if column.recognises(_cell(whole := joined(value_at, f"{delimiter} "), value_at)):
            return whole
        value = _cell(joined(url_at, delimiter), value_at)
        if value and not column.recognises(value):
            return cells
    in_prose = any(" " in cell for cell in cells[url_at + 1 : url_at + span + 1])
    return cells if in_prose and value_at is None else joined(url_at, delimiter)
