"""Whether two versions of a page differ, and how."""

import difflib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import compress

import numpy as np

from genrecrawl.limits import Unreadable
from genrecrawl.page.document import Document
from genrecrawl.page.parsing import HTML
from genrecrawl.page.responses import parse_visit
from genrecrawl.page.visit import Visit
from genrecrawl.published.revisit.noise import is_advert, only_ticked, remove_boxes

_MOST_LINES_MATCHED = 5000  # difflib takes quadratic time


def text_differs(old: Visit, new: Visit) -> bool:
    """Whether title or main text differ, spacing and noise apart."""
    if old.body == new.body:
        return False
    before, after = text_lines(old, new)
    if " ".join(before) == " ".join(after):
        return False
    return len(before) != len(after) or any(
        then != now and not only_ticked(then, now) for then, now in zip(before, after, strict=True)
    )


def bytes_differ(old: Visit, new: Visit) -> bool:
    """The published rule: any difference but whitespace."""
    return b"".join(old.body.split()) != b"".join(new.body.split())


COMPARISONS: dict[str, Callable[[Visit, Visit], bool]] = {
    "text": text_differs,
    "bytes": bytes_differ,
}


def text_lines(old: Visit, new: Visit) -> tuple[list[str], list[str]]:
    """Both versions' title and main text, read afresh, so that a new extractor changes neither.

    A block counts in both if it is chosen in either: a new advert may tip the model's choice.
    """
    before, after = _read(old), _read(new)
    chosen = {key for page in (before, after) for key in compress(_keys(page), page.chosen)}
    return _lines(before, chosen), _lines(after, chosen)


def _read(visit: Visit) -> Document:
    try:
        page = parse_visit(visit)
    except Unreadable:
        return Document(visit.url, b"", {})
    remove_boxes(page.tree)  # before any field reads it
    return page


def _keys(page: Document) -> Iterator[tuple[str, int]]:
    """Each block's text, and how often it has come so far."""
    seen: Counter[str] = Counter()
    for block in page.layout.blocks:
        seen[block] += 1
        yield block, seen[block]


def _lines(page: Document, chosen: set[tuple[str, int]]) -> list[str]:
    if page.embedded or page.media_type != HTML:
        text = page.main_text
    else:
        text = page.write(np.array([key in chosen for key in _keys(page)], bool)).text
    lines = [" ".join(line.split()) for line in text.splitlines()]
    if lines[:1] != [page.title]:
        lines.insert(0, page.title)
    return [line for line in lines if line and not is_advert(line)]


def differences(old: Visit, new: Visit) -> list[str]:
    """The lines of a unified diff of the main text or, if that is the same, of the markup."""
    lines = list(_unified(*text_lines(old, new)))
    if lines or b"\0" in old.body or old.body.startswith(b"%PDF"):
        return lines
    return list(_unified(_markup_lines(old), _markup_lines(new)))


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
