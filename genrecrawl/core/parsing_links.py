"""The links of a page that a browser would follow without scripts."""

import re
from functools import lru_cache

from lxml import etree

from genrecrawl.core.limits import MAX_ANCHOR_LENGTH, MAX_LINKS, MAX_TEXT_LENGTH
from genrecrawl.core.page import Link
from genrecrawl.core.parsing_tree import Element
from genrecrawl.core.urls import normalise

_TARGET_ATTRIBUTE = {
    "a": "href",
    "area": "href",
    "frame": "src",
    "iframe": "src",
    "embed": "src",
    "object": "data",
}
_NO_PAGE = re.compile(
    r"avif|bmp|eps|gif|heic|ico|jpe?g|png|p[bgp]m|psd|svg|tiff?|webp|x[bp]m"
    r"|aac|aiff?|avi|flac|flv|m4[av]|midi?|mkv|mov|mp[34g]|mpeg|og[gv]|swf|wav|webm|wm[av]"
    r"|7z|apk|bz2|deb|dmg|exe|gz|hqx|iso|jar|msi|rar|rpm|tar|tgz|whl|xz|z|zip|zst"
    r"|css|js|eot|[ot]tf|woff2?|docx?|dvi|epub|od[pst]|pptx?|ps|rtf|xlsx?"
)
_LONGEST_CACHED = 300
_BLANKS = "".join(map(chr, range(33)))


def link_target(href: str, base: str | None, encoding: str = "utf-8") -> str | None:
    """A link's normalised URL, unless it is bad or names a file that we could not read."""
    url = normalise(href, base, encoding)
    if url is None:
        return None
    _, dot, extension = url.partition("?")[0].rpartition(".")
    return None if dot and _NO_PAGE.fullmatch(extension.lower()) else url


# A site's menus repeat on every page, so most links have been resolved before.
_cached_target = lru_cache(maxsize=30_000)(link_target)


def read_links(root: Element, url: str, base: str, encoding: str) -> list[Link]:
    """Each followable URL once, in order, with the first anchor text that it has."""
    folder = base.partition("?")[0].rpartition("/")[0] + "/"
    origin = "/".join(base.split("/", 3)[:3])
    itself = link_target("", base)
    links: dict[str, Link] = {}
    text_left = MAX_TEXT_LENGTH  # nested anchors would each read the whole page
    for element in root.iter(*_TARGET_ATTRIBUTE):
        href = element.get(_TARGET_ATTRIBUTE[element.tag])
        if href is None and (href := element.get("xlink:href")) is None:
            continue
        href = href.lstrip(_BLANKS).partition("#")[0]
        if not href:
            target = itself
        elif href[0] == "?" or len(href) > _LONGEST_CACHED or href.endswith(":") or ":?" in href:
            target = link_target(href, base, encoding)
        else:
            from_root = href.startswith(("/", "http://", "https://"))
            target = _cached_target(href, origin if from_root else folder, encoding)
        if target is None or target == url or (target in links and links[target].anchor):
            continue
        if (rel := element.get("rel")) and "nofollow" in rel.lower():
            continue
        anchor = _anchor(element) if text_left > 0 else ""
        text_left -= len(anchor)
        links[target] = Link(target, _tidy(anchor), _tidy(element.get("title")))
        if len(links) >= MAX_LINKS:
            break
    return list(links.values())


def _anchor(element: Element) -> str:
    if element.tag != "a":
        return element.get("alt") or ""
    if len(element) == 0:
        return element.text or element.get("aria-label") or ""
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    if text and not text.isspace():
        return text
    image = element.find(".//img")
    return (None if image is None else image.get("alt")) or element.get("aria-label") or text


def _tidy(text: str | None) -> str:
    return " ".join(text[: 10 * MAX_ANCHOR_LENGTH].split())[:MAX_ANCHOR_LENGTH] if text else ""
