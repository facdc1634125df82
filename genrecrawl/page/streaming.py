"""React sends a slow part of a page last, hidden, with a script that puts it in its place."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_SEGMENT = re.compile(r"(.*)S:([0-9a-f]+)")
_MOST_SEGMENTS = 1000


def place_streamed(tree: LexborHTMLParser) -> None:
    """Segment `S:1` replaces the placeholder after `B:1`, or else fills the hole `P:1`."""
    places = {node.id: node for node in tree.tags("template")}
    if not any(":" in name for name in places if name):
        return
    for segment in tree.css('[id*="S:"]')[:_MOST_SEGMENTS]:
        if (name := _SEGMENT.fullmatch(segment.id or "")) is None:
            continue
        boundary = places.pop(f"{name[1]}B:{name[2]}", None)
        place = boundary or places.pop(f"{name[1]}P:{name[2]}", None)
        if place is None or _holds(segment, place):
            continue
        for node in _placeholder(boundary) if boundary else ():
            node.decompose(recursive=False)
        for node in list(segment.iter(include_text=True)):
            place.insert_before(node, move=True)


def _holds(segment: LexborNode, place: LexborNode) -> bool:
    node: LexborNode | None = place
    while node is not None and node.mem_id != segment.mem_id:
        node = node.parent
    return node is not None


def _placeholder(boundary: LexborNode) -> list[LexborNode]:
    """Up to the comment that closes it. Others may open and close in between."""
    nodes: list[LexborNode] = []
    depth, node = 1, boundary.next
    while node is not None:
        comment = node.comment_content or ""
        depth += comment.startswith("$") - (comment == "/$")
        if not depth:
            return nodes
        nodes.append(node)
        node = node.next
    return []
