"""A page's blocks of text without its menus, and the markup that holds them.

This is coarser than the main text on purpose: buttons, filters, teasers and bylines tell a page's
kind, and the model must not change when the main text's extraction does.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, compress

from genrecrawl.page.document import Document
from genrecrawl.page.layout import Box

_MENU_TAGS = frozenset({"nav", "footer", "header", "aside", "dialog", "noscript"})
_MENU_CLASS = re.compile("menu|navbar|footer|cookie-|consent|modal|drawer|popup|newsletter")
_CLASS_WORD = re.compile("[A-Z]?[a-z]{2,20}")
_LONGEST_CLASS = 200
_MOST_BLOCKS = 200
_FEWEST_REPEATS = 3


@dataclass
class Outline:
    blocks: list[str]
    tags: list[str]  # of each block's innermost element
    linked: list[int]  # how many of each block's characters are in links
    heading: int | None = None  # the block where the first <h1> begins
    class_words: Counter[str] = field(default_factory=Counter)
    # Runs of like siblings, such as cards or posts. Each sibling is a slice of the blocks.
    repeats: list[list[slice]] = field(default_factory=list)


def outline_of(document: Document) -> Outline:
    layout = document.layout
    if not layout.blocks:
        blocks = list(document.blocks[:_MOST_BLOCKS])
        return Outline(blocks, [""] * len(blocks), [0] * len(blocks))
    boxes = layout.boxes
    offsets = [0, *accumulate(map(len, layout.blocks))]
    heading = layout.main_heading
    is_kept = [True] * len(layout.blocks)
    class_words: list[str] = []
    siblings: dict[tuple[int, str, str], list[Box]] = defaultdict(list)
    menu_end = dropped = 0
    for box in boxes:
        if box.start < menu_end:
            continue
        if box.start - dropped > _MOST_BLOCKS and box.start > heading + _MOST_BLOCKS // 2:
            is_kept[box.start :] = [False] * (len(is_kept) - box.start)
            break
        first_class, names, is_menu = _read_class(
            (box.node.attributes.get("class") or "")[:_LONGEST_CLASS]
        )
        if (is_menu or box.tag in _MENU_TAGS) and not _is_wrapper(box, heading, offsets):
            menu_end = box.end
            dropped += box.end - box.start
            is_kept[box.start : box.end] = [False] * (box.end - box.start)
            continue
        class_words += names
        if box.end - box.start > 1 or box.tag == "li":
            siblings[box.parent, box.tag, first_class].append(box)
    places = [0, *accumulate(is_kept)]
    return Outline(
        list(compress(layout.blocks, is_kept)),
        [boxes[owner].tag for owner in compress(layout.owners, is_kept)],
        list(compress(layout.linked, is_kept)),
        places[heading] if heading >= 0 and is_kept[heading] else None,
        Counter(class_words),
        [
            [slice(places[box.start], places[box.end]) for box in run]
            for run in siblings.values()
            if len(run) >= _FEWEST_REPEATS
        ],
    )


def _is_wrapper(box: Box, heading: int, offsets: list[int]) -> bool:
    """Elements around the whole page or its heading are often named like menus."""
    if box.tag in ("nav", "footer"):
        return False
    is_large = offsets[box.end] - offsets[box.start] > 0.7 * offsets[-1]
    return is_large or box.start <= heading < box.end


@lru_cache(maxsize=1 << 14)
def _read_class(value: str) -> tuple[str, tuple[str, ...], bool]:
    """The first class without its digits, the words of all, and whether they name a menu."""
    first = value.strip().partition(" ")[0].rstrip("0123456789")
    names = tuple(map(str.lower, _CLASS_WORD.findall(value)))
    return first, names, bool(_MENU_CLASS.search(value.lower()))
