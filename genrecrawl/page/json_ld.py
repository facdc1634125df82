"""The schema.org items that a page declares as JSON-LD."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from genrecrawl.limits import MAX_JSON_LENGTH

_START = re.compile(r"[\[{]")
_BETWEEN_VALUES = re.compile(r"[\s,;]*+(?=[\[{])")
_ESCAPE = re.compile(r"""(\\["\\/bfnrt]|\\u[\da-fA-F]{4})|\\(')?""")
_COMMENT_OR_TRAILING_COMMA = re.compile(
    r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*+[\]}])', re.DOTALL
)
_HALF_CHARACTER = re.compile(
    r"\\(?:(\\|ud[89ab]\w\w\\ud[c-f]\w\w)|ud[89a-f]\w\w|u0000)", re.IGNORECASE
)
_DECODER = json.JSONDecoder(strict=False)  # sites put line breaks into strings


def read_json(script: str) -> Any:
    """The first object or array in a script, whatever surrounds it, or None if it is broken."""
    return next(_values(script), None)


def _values(script: str) -> Iterator[Any]:
    """Some templates put several into one script."""
    if (start := _START.search(script := script.replace("<![CDATA[", "", 1))) is None:
        return
    # These could not be stored.
    script = _HALF_CHARACTER.sub(
        lambda found: found[0] if found[1] else "", script[start.start() :]
    )
    position, is_repaired = 0, False
    while True:
        try:
            value, position = _DECODER.raw_decode(script, position)
        except (ValueError, RecursionError):
            if is_repaired:
                return
            script, position, is_repaired = _repaired(script[position:]), 0, True
            continue
        yield value
        if (gap := _BETWEEN_VALUES.match(script, position)) is None:
            return
        position = gap.end()


def _repaired(script: str) -> str:
    """Without what JavaScript allows and JSON does not."""
    script = _ESCAPE.sub(lambda escape: escape[1] or escape[2] or "\\\\", script)
    return _COMMENT_OR_TRAILING_COMMA.sub(r"\1", script)


def read_items(scripts: Iterable[str]) -> list[dict[str, Any]]:
    """The top-level items, out of their lists and graphs. A script past the limit is skipped."""
    pending: list[Any] = []
    items, room = [], MAX_JSON_LENGTH
    for script in scripts:
        if len(script) <= room:
            room -= len(script)
            pending.extend(_values(script))
    pending.reverse()
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending.extend(reversed(value))
        elif isinstance(value, dict):
            if "@graph" not in value or "@type" in value:
                items.append(value)
            pending.append(value.get("@graph"))
    return items
