"""Whether two versions of a page differ, and how."""

import difflib
import re
from collections.abc import Callable, Iterator

from genrecrawl.core.limits import Unreadable
from genrecrawl.core.main_text import main_text
from genrecrawl.core.parsing import parse_page
from genrecrawl.core.visit import Visit

_TIME_WITH_SECONDS = re.compile(r"(?<![\d:])\d{1,2}:\d\d:\d\d(?![\d:])")
_LONGEST_CLOCK_LINE = 100
_MOST_LINES_MATCHED = 5000  # difflib takes quadratic time


def text_differs(old: Visit, new: Visit) -> bool:
    """Whether title or main text differ, spacing and running clocks apart."""
    if old.body == new.body:
        return False
    before, after = text_lines(old), text_lines(new)
    if " ".join(before) == " ".join(after):
        return False
    return len(before) != len(after) or not all(map(_same_line, before, after))


def bytes_differ(old: Visit, new: Visit) -> bool:
    """The published rule: any difference but whitespace."""
    return b"".join(old.body.split()) != b"".join(new.body.split())


COMPARISONS: dict[str, Callable[[Visit, Visit], bool]] = {
    "text": text_differs,
    "bytes": bytes_differ,
}


def text_lines(visit: Visit) -> list[str]:
    try:
        title = parse_page(visit.url, visit.body, visit.headers).title
    except Unreadable:
        title = ""
    lines = (" ".join(line.split()) for line in (title, *main_text(visit).splitlines()))
    return [line for line in lines if line]


def differences(old: Visit, new: Visit) -> list[str]:
    """The lines of a unified diff of the main text or, if that is the same, of the markup."""
    lines = list(_unified(text_lines(old), text_lines(new)))
    if lines or b"\0" in old.body or old.body.startswith(b"%PDF"):
        return lines
    return list(_unified(_markup_lines(old), _markup_lines(new)))


def _same_line(before: str, after: str) -> bool:
    if before == after:
        return True
    if max(len(before), len(after)) > _LONGEST_CLOCK_LINE:
        return False
    # A deadline that moves to another day keeps its time; a clock does not.
    then, now = _TIME_WITH_SECONDS.findall(before), _TIME_WITH_SECONDS.findall(after)
    if len(then) != 1 or len(now) != 1 or then == now:
        return False
    return _long_words(before) == _long_words(after)


def _long_words(line: str) -> list[str]:
    """What is left of a line without its numbers and the names of days and months."""
    return [word for word in re.findall(r"[^\W\d]{3,}", line.lower()) if not _CALENDAR.match(word)]


_CALENDAR = re.compile(
    "mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
    "|seg|ter|qua|qui|sex|sáb|dom|feira|fev|abr|mai|ago|set|out|dez"
)


def _markup_lines(visit: Visit) -> list[str]:
    markup = visit.body.decode(errors="replace").replace("><", ">\n<")
    return [" ".join(line.split()) for line in markup.splitlines() if line.strip()]


def _unified(before: list[str], after: list[str]) -> Iterator[str]:
    shortest = min(len(before), len(after))
    head = next((i for i in range(shortest) if before[i] != after[i]), shortest)
    tail = next((i for i in range(shortest - head) if before[~i] != after[~i]), shortest - head)
    removed, added = before[head : len(before) - tail], after[head : len(after) - tail]
    if max(len(removed), len(added)) > _MOST_LINES_MATCHED:
        yield "@@"
        kept = set(removed) & set(added)
        yield from (f"-{line}" for line in removed if line not in kept)
        yield from (f"+{line}" for line in added if line not in kept)
        return
    start, end = max(head - 1, 0), max(tail - 1, 0)
    window = before[start : len(before) - end], after[start : len(after) - end]
    for line in list(difflib.unified_diff(*window, lineterm="", n=1))[2:]:
        yield "@@" if line.startswith("@@") else line
