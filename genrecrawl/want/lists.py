"""The files that users bring: seeds, gold lists, labels and change logs.

A file as people really save it gives the clean file's result. Where it could mean two things,
the error names the line.
"""

import os
import re
from datetime import datetime
from pathlib import Path

from genrecrawl.errors import UserError
from genrecrawl.text.tokens import fold
from genrecrawl.want.dates import day_first_readings, is_ambiguous, parse_date
from genrecrawl.want.tables import Column, Row, read_rows, user_url
from genrecrawl.want.text import shorten

_YES = ("yes", "y", "true", "t", "1", "sim", "s", "verdadeiro", "v", "relevant", "relevante", "on")
_NO = ("no", "n", "false", "f", "0", "nao", "falso", "irrelevant", "irrelevante", "off")
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys((*_NO, "not relevant", "nao relevante"), False)
_MARKS = {"keep", "drop", "skip", "good", "bad", "ok", "include", "exclude", "maybe", *_ANSWERS}
_DESCRIPTIONS = ("name", "nome", "title", "titulo", "language", "date", "host", "depth")
_NO_DATE = ("", "-", "na", "n/a", "nan", "nat", "null", "none", "never", "nunca", "\\n")
_FILE_NAME = re.compile(
    r"(?![^/]*:(//|\d)|localhost|//)([.~/]|[^.]*[/\\]|[^/]*\.(txt|csv|tsv|lst|xlsx?)$)", re.I
)
_PAGE_NAME = re.compile(r"[^/]*\.(s?html?|php|aspx?|pdf)", re.I)
_BETWEEN_SEEDS = re.compile(r"\s+|[,;](?=[a-z]+://)", re.I)


def parse_answer(text: str) -> bool | None:
    """Yes or no, in English, Portuguese or digits; None for anything else."""
    return _ANSWERS.get(re.sub(r"(?<=^[01])([.,]0+)?(e\+0+)?$", "", fold(text).strip()))


_RELEVANT = Column(
    ("relevant", "relevante", "label", "rotulo", "relevance", "relevancia", "gold"),
    lambda cell: parse_answer(cell) is not None,
)
_CHANGED_AT = Column(
    ("changed_at", "changed", "modified", "updated", "date", "data", "timestamp", "time"),
    lambda cell: parse_date(cell) is not None or parse_date(cell, day_first=False) is not None,
)


def read_urls(path: str | Path) -> list[str]:
    """The file's URLs, normalised, each once and in order."""
    return list(dict.fromkeys(row.url for row in read_rows(path)))


def read_seeds(argument: str) -> list[str]:
    """The URLs in the file of this name, or in the text itself, separated by commas."""
    argument = argument.strip()
    # Unlike Path.is_file, this does not raise on a list of URLs too long to be a name.
    if os.path.isfile(argument) or _FILE_NAME.match(argument):  # noqa: PTH113
        return read_urls(argument)
    seeds = [seed for piece in _BETWEEN_SEEDS.split(argument) for seed in _split_at_hosts(piece)]
    urls = [user_url(seed) for seed in seeds]
    if not seeds or None in urls:
        wrong = seeds[urls.index(None)] if seeds else argument
        raise UserError(
            f"The seed {shorten(wrong)!r} is neither a file nor an http or https URL. "
            "Give URLs separated by commas, or a file with one a line."
        )
    return list(dict.fromkeys(filter(None, urls)))


def read_gold(path: str | Path) -> list[str]:
    """The relevant URLs: all in a plain list, or those marked yes in a `url,relevant` table."""
    rows = read_rows(path, _RELEVANT._replace(expected=False))
    rows = _with_users_answers(path, rows) or rows
    if rows[0].value is None:
        _refuse_marks(path, rows)
        return list(dict.fromkeys(row.url for row in rows))
    relevant = [url for url, answer in _answers(path, rows).items() if answer]
    if not relevant:
        raise UserError(f"{path} marks no URL as relevant. Write yes beside those that are.")
    return relevant


def read_labels(path: str | Path) -> dict[str, bool]:
    """The answers in a `url,relevant` table. A row left blank is not yet judged."""
    rows = read_rows(path, _RELEVANT)
    rows = _with_users_answers(path, rows)
    if not rows:
        raise UserError(
            f"{path} is an export with an empty `label` column. Type yes or no there: "
            "`relevant` holds the program's own verdicts."
        )
    labels = _answers(path, rows)
    if not labels:
        raise UserError(f"{path} has no labels. Write rows such as https://example.org/,yes")
    return labels


