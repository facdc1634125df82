"""From a response's bytes to a Page."""

import re
from collections.abc import Mapping

from lxml import etree

from genrecrawl.core.limits import Unreadable
from genrecrawl.core.page import Link, Page
from genrecrawl.core.urls import normalise

__all__ = ["Unreadable", "is_readable_type", "parse_page"]


def is_readable_type(content_type: str) -> bool:
    return not content_type or content_type.lower().startswith(("text/html", "text/plain"))


def parse_page(
    url: str, body: bytes, headers: Mapping[str, str], *, address: str | None = None
) -> Page:
    try:
        text = body.decode()
    except UnicodeDecodeError:
        text = body.decode("cp1252", "replace")
    root = etree.fromstring(text.encode(), etree.HTMLParser(encoding="utf-8"))
    if root is None:
        raise Unreadable("empty body")
    title = " ".join((root.findtext(".//title") or "").split())
    etree.strip_elements(root, "script", "style", "title", with_tail=False)
    links: dict[str, Link] = {}
    for a in root.iter("a"):
        if target := normalise(a.get("href", ""), address or url):
            links.setdefault(target, Link(target, " ".join("".join(a.itertext()).split())))
    for element in root.iter("p", "div", "li", "td", "br", "h1", "h2", "h3", "tr", "dt", "dd"):
        element.tail = "\u2029" + re.sub("[\x00-\x1f\ufffe\uffff]", " ", element.tail or "")
    blocks = [" ".join(b.split()) for b in "".join(root.itertext()).split("\u2029")]
    headings = [" ".join("".join(h.itertext()).split()) for h in root.iter("h1", "h2", "h3")]
    return Page(url, title, [b for b in blocks if b], headings, list(links.values()))
