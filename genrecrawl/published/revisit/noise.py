"""What differs on every visit without the page having changed: adverts, clocks and counters."""

import re

from selectolax.lexbor import LexborHTMLParser

_BOX_NAME = re.compile(
    r"((top|side|bottom|banner|google)[-_]?)?(ads?|advert(s|ising|isements?)?|publicidade)"
    r"([-_]?(slot|banner|box|unit|container|wrapper|\d+))?"
    r"|adsbygoogle|sponsor(ed|s)?|promo(tion)?|ticker|timestamp|relogio"
    r"|(live[-_]?)?clock|(current|server|local)[-_]?(time|date)|((hit|visit(or)?)[-_]?)counter",
    re.IGNORECASE,
)
_LONGEST_BOX = 500
_MOST_BOXES = 8  # a page with more is a list of advertisements, which are its content

_LONGEST_NOTE = 100
_ADVERT_LINE = re.compile(r"(ad|advert(isement)?|sponsored|publicidade|patrocinado) ?[:–—-] ", re.I)
_NOW_WORDS = re.compile(
    r"\b(generated|rendered|served|(current|server|local) (time|date)|(it is|it's|time is) now"
    r"|today is|visitors?|page views|gerad[oa]|hoje é|hora atual|visitantes?|acessos)\b",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?<![\d:])(?:\d{4}-\d\d-\d\d[T ])?(\d{1,2}:\d\d:\d\d)(?:\.\d+)?(?![\d:])")
_CALENDAR_WORD = re.compile(
    "mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
    "|seg|ter|qua|qui|sex|sáb|dom|feira|fev|abr|mai|ago|set|out|dez"
)


def remove_boxes(tree: LexborHTMLParser) -> None:
    """Remove the small elements whose class or id marks them as noise."""
    boxes = [
        node
        for node in tree.css("body [class], body [id]")
        if any(map(_BOX_NAME.fullmatch, f"{node.attrs.sget('class')} {node.id or ''}".split()))
    ]
    boxes = list(dict.fromkeys(boxes))
    if len(boxes) > _MOST_BOXES:
        return
    for box in reversed(boxes):  # inner ones first
        is_content = box.css_first("main, article, h1") is not None
        if not is_content and len(" ".join(box.text().split())) <= _LONGEST_BOX:
            box.decompose()


def is_advert(line: str) -> bool:
    return len(line) <= _LONGEST_BOX and bool(_ADVERT_LINE.match(line))


def only_ticked(before: str, after: str) -> bool:
    """Whether a clock or a counter is all that differs between two lines."""
    # A deadline that moves to another day keeps its time; a clock does not.
    then, now = _TIME.findall(before), _TIME.findall(after)
    clock_ran = len(then) == len(now) == 1 and then != now
    if max(len(before), len(after)) > _LONGEST_NOTE:
        return clock_ran and _TIME.sub("", before) == _TIME.sub("", after)
    return (clock_ran or bool(_NOW_WORDS.search(after))) and _wording(before) == _wording(after)


def _wording(line: str) -> list[str]:
    """What is left of a line without its numbers and the names of days and months."""
    words = re.findall(r"[^\W\d]{3,}", line.lower())
    return [word for word in words if not _CALENDAR_WORD.match(word)]
