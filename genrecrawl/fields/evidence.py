"""Where on its page the value of a built-in field stands."""

from typing import Any

from genrecrawl.fields.dates import find_dates
from genrecrawl.fields.numbers import find_money
from genrecrawl.fields.statements import LONGEST_VALUE, Statement, label_words
from genrecrawl.page.record import Page

_BLOCKS_TO_PARSE = 160  # characters


def passage_of(statement: Statement, page: Page) -> str:
    at = statement.passage
    return page.blocks[at][:LONGEST_VALUE] if isinstance(at, int) else at


def find_evidence(page: Page, key: str, value: Any) -> tuple[str, str]:
    """The passage and the means. As the fields' readers do, it puts markup before text."""
    first = value[0] if isinstance(value, list) else value
    if isinstance(first, dict):
        first = first.get("question") or first["text"]
    if isinstance(first, str):
        first = first.partition("; ")[0].partition("\n")[0][:100]
    starts = [word[:4] for word in label_words(key)]
    stored = page.fields.get("statements", ())
    named = [Statement._make(s) for start in starts for s in stored if start in s[0]]
    named = [s for s in named if _holds(s, first) or f": {first}," in str(s.passage)]
    others = () if named else (Statement._make(s) for s in stored if s[0])
    stated = [statement for statement in others if _holds(statement, first)]
    # A small number is often also that of something else.
    for statement in named or [s for s in stated if isinstance(first, str) or s.kind != "number"]:
        return passage_of(statement, page), statement.means
    shown = next((block for block in page.blocks if _shows(block, first)), None)
    if shown is not None:
        return shown[:LONGEST_VALUE], "text"
    return f"{key}: {first}", "derived"


def _holds(statement: Statement, value: str | float) -> bool:
    stated = statement.value[0] if isinstance(statement.value, list) else statement.value
    if not isinstance(value, str):
        return stated == value
    return value in (stated, statement.text, statement.unit) or str(statement.passage).endswith(
        value
    )


def _shows(block: str, value: str | float) -> bool:
    if len(block) > _BLOCKS_TO_PARSE:
        return isinstance(value, str) and len(value) > 20 and value in block
    if not isinstance(value, str):
        return any(money.amount == value for money in find_money(block))
    is_day = value[4:5] == "-" and value[:4] in block
    return value in block or (
        is_day and any(found.day == value for found in find_dates(block, True))
    )
