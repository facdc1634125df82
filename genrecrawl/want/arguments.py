"""A spider's `-a` arguments, checked before anything is made or fetched."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.want.lists import parse_answer

_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


class Arguments:
    def __init__(self, given: Mapping[str, Any], known: Collection[str]) -> None:
        # scrapyd passes its own, such as `_job`; a program may pass lists and paths.
        self.values = {
            name: _as_text(value, ";" if name == "where" else ",")
            for name, value in given.items()
            if not name.startswith("_") and value is not None
        }
        self.given = frozenset(self.values)  # and not recalled from a run
        for name in self.values:
            if name not in known:
                raise unknown_name("argument", name, known)

    def __contains__(self, name: str) -> bool:
        return bool(self.text(name))

    def text(self, name: str, default: str = "") -> str:
        return self.values.get(name, "").strip() or default

    def words(self, name: str) -> list[str]:
        return [word for word in re.split(r"[,;\s]+", self.text(name)) if word]

    def choice(self, name: str, choices: Collection[str], default: str) -> str:
        value = self.text(name, default).lower()
        if value not in choices:
            raise unknown_name(name, value, choices)
        return value

    def count(self, name: str, least: int = 1) -> int | None:
        if name not in self:
            return None
        value = self.text(name)
        if not re.fullmatch(r"\d{1,18}|\d{1,3}([,_]\d{3}){1,5}", value, re.ASCII):
            raise UserError(f"{name}={value} is not a count. Give a whole number, such as 500.")
        if (number := int(value.replace(",", ""))) < least:
            raise UserError(f"{name}={value} is too small. Give {least} or more.")
        return number

    def seconds(self, name: str) -> float:
        if name not in self:
            return math.inf
        match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(min|[smhd]?)", self.text(name).lower())
        if not match:
            raise UserError(f"{name}={self.text(name)} is not a time. Write it as 90s, 15m or 8h.")
        return float(match[1]) * _SECONDS[match[2]]

    def switch(self, name: str, default: bool = False) -> bool:
        value = self.text(name).lower()
        answer = {"": default, "on": True, "off": False}.get(value, parse_answer(value))
        if answer is None:
            raise UserError(f"{name}={value} is not a switch. Give yes or no.")
        return answer


def _as_text(value: Any, separator: str) -> str:
    return separator.join(map(str, value)) if isinstance(value, list | tuple) else str(value)
