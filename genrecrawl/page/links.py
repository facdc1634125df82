"""The links of a page that a browser would follow without scripts."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from genrecrawl.limits import MAX_ANCHOR_LENGTH, MAX_LINKS, MAX_TEXT_LENGTH
from genrecrawl.page.layout import Layout
from genrecrawl.page.record import Link
from genrecrawl.text.urls import normalise, origin_of, route_of, with_route

_TARGET_ATTRIBUTE = {
    "a": "href",
    "area": "href",
    "iframe": "src",
    "embed": "src",  # frames too: see build_tree
    "object": "data",
}
_LINKS = ", ".join(_TARGET_ATTRIBUTE)
# The menus, header, sidebars and footer that a site's pages share.
_FRAME = (
    "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], "
    "#header, #footer, #sidebar, #menu, .footer, .site-footer, .sidebar"
)
_MOST_PARTS, _DEEPEST = 200, 30
_TEASER_BLOCKS = 4  # a date and a byline may come first
_SHORTEST_TEASER, _LONGEST_TEASER = 40, 300  # characters
_NO_PAGE = frozenset(
    """
    avif bmp eps gif heic ico jpeg jpg pbm pgm png ppm psd svg tif tiff webp xbm xpm
    aac aif aiff au avi flac flv m4a m4v mid midi mkv mov mp3 mp4 mpeg mpg ogg ogv swf wav webm wmv
    7z apk bz2 deb dmg exe gz hqx iso jar msi rar rpm tar tgz whl xz z zip zst
    css eot js otf ttf woff woff2 doc docx dvi epub odp ods odt ppt pptx ps rtf xls xlsx
    """.split()  # noqa: SIM905
)
_IS_PLAIN_PATH = re.compile(r"/?[\w~.-][\w~./-]*", re.ASCII).fullmatch
_LONGEST_CACHED = 300
_BLANKS = "".join(map(chr, range(33)))


def link_target(href: str, base: str | None, encoding: str = "utf-8") -> str | None:
    """A link's normalised URL, unless it is bad or names a file that we could not read."""
    url = normalise(href, base, encoding)
    if url is None or url.partition("?")[0].rpartition(".")[2].lower() in _NO_PAGE:
        return None
    return url


@lru_cache(maxsize=10_000)  # a site's menus repeat on every page
def _cached_target(href: str, folder: str, encoding: str) -> str | None:
    if _IS_PLAIN_PATH(href):
        while href.startswith("../") and folder.count("/") > 3:
            href, folder = href[3:], folder[: folder.rindex("/", 0, -1) + 1]
        return link_target(folder + href, None)
    return link_target(href, folder, encoding)


def find_links(tree: LexborHTMLParser, teasers: Mapping[str, str]) -> list[Link]:
    """Each followable address once, as it is written, with the first anchor text that it has."""
    links: dict[str, Link] = {}
    text_left = MAX_TEXT_LENGTH  # nested anchors would each read the whole page
    frame = _frame_links(tree)
    for node in tree.css(_LINKS):
        attributes, tag = node.attributes, node.tag or ""
        name = _TARGET_ATTRIBUTE[tag]
        if name not in attributes and (name := "xlink:href") not in attributes:
            continue
        href = (attributes[name] or "").lstrip(_BLANKS).partition("#")[0]
        in_frame = node.mem_id in frame
        if (known := links.get(href)) and known.anchor:
            if known.in_frame and not in_frame:
                links[href] = Link(href, known.anchor, known.title, False, known.teaser)
            continue
        if (rel := attributes.get("rel")) and "nofollow" in rel.lower():
            continue
        anchor = attributes.get("alt") or ""
        if tag == "a" and text_left > 0:
            anchor = node.text()
            text_left -= len(anchor)
            if not anchor or anchor.isspace():
                anchor = _picture_text(node) or attributes.get("aria-label") or ""
        title = _tidy(title) if (title := attributes.get("title")) else ""
        links[href] = Link(href, _tidy(anchor), title, in_frame, teasers.get(href, ""))
        if len(links) >= 2 * MAX_LINKS:  # some will prove bad or equal
            break
    return list(links.values())


def resolve_links(found: list[Link], url: str, base: str, encoding: str) -> list[Link]:
    """Each normalised URL once, in order, but for the page's own `url`."""
    folder = base.partition("?")[0].rpartition("/")[0] + "/"
    origin = origin_of(base)
    links: dict[str, Link] = {}
    for href, anchor, title, in_frame, teaser in found:
        if not href:
            target = url if base == url else link_target("", base)
        elif href[0] == "?" or len(href) > _LONGEST_CACHED or href.endswith(":") or ":?" in href:
            target = link_target(href, base, encoding)
        else:
            from_root = href.startswith(("/", "http://", "https://"))
            target = _cached_target(href, origin if from_root else folder, encoding)
        if target is None or target == url or (target in links and links[target].anchor):
            continue
        links[target] = Link(target, anchor, title, in_frame, teaser)
        if len(links) >= MAX_LINKS:
            break
    return list(links.values())


def find_routes(tree: LexborHTMLParser, url: str, base: str, encoding: str) -> list[Link]:
    """Each `#/` route once, but for the page's own `url`."""
    routes: dict[str, Link] = {}
    nodes = tree.css('a[href*="#/"], a[href*="#!/"]')[:MAX_LINKS]
    frame = _frame_links(tree) if nodes else ()
    for node in nodes:
        href = node.attrs.sget("href")
        if not route_of(href) or "nofollow" in node.attrs.sget("rel").lower():
            continue
        target = with_route(link_target(href, base, encoding), href)
        if target and target != url and not (target in routes and routes[target].anchor):
            anchor = _tidy(node.text()) or _tidy(_picture_text(node) or "")
            routes[target] = Link(target, anchor, in_frame=node.mem_id in frame)
    return list(routes.values())


def _frame_links(tree: LexborHTMLParser) -> set[int]:
    """The `mem_id` of each anchor in the frame. An article's own header or menu is content."""
    parts: dict[int, LexborNode] = {}  # the outermost
    for part in tree.css(_FRAME)[:_MOST_PARTS]:
        ancestor = part.parent
        for _ in range(_DEEPEST):
            if ancestor is None or ancestor.tag in ("main", "article") or ancestor.mem_id in parts:
                break
            ancestor = ancestor.parent
        if ancestor is None and part.tag not in ("html", "body"):
            parts[part.mem_id] = part
    return {anchor.mem_id for part in parts.values() for anchor in part.css("a")}


def teasers(layout: Layout) -> dict[str, str]:
    """For each link in a subheading, the first paragraph before the next heading."""
    headings = {box.start for box in layout.heading_boxes if box.tag != "h1"}
    found = {}
    for href, start in zip(layout.hrefs, layout.href_blocks, strict=True):
        if start in headings:
            for block in range(start + 1, min(start + _TEASER_BLOCKS + 1, len(layout.blocks))):
                if block in headings:
                    break
                if len(text := layout.blocks[block]) - layout.linked[block] >= _SHORTEST_TEASER:
                    found[href.lstrip(_BLANKS).partition("#")[0]] = text[:_LONGEST_TEASER]
                    break
    return found


def _picture_text(anchor: LexborNode) -> str | None:
    nearest = islice(anchor.traverse(), 20)
    return next((node.attributes.get("alt") for node in nearest if node.tag == "img"), None)


def _tidy(text: str) -> str:
    return " ".join(text[: 10 * MAX_ANCHOR_LENGTH].split())[:MAX_ANCHOR_LENGTH]
