"""A page's frame: the menus, header, sidebars and footer that a site's pages share."""

from selectolax.lexbor import LexborNode

from genrecrawl.limits import MAX_TITLE_LENGTH
from genrecrawl.page.layout import tidy

_FRAME = (
    "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], "
    "#header, #footer, #sidebar, #menu, .footer, .site-footer, .sidebar"
)
_NOT_TEXT = "script, style, select, iframe"
_CONTENT = frozenset({"main", "article"})
_MOST_PARTS, _DEEPEST = 200, 30
_SHORTEST_CONTENT = 200  # characters
_LONGEST_ROUGH_TEXT = 30_000  # before its white space is tidied


def frame_parts(body: LexborNode) -> list[LexborNode]:
    """The outermost parts. An article's own header or menu is content."""
    parts: dict[int, LexborNode] = {}
    for part in body.css(_FRAME)[:_MOST_PARTS]:
        ancestor = part.parent
        for _ in range(_DEEPEST):
            if ancestor is None or ancestor.tag in _CONTENT or ancestor.mem_id in parts:
                break
            ancestor = ancestor.parent
        if ancestor is None and part.tag != "body":
            parts[part.mem_id] = part
    return list(parts.values())


def rough_text(body: LexborNode) -> str:
    """The start of the content, in one line. The parser does all the work, so it costs no walk."""
    main = body.css_first("main")
    text = _text_without(main, f"{_NOT_TEXT}, {_FRAME}") if main else ""
    if main is None or len(text) < _SHORTEST_CONTENT:
        # A menu that was never closed holds the whole page.
        text = _text_without(body, f"{_NOT_TEXT}, {_FRAME}") or _text_without(body, _NOT_TEXT)
    if heading := (main or body).css_first("h1"):  # what comes before it is mostly menus
        headline = _line(heading)[:MAX_TITLE_LENGTH]
        start = text.find(headline)
        if start < len(text) / 2:
            text = text[start:] if start >= 0 else f"{headline} {text}"
    return text


def _text_without(root: LexborNode, selector: str) -> str:
    copy = root.clone()
    for node in copy.css(selector):
        if node.tag != "body":
            node.decompose(recursive=False)
    return _line(copy)


def _line(node: LexborNode) -> str:
    return tidy(node.text(separator=" ", skip_empty=True)[:_LONGEST_ROUGH_TEXT])
