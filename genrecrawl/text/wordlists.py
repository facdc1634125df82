"""The word lists behind the analysis steps: those in the package, and a user's."""

import re
from importlib.resources import files
from typing import NamedTuple


class WordList(NamedTuple):
    """A user's entries, in the format of the bundled list that they extend or replace."""

    lines: tuple[str, ...] = ()
    replaces: bool = False


def bundled_lines(language: str, name: str) -> list[str]:
    """The entries of `data/words/LANGUAGE/NAME.txt`; none if the language has no such list."""
    resource = files("genrecrawl").joinpath("data", "words", language, f"{name}.txt")
    if not resource.is_file():
        return []
    lines = map(str.strip, resource.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def cells(line: str) -> list[str]:
    """The parts of an entry such as `car = automobile, motorcar`, or of a spreadsheet's row."""
    parts = (part.strip().strip('"“”') for part in re.split("[=:,;\t]", line))
    return [part for part in parts if part]
