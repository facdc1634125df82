"""Plain text from an element, or from a declared value that may hold markup."""

import html
import re

from selectolax.lexbor import LexborNode

from genrecrawl.page.layout import HEADINGS, tidy
from genrecrawl.page.tree import build_tree

LONGEST_VALUE = 50_000  # characters
_MOST_NODES = 3000

_BREAKING = HEADINGS | {"p", "div", "br", "li", "ul", "ol", "tr", "dt", "dd", "pre", "blockquote"}
_BREAKING |= {"section", "article", "header", "footer", "figure", "hr", "summary", "address"}
_SPACED = frozenset({"td", "th", "img", "label"})
_UNSEEN = frozenset({"script", "style", "template", "svg", "noscript", "iframe", "select"})
_RAISED = {
    "sup": str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"),
    "sub": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
}
# "List<String>" and "a < b" are no markup.
_MARKUP = re.compile(r"</[a-z]\w*>|<(?:br|p|li|hr)\s?/?>|<[a-z]\w*\s+[\w-]+=|<!--", re.IGNORECASE)
# Without its semicolon, "&copy=1" in a URL would become a sign.
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_UNWRITABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+")


def lines_of(value: str | LexborNode) -> list[str]:
    """A line for each paragraph or list item."""
    if isinstance(value, str):
        text = _UNWRITABLE.sub("", value[:LONGEST_VALUE])
        for _ in range(2):  # templates often escape twice
            if not _MARKUP.search(text):
                text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        if _MARKUP.search(text) and (body := build_tree(text.encode()).body):
            text = _text_of_element(body)
    else:
        text = _text_of_element(value)
    return [line for line in map(tidy, text.splitlines()) if line]


def text_of(value: str | LexborNode) -> str:
    return " ".join(lines_of(value))


def words_of(text: str) -> list[str]:
    """In lower case, for comparing. Each character of Chinese and Japanese counts as one."""
    return _WORD.findall(text.casefold())


def names_of(node: LexborNode) -> str:
    """The class and id, in lower case."""
    attributes = node.attributes
    return f"{attributes.get('class') or ''} {attributes.get('id') or ''}".lower()


def role(node: LexborNode) -> str:
    """The tag and the first class, without the numbers that differ from page to page."""
    first = (node.attrs.get("class") or "").strip().partition(" ")[0]
    return f"{node.tag}.{first.rstrip('0123456789')}"


def _text_of_element(element: LexborNode) -> str:
    pieces: list[str] = []
    pending: list[LexborNode | str] = [element]
    room = LONGEST_VALUE
    for _ in range(_MOST_NODES):
        if not pending or room <= 0:
            break
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
            continue
        if node is not element and (following := node.next) is not None:
            pending.append(following)
        if (text := node.text_content) is not None:
            pieces.append(text[:room].replace("\n", " "))
            room -= len(text)
        elif (tag := node.tag) in _RAISED and (raised := node.text(deep=False)).isdecimal():
            pieces.append(raised.translate(_RAISED[tag]))
        elif tag not in _UNSEEN:
            if gap := "\n" if tag in _BREAKING else " " if tag in _SPACED else "":
                pieces.append(gap)
                pending.append(gap)
            if (child := node.first_child) is not None:
                pending.append(child)
    return "".join(pieces)
