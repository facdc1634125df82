"""Measurements of a page's shape, which hold in any language."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import log1p

from genrecrawl.page.kinds.outline import Outline

_CURRENCY = r"[$€£¥￥₹₽₺₩円元]|(?:kr|zł|Kč|Ft|CHF|EUR|USD|GBP|SEK|lei|руб|грн|Rs)\b"
_PRICE = re.compile(rf"(?:{_CURRENCY})\.? ?\d|\d(?:,-)? ?(?:{_CURRENCY})")
_DATE = re.compile(r"\b(?:19|20)\d\d(?![\d,.]\d\b)|\d[./]\d\d?[./]\d\d|\d:\d\d|\d ?[a-z]+ ago")
_AMOUNT = re.compile(r"[\d½¼¾⅓][\d½¼¾⅓/.,\- ]{0,6} ?[^\W\d]")
_DIGIT = re.compile(r"[0-9½¼¾⅓]")
_LABEL, _SENTENCE, _PARAGRAPH = 40, 100, 200  # characters
_OPENING = 15  # blocks from the main heading on
_SUBHEADINGS = frozenset({"h2", "h3", "h4", "h5"})
_COUNTED_TAGS = ("h1", "h2", "h3", "h4", "p", "li", "td", "pre", "dt", "button", "option", "div")
_MARKS = (
    *("heading", "link", "linked heading", "long link", "label", "sentence", "paragraph"),
    *("cut short", "question", "price", "date", "amount"),
)


def measure(outline: Outline, density: int) -> dict[str, float]:
    """Shares lie between 0 and 1; counts and lengths are logarithms.

    Lengths are multiplied by `density`, for scripts that say more with a character.
    """
    blocks, start = outline.blocks, outline.heading or 0
    lengths = [len(block) * density for block in blocks]
    linked = [length * density for length in outline.linked]
    marks = list(map(_marks, blocks, outline.tags, lengths, linked))
    offsets = [0, *accumulate(lengths)]
    prose = [size if "sentence" in own else 0 for size, own in zip(lengths, marks, strict=True)]
    everywhere, opening = _tally(marks), _tally(marks[start : start + _OPENING])
    tags, copies = Counter(outline.tags), Counter(blocks)
    counts = {
        **everywhere,
        **{f"opening {mark}": count for mark, count in opening.items()},
        **{f"<{tag}>": tags[tag] for tag in _COUNTED_TAGS},
        "blocks": len(blocks),
        "characters": offsets[-1],
        "prose": sum(prose),
        "opening prose": sum(prose[start : start + _OPENING]),
        "longest block": max(lengths, default=0),
        "main heading": 0 if outline.heading is None else lengths[start],
        "most copies": max(copies.values(), default=0),
        "copies": len(blocks) - len(copies),
    }
    return {
        **{name: log1p(count) for name, count in counts.items()},
        **{f"share of {mark}": count / (len(blocks) + 1) for mark, count in everywhere.items()},
        "share in links": sum(linked) / (offsets[-1] + 1),
        "share in prose": sum(prose) / (offsets[-1] + 1),
        **_largest_repeat(outline.repeats, offsets, linked, marks),
    }


def _marks(block: str, tag: str, length: int, linked: int) -> tuple[str, ...]:
    marks: tuple[str, ...] = ("label",) if length < _LABEL else ()
    if linked > 0.8 * length:
        marks += ("link", "long link") if linked > _LABEL else ("link",)
    if tag in _SUBHEADINGS:
        marks += ("heading", "linked heading") if linked else ("heading",)
    if block.endswith(("...", "…", "…]", "?", "？")):
        marks += ("question",) if block[-1] in "?？" else ("cut short",)
    if length > _SENTENCE:
        if linked < 0.3 * length:
            marks += ("sentence", "paragraph") if length > _PARAGRAPH else ("sentence",)
    elif _DIGIT.search(block):
        if _PRICE.search(block):
            marks += ("price",)
        elif _DATE.search(block):
            marks += ("date",)
        elif _AMOUNT.match(block):
            marks += ("amount",)
    return marks


def _tally(marks: Iterable[tuple[str, ...]]) -> dict[str, int]:
    tally = dict.fromkeys(_MARKS, 0)
    for combination, count in Counter(marks).items():
        for mark in combination:
            tally[mark] += count
    return tally


def _largest_repeat(
    runs: list[list[slice]], offsets: list[int], linked: list[int], marks: Sequence[tuple[str, ...]]
) -> dict[str, float]:
    """What the most prominent run of like siblings is made of: cards, posts or sections."""
    run = max(
        runs,
        key=lambda run: (offsets[run[-1].stop] - offsets[run[0].start]) * len(run) ** 0.5,
        default=[slice(0, 0)],
    )
    start, end = run[0].start, run[-1].stop
    size = offsets[end] - offsets[start]
    marked = _tally(tuple(set().union(*marks[part])) for part in run)
    return {
        **{f"repeats with {mark}": count / len(run) for mark, count in marked.items()},
        "runs": log1p(len(runs)),
        "repeats": log1p(len(run)),
        "repeat size": log1p(size / len(run)),
        "repeat blocks": log1p((end - start) / len(run)),
        "share in repeats": size / (offsets[-1] + 1),
        "repeats in links": sum(linked[start:end]) / (size + 1),
        "text before repeats": log1p(offsets[start]),
    }
