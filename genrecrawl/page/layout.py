"""A page's text as a browser lays it out, from one walk over the tree."""

import sys
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborHTMLParser, LexborNode

from genrecrawl.limits import MAX_TEXT_LENGTH

Integers = NDArray[np.intp]

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BOXES = HEADINGS | frozenset(
    """
    address article aside blockquote body button caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form header hr legend li listing main menu nav noscript ol
    option p plaintext pre section select summary table td text textarea th tr ul xmp
    """.split()  # noqa: SIM905
)
UNSEEN = frozenset(
    "script style template title iframe noembed datalist annotation desc metadata".split()  # noqa: SIM905
)
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"  # soft hyphens and the like, which would split a word

_BOX, _LINK, _BUTTON, _GAP, _SKIPPED = range(5)
_ROLES = {
    **dict.fromkeys(BOXES, _BOX),
    "a": _LINK,
    "button": _BUTTON,
    **dict.fromkeys(["br", "img"], _GAP),
    **dict.fromkeys(UNSEEN, _SKIPPED),
}


@dataclass(slots=True)
class Box:
    """A block-level element that holds text: `blocks[start:end]`."""

    node: LexborNode
    tag: str
    parent: int  # an index into the boxes; the body is its own parent
    start: int
    end: int = 0


@dataclass
class Layout:
    blocks: list[str] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)  # each block's innermost box
    linked: list[int] = field(default_factory=list)  # how many of its characters are in links
    first_nodes: list[LexborNode] = field(default_factory=list)  # where its text begins
    boxes: list[Box] = field(default_factory=list)  # in the order of the markup
    hrefs: list[str] = field(default_factory=list)  # of the links that hold anything, as written
    href_blocks: list[int] = field(default_factory=list)  # the block in which each of those begins
    is_cut: bool = False  # at the limit of text

    @cached_property
    def heading_boxes(self) -> list[Box]:
        return [box for box in self.boxes if box.tag in HEADINGS]

    @cached_property
    def content_starts(self) -> list[int]:
        """The blocks where a <main> or an <h1> begins."""
        return [box.start for box in self.boxes if box.tag in ("main", "h1")][:20]

    @cached_property
    def main_heading(self) -> int:
        """The block where the first <h1> begins, or -1."""
        return next((box.start for box in self.heading_boxes if box.tag == "h1"), -1)

    @cached_property
    def spans(self) -> tuple[Integers, Integers]:
        """Each box's start and end."""
        starts, ends = [box.start for box in self.boxes], [box.end for box in self.boxes]
        return np.array(starts, np.intp), np.array(ends, np.intp)

    @cached_property
    def parents(self) -> Integers:
        return np.array([box.parent for box in self.boxes], np.intp)

    @cached_property
    def lengths(self) -> Integers:
        return np.fromiter(map(len, self.blocks), np.intp, len(self.blocks))


def lay_out(tree: LexborHTMLParser) -> Layout:
    """The crawl's hottest loop, so it keeps its state in local variables."""
    layout = Layout()
    blocks, owners, boxes = layout.blocks, layout.owners, layout.boxes
    pieces: list[str] = []  # of the block being read
    open_elements: list[tuple[LexborNode, int | None]] = []
    owner = linked = open_links = 0
    first_node: LexborNode
    room = MAX_TEXT_LENGTH
    tags: dict[int, tuple[str, int | None]] = {}  # a tag's number is quicker to read than its name

    def end_block() -> None:
        nonlocal linked, room
        if room > 0 and (text := tidy("".join(pieces)[:room])):
            blocks.append(text)
            owners.append(owner)
            layout.first_nodes.append(first_node)
            layout.linked.append(linked and min(linked, len(text)))
            room -= len(text) + 1
        pieces.clear()
        linked = 0

    node = tree.body
    while node is not None:
        if (text := node.text_content) is not None:
            if pieces or not text.isspace():
                if not pieces:
                    first_node = node
                pieces.append(text)
                if open_links:
                    linked += len(text.strip())
        else:
            try:
                tag, role = tags[node.tag_id]
            except KeyError:
                tag = sys.intern(node.tag or "")
                tags[node.tag_id] = tag, (role := _ROLES.get(tag))
            if role is _BUTTON and not is_in_sentence(node):
                role = _BOX
            if role is not None and pieces:
                if role is _BOX:
                    end_block()
                elif role is _GAP or role is _BUTTON:
                    pieces.append(" ")
            if role is not _SKIPPED and (child := node.first_child) is not None:
                if role is _BOX:
                    boxes.append(Box(node, tag, owner, len(blocks)))
                    owner = len(boxes) - 1
                elif role is _LINK:
                    try:
                        layout.hrefs.append(node.attrs["href"] or "")
                        layout.href_blocks.append(len(blocks))
                        open_links += 1
                    except KeyError:
                        role = None
                open_elements.append((node, role))
                node = child
                continue
        node = node.next
        while node is None and open_elements:
            node, role = open_elements.pop()
            if role is _BOX:
                if pieces:
                    end_block()
                box = boxes[owner]
                owner, box.end = box.parent, len(blocks)
                if box.start == box.end:
                    boxes.pop()
            elif role is _LINK:
                open_links -= 1
            elif role is _BUTTON and pieces:
                pieces.append(" ")
            node = node.next if open_elements else None
    layout.is_cut = room <= 0
    return layout


def is_in_sentence(button: LexborNode) -> bool:
    """Whether the text runs on through it, as through a term that opens its definition."""
    parent = button.parent
    if button.prev is None and parent is not None and parent.tag not in BOXES:
        button = parent  # a tooltip's wrapper
    before, after = [
        ((node and node.text_content) or "").strip() for node in (button.prev, button.next)
    ]
    if not before[-1:].isalnum() and not before.endswith((",", "(", "“", "'", "’")):
        return after[:1].islower()
    return after[:1].isalnum() or after.startswith((*".,;:!?)”。、，",))


def running_sum(values: NDArray[Any]) -> NDArray[Any]:
    """With a 0 first, so that `sums[end] - sums[start]` is the sum of `values[start:end]`."""
    sums = np.zeros(len(values) + 1, np.intp if values.dtype == bool else values.dtype)
    values.cumsum(out=sums[1:])
    return sums


def headings_of(layout: Layout) -> list[str]:
    """A heading that was never closed may hold the rest of the page: its first block counts."""
    starts = (box.start for box in layout.heading_boxes)
    return [layout.blocks[start] for start in dict.fromkeys(starts)]


def tidy(text: str) -> str:
    """One space between words. Most text has that already, and other spaces are not printable."""
    text = text.strip()
    if "  " not in text and text.isprintable():
        return text
    if not text.isascii():
        for character in _INVISIBLE:
            text = text.replace(character, "")
    return " ".join(text.split())
