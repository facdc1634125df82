"""Lists of a site's pages: sitemaps as sitemaps.org defines them, feeds, and llms.txt."""

import re
import zlib
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import chain, islice
from typing import Any, NamedTuple

from lxml import etree

from genrecrawl.limits import MAX_ANCHOR_LENGTH, MAX_SITEMAP_BYTES, MAX_SITEMAP_URLS
from genrecrawl.page.charsets import to_utf8
from genrecrawl.page.links import link_target
from genrecrawl.page.record import Entry
from genrecrawl.text.urls import normalise

_MAX_TAGS = 20 * MAX_SITEMAP_URLS  # tags, and entities
_ROOT = re.compile(rb"<(?:\w{1,20}:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s>]")
_PROLOG = re.compile(rb"<[?!][^>]*>")
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\w{1,8});)")
_CDATA = re.compile(rb"<!\[CDATA\[([^<>]*)\]\]>")
# A line of a sitemap in plain text, or a Markdown link, as in an llms.txt.
_LISTED = re.compile(
    rb"^[ \t]*+(https?://\S++)[ \t\r]*+$|\[([^\[\]\n]{0,500}+)\]\(<?([^\s()<>]{1,2100}+)", re.M
)


class Sitemap(NamedTuple):
    """Entries by their normalised URL. What is no sitemap has none."""

    pages: dict[str, Entry]
    sitemaps: dict[str, Entry]


def is_sitemap(body: bytes) -> bool:
    """Whether it starts as an XML sitemap or a feed does."""
    start = _unpacked(body, 4096).replace(b"\0", b"")
    start = _PROLOG.sub(b"", start).lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return _ROOT.match(start) is not None


def read_sitemap(body: bytes, url: str) -> Sitemap:
    content, _ = to_utf8(_unpacked(body))
    root = _ROOT.search(content)
    if root is None:
        listed = (each.groups(b"") for each in islice(_LISTED.finditer(content), MAX_SITEMAP_URLS))
        links = ((link_target((line or href).decode(), url), text) for line, text, href in listed)
        return Sitemap({link: Entry(text.decode()) for link, text in links if link}, {})
    # Starting at the root leaves any DOCTYPE behind, and with it all entities.
    markup = content[root.start() :]
    for costly in (b"<", b"&"):
        if markup.count(costly) > _MAX_TAGS:
            markup = markup[: -len(markup.split(costly, _MAX_TAGS)[-1]) - 1]
    markup = _BARE_AMPERSAND.sub(b"&amp;", _CDATA.sub(rb"\1", markup))
    found = Sitemap({}, {})
    try:
        tree = etree.fromstring(markup, etree.XMLParser(recover=True, resolve_entities=False))
    except etree.XMLSyntaxError:
        return found
    elements = () if tree is None else tree.iter("{*}url", "{*}sitemap", "{*}item", "{*}entry")
    for element in islice(elements, MAX_SITEMAP_URLS):
        href, entry = _entry(element)
        is_index = _name(element) == "sitemap"
        if href and (target := (normalise if is_index else link_target)(href, url)):
            (found.sitemaps if is_index else found.pages).setdefault(target, entry)
    return found


def _entry(element: Any) -> tuple[str, Entry]:
    texts: dict[str, str] = {}
    for child in chain(element.iterchildren("{*}*"), element.iterfind("{*}news/{*}*")):
        name, text = _name(child), (child.get("href") or child.text or "").strip()
        if name == "guid":  # RSS: an item's address, unless it says otherwise
            is_address = child.get("isPermaLink", "true").lower() == "true"
            text = text if is_address and text.startswith(("http://", "https://")) else ""
        if text and child.get("rel", "alternate") == "alternate":
            # In a sitemap these name translations, but in Atom an entry may have no other link.
            texts.setdefault("in a language" if child.get("hreflang") else name, text)

    def first(*names: str) -> str:
        return next(filter(None, map(texts.get, names)), "")

    published = _time(first("pubDate", "published", "publication_date", "date"))
    title = " ".join(first("title")[:MAX_ANCHOR_LENGTH].split())
    href = first("loc", "link", "in a language", "guid")
    return href, Entry(title, published, _time(first("lastmod", "updated")))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def _time(text: str) -> float | None:
    """A W3C or an RFC 822 date. A bare day counts at its end, as the page may change until then."""
    if not text:
        return None
    for parse in datetime.fromisoformat, parsedate_to_datetime:
        with suppress(ValueError, OverflowError):
            moment = parse(f"{text}T23:59:59" if len(text) == 10 else text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def _unpacked(body: bytes, limit: int = MAX_SITEMAP_BYTES) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body[:limit]
    try:
        return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(body, limit)
    except zlib.error:
        return b""
