"""A limit on one column, such as "price < 50 USD", and whether a page's value keeps to it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from operator import eq, ge, gt, le, lt, ne
from typing import Self

from genrecrawl.errors import UserError
from genrecrawl.fields.numbers import read_number
from genrecrawl.page.kinds.names import known_kind
from genrecrawl.text.language import language_code
from genrecrawl.text.plurals import singular
from genrecrawl.text.tokens import words
from genrecrawl.want.dates import day_range, parse_date
from genrecrawl.want.text import shorten
from genrecrawl.want.units import Unit, convert, find_unit

PRESENT = "*"  # "author = *": the page states one. "author != *": it does not
HOST = "host"

_COMPARE = {"<": lt, "<=": le, "=": eq, "!=": ne, ">=": ge, ">": gt}
_SPELT = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "=<": "<=", "≥": ">=", "=>": ">="}
_FORM = re.compile(r"([^<>=!≠≤≥]+)(<=|>=|!=|==|<>|=<|=>|[<>=≠≤≥])([^<>=≠≤≥]+)")
_BETWEEN = re.compile(r"[;\n]|(?:(?<!\d),|,(?!\d)| and | AND |&&)(?=[^<>=,;]{1,80}[<>=≠≤≥])")
_AMOUNT = re.compile(r"(\D{0,4}?) ?([-−]?)(\d+(?:[.,' ]\d+)*|\.\d+)(k\b)? ?(\D{0,24})")
_PERIOD = re.compile(r"[12]\d{3}(-\d\d){0,2}")
_HOST = re.compile(r"(?:\w+://)?(?:www\.|\*?\.)?([\w-]+(?:\.[\w-]+)*)(?::\d+)?/?")
_NUMERIC = ("price", "total_minutes", "words", "rating", "review_count", "salary_min", "salary_max")
_DATED = ("published", "fetched_at", "valid_through", "start", "end")
_NAMED: dict[str, Callable[[str], str]] = {
    "language": language_code,
    "kind": lambda name: known_kind(name) or name,
}
# A bare number beside these is too often in another unit, or another currency.
_NEEDS_ITS_UNIT = ("mass", "length", "volume", "memory", "money")
_SHARE_A_SIGN = re.compile("USD|CAD|AUD|NZD|JPY|CNY|DKK|NOK|SEK|INR")  # pages leave these untold
_EXAMPLE = 'Write a column, one of < <= = != >= >, and a value, as in "price < 50 USD".'
_LONGEST = 1_000


@dataclass(frozen=True)
class Condition:
    column: str
    operator: str
    value: float | str  # a date is ISO 8601, and may be a year and month. "a | b" is either text
    unit: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        text = " ".join(text.split())
        form = _FORM.fullmatch(text) if len(text) <= _LONGEST else None
        column, sign, value = (p.strip(" \"'“”`") for p in form.groups()) if form else ("", "", "")
        if not (words(column) and value):
            raise UserError(f"{shorten(text)!r} is not a condition. {_EXAMPLE}")
        key = "_".join(column.lower().split())
        column = key if key in (*_NUMERIC, *_DATED, *_NAMED, HOST) else column
        try:
            return cls(column, sign := _SPELT.get(sign, sign), *_value(column, sign, value))
        except UserError as error:
            raise UserError(f"In the condition {shorten(text)!r}: {error}") from error

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else f"{Decimal(f'{self.value:.15g}'):f}"
        return f"{self.column} {self.operator} {value} {self.unit}".strip()

    @property
    def choices(self) -> list[str]:
        return str(self.value).split(" | ")

    def holds(self, value: object, unit: str | None = None) -> bool | None:
        """None if the page does not tell: it has no value, or none that can be compared."""
        is_missing = value is None or value in ("", [], ())
        if self.value == PRESENT:
            return is_missing == (self.operator == "!=")
        if is_missing:  # a page of no known kind is no recipe
            return True if (self.column, self.operator) == ("kind", "!=") else None
        if isinstance(value, date):
            value = value.isoformat()
        period = self.value if isinstance(self.value, str) else f"{self.value:g}{self.unit}"
        if _PERIOD.fullmatch(period) and re.match(r"\d{4}-\d\d\b", str(value)):
            return bool(_COMPARE[self.operator](str(value)[: len(period)], period))
        if not isinstance(self.value, str):
            amount = self._amount(value, unit)
            return None if amount is None else bool(_COMPARE[self.operator](amount, self.value))
        if self.operator not in ("=", "!="):
            return None
        return any(self._matches(choice, value) for choice in self.choices) == (
            self.operator == "="
        )

    def _amount(self, value: object, unit: str | None) -> float | None:
        """The page's value in this condition's unit."""
        if isinstance(value, list | tuple):
            return len(value)
        if not isinstance(value, int | float):
            amount = _read_amount(str(value)) or (read_number(str(value)), "")
            value, unit = amount[0], unit or amount[1]
        if not isinstance(value, int | float) or not self.unit:
            return value if isinstance(value, int | float) else None
        wanted = find_unit(self.unit)
        stated = find_unit(unit or ("min" if wanted.measure == "time" else ""))
        if wanted.measure and stated.measure:
            return convert(value, stated, wanted)
        is_unclear = wanted.measure in _NEEDS_ITS_UNIT and not _SHARE_A_SIGN.match(wanted.symbol)
        return None if is_unclear else value

    def _matches(self, choice: str, value: object) -> bool:
        if self.column == HOST:
            return f".{value}".lower().endswith(f".{choice}")
        if isinstance(value, bool):
            return choice.lower() in (("true", "yes") if value else ("false", "no"))
        if isinstance(value, list | tuple):
            return any(_stems(choice) in _stems(str(item)) for item in value)
        parts = [str(value), *re.split("[,;]", str(value))]  # several authors; a town and its land
        return "".join(words(choice)) in ("".join(words(part)) for part in parts)


def read_conditions(texts: str | Iterable[str]) -> tuple[str, ...]:
    """Each in its one written form. A text may hold several, between ";", "," or "and"."""
    texts = [texts] if isinstance(texts, str) else texts
    parts = (part for text in texts for part in _BETWEEN.split(text) if part.strip())
    return tuple(dict.fromkeys(str(Condition.parse(part)) for part in parts))


def _value(column: str, sign: str, text: str) -> tuple[float | str, str]:
    is_equality = sign in ("=", "!=")
    if text == PRESENT and is_equality:
        return text, ""
    if column == HOST:
        hosts = [_HOST.fullmatch(name) for name in re.split(r" ?[|,] ?| or | ", text.lower())]
        if not (is_equality and all(hosts)):
            raise UserError('write "host = example.org" or "host != example.org".')
        return " | ".join(host[1] for host in hosts if host), ""
    if re.fullmatch(r"[12]\d{3}-\d\d?", text):
        return day_range(text, "")[0][:7], ""
    may_be_date = re.search(r"\d{4}", text) and not (text.isdigit() or _read_amount(text))
    if column in _DATED or may_be_date:
        if re.fullmatch(r"[12]\d{3}", text):
            return float(text), ""
        if column in _DATED or parse_date(text) or parse_date(text, day_first=False):
            return day_range(text, "")[0], ""
    if amount := _read_amount(text):
        return amount
    if not is_equality or column in _NUMERIC:
        raise UserError(f"{shorten(text)!r} is not a number or a date. Write 50, or 2024-05-31.")
    if not all(map(words, choices := re.split(r" ?\| ?| or ", text))):
        raise UserError("a value needs letters or digits.")
    return " | ".join(map(_NAMED.get(column, str), choices)), ""


def _read_amount(text: str) -> tuple[float, str] | None:
    """A number with its unit, if the text is nothing else: "$1,200", "1.5 h", "90k EUR"."""
    if not (found := _AMOUNT.fullmatch(text)) or re.fullmatch(r"\d+\.\d+\.\d{4}|0\d+", found[3]):
        return None
    before, minus, digits, thousands, after = found.groups()
    if before and find_unit(before).measure != "money":
        return None
    unit = find_unit(after or before) if after or before else Unit("")
    number = float(digits) if re.fullmatch(r"\d*\.\d+", digits) and unit.symbol != "EUR" else None
    number = (read_number(digits) or 0.0) if number is None else number
    symbol = "kr" if "|" in unit.symbol else unit.symbol
    return number * (1000 if thousands else 1) * (-1 if minus else 1), symbol


def _stems(text: str) -> str:
    return f" {' '.join(singular(word, 'en') for word in words(text))} "
