"""What a page's own styles hide, and which of that a reader can open."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from selectolax.lexbor import LexborNode, SelectolaxError

from genrecrawl.page.layout import HEADINGS, Box, Layout

Attributes = Mapping[str, str | None]

QUESTION_MARKS = "?？؟"
_HIDES = re.compile(
    r"display\s*+:\s*+none|visibility\s*+:\s*+hidden|(?<![\w-])(?:left|top|text-indent)\s*+:\s*+-\d{4}",
    re.IGNORECASE,
)
_SHOWS = re.compile(r"display\s*+:\s*+(?!none)|visibility\s*+:\s*+visible", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_WITHOUT_STATE = re.compile(r"[\w\s.#>-]{1,200}")  # no :hover, :not() or [open]
_NAME = re.compile(r"[.#](?:[\w-]|\\.)+")
_MOST_SEARCHES = 100
_TABBED = ("pre", "table")


class Styles:
    """An element that one rule hides and another shows, on a click or a wide screen, is shown."""

    def __init__(self, sheets: Iterable[str] = ()) -> None:
        self._hiding: dict[str, list[str]] = defaultdict(list)  # selectors, by their last name
        self._shown: set[str] = set()  # ".class" and "#id"
        self._matches: dict[str, set[int]] = {}
        for selectors, declarations, is_conditional in _rules(sheets):
            hides = _HIDES.search(declarations)
            if (hides and not is_conditional) or (not hides and _SHOWS.search(declarations)):
                for selector in map(str.strip, selectors.split(",")):
                    names = _NAME.findall(selector.rpartition(" ")[2].rpartition(">")[2])
                    if not hides:
                        self._shown.update(name.replace("\\", "") for name in names)
                    elif names and _WITHOUT_STATE.fullmatch(selector):
                        self._hiding[names[-1]].append(selector)

    def hide(self, node: LexborNode, attributes: Attributes) -> bool:
        style = attributes.get("style")
        if "hidden" in attributes or (style and _HIDES.search(style)):
            return True
        if not self._hiding:
            return False
        names = ["." + name for name in (attributes.get("class") or "").split()]
        names.append(f"#{attributes.get('id')}")
        if self._hiding.keys().isdisjoint(names) or _SHOWS.search(style or ""):
            return False
        selectors = (one for name in names for one in self._hiding.get(name, ())[:_MOST_SEARCHES])
        return self._shown.isdisjoint(names) and any(
            selector in names or node.mem_id in self._matching(selector, node)
            for selector in selectors
        )

    def _matching(self, selector: str, node: LexborNode) -> set[int]:
        if selector not in self._matches and len(self._matches) < _MOST_SEARCHES:
            self._matches[selector] = set()
            with suppress(SelectolaxError):
                self._matches[selector] = {found.mem_id for found in node.parser.css(selector)}
        return self._matches.get(selector, set())


def _rules(sheets: Iterable[str]) -> Iterator[tuple[str, str, bool]]:
    """Those that may hide or show, and whether each stands inside @media or the like."""
    for sheet in sheets:
        depth = 0
        for rule in _COMMENT.sub("", sheet).split("}"):
            depth += rule.count("{")
            if "display" in rule or "visibility" in rule or "999" in rule:
                before, _, declarations = rule.rpartition("{")
                yield before.rpartition("{")[2].rpartition(";")[2], declarations, depth > 1
            depth = max(depth - 1, 0)


def can_be_opened(layout: Layout, box: Box) -> bool:
    """Whether a hidden box is the answer under a question, or one of several tabs."""
    before, after = _neighbour(box.node, "prev"), _neighbour(box.node, "next")
    for tag in _TABBED:
        twins = (node for node in (before, after) if node and node.tag == box.tag)
        if box.node.css_first(tag) and any(node.css_first(tag) for node in twins):
            return True
    if not box.start or before is None:
        return False
    if layout.blocks[box.start - 1][-1] in QUESTION_MARKS:
        return True
    attributes = before.attributes
    if before.tag in ("button", "dt", "label") or "onclick" in attributes:
        return True
    # All that a subheading heads.
    is_subheading = before.tag in HEADINGS and before.tag != "h1"
    return attributes.get("role") == "button" or (
        is_subheading and (after is None or after.tag == before.tag)
    )


def _neighbour(node: LexborNode, side: str) -> LexborNode | None:
    other: LexborNode | None = getattr(node, side)
    while other is not None and not other.is_element_node:
        other = getattr(other, side)
    return other
