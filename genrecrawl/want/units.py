"""Units of measure and currencies: their spellings, and how they convert."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from genrecrawl.text.tokens import fold

_ZERO = {"°F": 32.0}


class Unit(NamedTuple):
    symbol: str
    measure: str = ""  # "time", "mass", "money"...; empty for one that is not listed
    size: float = 1.0


@lru_cache(maxsize=1024)
def find_unit(text: str) -> Unit:
    folded = fold(text).strip(" .")
    for unit, spelling in spellings().items():
        if re.fullmatch(spelling, folded):
            return unit
    return Unit(text, "money") if re.fullmatch("[A-Z]{3}", text) else Unit(folded)


def convert(amount: float, unit: Unit, to: Unit) -> float | None:
    """None between units that measure different things, and between currencies."""
    if unit.measure != to.measure:
        return None
    if unit.measure == "money":
        return amount if set(unit.symbol.split("|")) & set(to.symbol.split("|")) else None
    scaled = (amount - _ZERO.get(unit.symbol, 0)) * unit.size / to.size
    return round(scaled + _ZERO.get(to.symbol, 0), 6)


@cache
def spellings() -> dict[Unit, str]:
    """Regular expressions over folded text."""
    resource = files("genrecrawl").joinpath("data", "sentences", "units.toml")
    return {
        Unit(symbol, measure, size): f"{re.escape(fold(symbol))}|{spelling}"
        for measure, units in tomllib.loads(resource.read_text(encoding="utf-8")).items()
        for symbol, (size, spelling) in units.items()
    }
