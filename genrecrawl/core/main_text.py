"""A page's text without its menus, for export. Too slow for the crawl itself."""

import copy

from parsel import Selector

from genrecrawl.core.limits import MAX_EXTRACTED_TAGS, MAX_MARKUP_BYTES, Unreadable
from genrecrawl.core.parsing import HTML, media_type_of, parse_page
from genrecrawl.core.parsing_charsets import to_utf8
from genrecrawl.core.parsing_tree import Element, build_tree, read_blocks
from genrecrawl.core.visit import Visit

_MENU_NAMES = (
    *("nav", "navbar", "navigation", "navheader", "navfooter", "menu", "sidebar"),
    *("breadcrumb", "breadcrumbs", "footer", "cookie-banner", "skip-link"),
)
_MENUS = ", ".join(
    [
        "nav, aside, footer, body > header, [role=navigation], [role=banner], [role=contentinfo]",
        *(f"#{name}, .{name}" for name in _MENU_NAMES),
    ]
)
_LEAST_SHARE = 0.5  # of the prose outside menus, for the extractor's result to stand
_MOST_LINKED = 0.7  # of a menu's text that is not marked up as one
_DEEPEST = 100  # trafilatura recurses


def main_text(visit: Visit) -> str:
    """Trafilatura's extract or, where that loses the content, all text outside menus."""
    content_type = visit.headers.get("content-type", "")
    try:
        if media_type_of(visit.body, content_type) != HTML:
            return parse_page(visit.url, visit.body, visit.headers).text
        root = build_tree(to_utf8(visit.body[:MAX_MARKUP_BYTES], content_type)[0])
    except Unreadable:
        return ""
    everything = _text(root)
    page = Selector(root=root, type="html")
    if page.xpath("count(//*) > $most", most=MAX_EXTRACTED_TAGS).get() == "1":
        return everything
    _empty([menu.root for menu in page.css(_MENUS) if not menu.css("main, article, h1")])
    outside_menus = _text(root)
    if page.xpath("/*" * _DEEPEST):
        return outside_menus or everything

    without_link_lists = copy.deepcopy(root)
    _empty(_link_lists(without_link_lists))
    prose = _text(without_link_lists)
    if len(prose) < 100 and len(outside_menus) > 5 * len(prose):
        return outside_menus  # an index, whose links are its content
    extract = _extract(root)
    if extract and _LEAST_SHARE * len(prose) <= len(extract) and _adds_no_menu(extract, prose):
        return extract
    return prose or outside_menus or everything


def _extract(root: Element) -> str:
    from lxml import etree, html
    from trafilatura import extract

    tree = html.document_fromstring(etree.tostring(root, method="html", encoding="unicode"))
    return extract(tree, fast=True, favor_recall=True, include_comments=False) or ""


def _adds_no_menu(extract: str, prose: str) -> bool:
    """On a short page, trafilatura gives up and returns all the text there is."""
    return len(prose) > 500 or "".join(extract.split()) in "".join(prose.split())


def _link_lists(root: Element) -> list[Element]:
    lists = []
    for element in root.iter("ul", "ol", "div", "p", "td", "center", "header"):
        anchors = element.findall(".//a[@href]")
        if len(anchors) >= 3 and element.find(".//h1") is None:
            linked = sum(_letters(anchor) for anchor in anchors)
            if linked >= _MOST_LINKED * _letters(element):
                lists.append(element)
    return lists


def _letters(element: Element) -> int:
    return sum(len(word) for text in element.itertext() for word in text.split() if word != "|")


def _empty(elements: list[Element]) -> None:
    for element in elements:
        if element.tag not in ("html", "body"):
            element.clear(keep_tail=True)


def _text(root: Element) -> str:
    return "\n".join(read_blocks(root)[0])
