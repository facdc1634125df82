"""One value of a table, with its evidence."""

from typing import NamedTuple

Value = float | int | str | bool | list[str]


class Cell(NamedTuple):
    value: Value
    unit: str | None  # a currency code for money. Durations are minutes, and dates ISO 8601
    passage: str  # where on the page it stands
    means: str  # how it was read, in plain words: "JSON-LD", "table", "prose"
