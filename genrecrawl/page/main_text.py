"""The blocks that scoring reads. A few rules do here what `selection` does well, but slowly."""

from bisect import bisect_left
from itertools import accumulate

from genrecrawl.page.layout import HEADINGS, Layout

_MENU_TAGS = frozenset({"nav", "aside", "footer", "select", "button", "dialog", "noscript"})
_MENU_NAMES = frozenset(
    {"nav", "navbar", "navigation", "navheader", "navfooter", "menu", "sidebar", "footer"}
    | {"breadcrumb", "breadcrumbs", "cookie-banner", "banner", "contentinfo", "comments"}
)
_MOST_LINKED = 0.7  # of a menu's text that is not marked up as one


def main_blocks(layout: Layout) -> list[int]:
    """The blocks outside menus and lists of links. An index keeps its links."""
    letters = [0, *accumulate(map(len, layout.blocks))]
    linked = [0, *accumulate(layout.linked)]
    content = [*layout.content_starts, len(layout.blocks)]  # the last, so that a search finds one
    everything = range(len(layout.blocks))
    outside_menus, prose = set(everything), set(everything)
    skip_to = 0
    for box in layout.boxes[1:]:
        start, end = box.start, box.end
        if start < skip_to or content[bisect_left(content, start)] < end:
            continue
        is_banner = box.tag == "header" and box.parent == 0
        if box.tag in _MENU_TAGS or is_banner or _is_named_as_menu(box.node.attributes):
            outside_menus.difference_update(range(start, end))
            skip_to = end
        elif linked[end] - linked[start] >= _MOST_LINKED * (letters[end] - letters[start]):
            prose.difference_update(range(start, end))
            skip_to = end
    prose &= outside_menus
    is_index = all(layout.boxes[layout.owners[block]].tag in HEADINGS for block in prose)
    return sorted(outside_menus or everything) if is_index else sorted(prose)


def _is_named_as_menu(attributes: dict[str, str | None]) -> bool:
    if not attributes:
        return False
    get = attributes.get
    return not _MENU_NAMES.isdisjoint(f"{get('id')} {get('class')} {get('role')}".lower().split())