def read_changes(path: str | Path) -> list[tuple[str, datetime | None]]:
    """The rows of a `url,changed_at` table, in UTC. A page that never changed has no date."""
    rows = read_rows(path, _CHANGED_AT)
    if rows[0].value is None:
        raise UserError(
            f"{path} has no changed_at column. Write rows such as https://example.org/,2024-01-31"
        )
    day_first = _is_day_first(path, rows)
    changes = []
    for line, url, value, _ in rows:
        moment = None
        if value and value.lower() not in _NO_DATE and not (moment := parse_date(value, day_first)):
            raise UserError(
                f"{path}, line {line}: {shorten(value)!r} is not a date. "
                "Write it as 2024-01-31 or 2024-01-31T14:30:00Z."
            )
        changes.append((url, moment))
    return changes


def _split_at_hosts(text: str) -> list[str]:
    """A comma within a path or query belongs to the URL, unless a host comes next."""
    seeds: list[str] = []
    for part in filter(None, text.strip(";").split(",")):
        in_path = seeds and re.search("[^/]/(?!/)", seeds[-1])
        if in_path and (not user_url(part) or _PAGE_NAME.fullmatch(part)):
            seeds[-1] += f",{part}"
        else:
            seeds.append(part)
    return seeds


def _with_users_answers(path: str | Path, rows: list[Row]) -> list[Row]:
    """In an export the user's column is `label`, not `relevant`. No rows if it is empty."""
    columns = {fold(name): cells for name, cells in _other_columns(rows).items()}
    is_export = not columns.keys().isdisjoint(("rank", "band", "score"))
    labels = columns.get("label", [])
    if any(parse_answer(cell) is not None or (is_export and cell) for cell in labels):
        return [row._replace(value=cell) for row, cell in zip(rows, labels, strict=True)]
    if not is_export or rows[0].value is None:
        return rows
    for name, cells in columns.items():
        if any(cells) and all(c.isalpha() and parse_answer(c) is not None for c in cells if c):
            raise UserError(
                f"{path} has two columns of answers. If {name!r} is yours, name it `label`."
            )
    return [] if labels else rows


def _refuse_marks(path: str | Path, rows: list[Row]) -> None:
    """Ticks, or a word such as "keep", may mean that only some of the URLs count."""
    for name, cells in _other_columns(rows).items():
        filled = [cell.lower() for cell in cells if cell]
        values = {cell.lower() for cell in cells}
        if fold(name) in _DESCRIPTIONS or not 1 < len(values) <= 3 or filled[:2] == ["1", "2"]:
            continue
        are_signs = all(len(value.strip("[] ")) <= 1 for value in values)
        are_words = all(re.fullmatch(r"\w{0,12}", value) for value in values)
        if are_signs or values & _MARKS or (are_words and len(set(filled)) < len(filled)):
            row = next(row for row in rows if row.others.get(name))
            where = name if name.endswith("the URL") else f"in column {shorten(name)!r}"
            raise UserError(
                f"{path}, line {row.line}: what does {shorten(row.others[name])!r} {where} mean? "
                "Write yes or no in a column named `relevant`, or remove it if every URL counts."
            )


def _other_columns(rows: list[Row]) -> dict[str, list[str]]:
    names = list(dict.fromkeys(name for row in rows for name in row.others))[:200]
    return {name: [row.others.get(name, "") for row in rows] for name in names}


def _answers(path: str | Path, rows: list[Row]) -> dict[str, bool]:
    first: dict[str, tuple[bool, int]] = {}
    for line, url, value, _ in rows:
        if not value:
            continue
        answer = parse_answer(value)
        if answer is None:
            raise UserError(
                f"{path}, line {line}: {shorten(value)!r} is neither yes nor no. "
                "Write one of them, or leave the cell empty."
            )
        earlier, earlier_line = first.setdefault(url, (answer, line))
        if earlier != answer:
            raise UserError(
                f"{path}, lines {earlier_line} and {line} disagree about {shorten(url, 100)}. "
                "Remove one."
            )
    return {url: answer for url, (answer, _) in first.items()}


def _is_day_first(path: str | Path, rows: list[Row]) -> bool:
    readings = day_first_readings(row.value or "" for row in rows)
    if len(readings) > 1:
        row = next(row for row in rows if is_ambiguous(row.value or ""))
        raise UserError(
            f"{path}, line {row.line}: {row.value!r} could have the day or the month first. "
            "Write dates as 2024-01-31."
        )
    # With both orders in one file, the first date that does not fit is reported as wrong.
    return readings != {False}
