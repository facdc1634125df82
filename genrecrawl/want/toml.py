"""TOML as it comes from a word processor or a web page."""

import re
import tomllib
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.want.text import shorten

# Comments and proper strings are matched first, so that what they hold is left alone.
_PIECE = re.compile(
    r"""(?P<proper> \#.* | "(?:[^"\\\n“”]|\\.|“[^"“”\n]*”){0,250}+" | '[^'\n]*' )
    | ["“”„«] (?P<double>[^"“”„«»\n]*) ["“”»]
    | [‘’] (?P<single>(?:[^‘’"\n]|’(?=\w))*) [‘’']
    | (?P<space>[^\S\n\t ]|\u200b)""",
    re.VERBOSE,
)
_CURES = {
    "Invalid value": 'Put text in quotes, as in genre = ["course", "office hours"].',
    "Unclosed array": "Put a comma between terms, and ] after the last.",
    "Cannot overwrite": "Give each key once.",
    "Expected '='": "Write each line as key = value, or start it with # to make it a comment.",
    "Unescaped": "Write a backslash twice.",
}


def parse_toml(text: str) -> dict[str, Any]:
    """Typographic quotes and no-break spaces are taken for the plain ones."""
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(_PIECE.sub(_plain, text))
    except tomllib.TOMLDecodeError as error:
        raise UserError(_explain(str(error), text)) from error
    except (RecursionError, ValueError) as error:  # endless brackets, or endless digits
        raise UserError('not a TOML topic. Write lines such as genre = ["course"].') from error


def _plain(piece: re.Match[str]) -> str:
    kind = piece.lastgroup
    if kind in ("double", "single"):
        return f'"{piece[kind]}"'
    return " " if kind == "space" else piece[0]


def _explain(problem: str, text: str) -> str:
    cure = next(
        (cure for start, cure in _CURES.items() if problem.startswith(start)),
        "Check the quotes, commas and brackets there.",
    )
    place = re.search(r"at line (\d+)", problem)
    line = f": {shorten(text.split(chr(10))[int(place[1]) - 1].strip())}" if place else "."
    return f"not valid TOML. {shorten(problem, 120)}{line}\n{cure}"
