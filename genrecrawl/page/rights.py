"""The licence that a page declares, and what it reserves against mining and training."""

import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborNode

from genrecrawl.page.directives import header_links
from genrecrawl.page.document import Document
from genrecrawl.page.record import Page
from genrecrawl.page.site_rights import SiteRights, signals_in, tdm_value
from genrecrawl.text.urls import resolve

_NO_SITE = SiteRights()
_LICENSE_TAGS = ("dcterms.license", "dc.license", "dc.rights.license", "dc.rights")
_LICENSE_LINKS = ':is([rel~=license i], [itemprop=license], footer a[href*="creativecommons.org/"])'
_CREATIVE_COMMONS = re.compile(r"creativecommons\.org/(licenses|publicdomain)/\w")
# A licence inside these is that of a picture or the like, not of the page's text.
_MEDIA = re.compile(r"(Image|Video|Audio|Media)Object|Photograph")
_CREDIT = re.compile(r"\b(photo|foto|image|bild|picture|icon|font\b|map\b)", re.IGNORECASE)
_MOST_LINKS = 50
_LONGEST_URL = 500


def page_license(page: Document) -> str | None:
    """The URL of the licence, from the most deliberate of the page's declarations."""
    for href in _declared_licenses(page):
        if 0 < len(href) <= _LONGEST_URL and (url := resolve(href, page.base_url)):
            return url
    return None


def page_reserves(page: Document) -> dict[str, bool]:
    """What the page itself reserves (True) or releases (False), by name."""
    signals = signals_in(page.headers.get("content-signal", ""))
    found = {f"content-signal:{use}=no": True for use, allowed in signals.items() if not allowed}
    # In TDMRep a meta tag supersedes the header, which supersedes the site's file.
    header = page.headers.get("tdm-reservation", "").partition("\n")[0].partition(",")[0]
    for reserved in map(tdm_value, (header, page.meta.get("tdm-reservation"))):
        if reserved is not None:
            found["tdm-reservation"] = reserved
    return found | ({"noai": True} if "noai" in page.robots_rules else {})


def opt_outs(page: Page, site: SiteRights | None = None) -> list[str]:
    """The reservations that the page makes, and with `site` those that its site makes for it."""
    site, own = site or _NO_SITE, page.reserves
    found = ["noai"] if own.get("noai") else []
    if own.get("tdm-reservation", site.tdm_reservation(page.url)):
        found.append("tdm-reservation")
    elif "tdm-reservation" not in own and site.bars_tdmrep():
        found.append("tdmrep.json:barred")
    signals = site.content_signals(page.url)
    refused = {f"content-signal:{use}=no" for use, allowed in signals.items() if not allowed}
    refused.update(name for name in own if name.startswith("content-signal"))
    barred = [f"robots.txt:{crawler}" for crawler in site.barred_crawlers(page.url)]
    return [*found, *sorted(refused, reverse=True), *barred]


def _declared_licenses(page: Document) -> Iterator[str]:
    links = page.tree.css(_LICENSE_LINKS)[:_MOST_LINKS]
    yield from (_href(link) for link in links if link.tag == "link" and _covers_the_page(link))
    yield from header_links(page.headers.get("link", ""), "license")
    for item in page.json_ld:
        if "license" in item and not _MEDIA.search(str(item.get("@type"))):
            yield _url_in(item["license"])
    if not any(link.tag == "meta" for link in links):  # microdata, which may be a picture's
        yield _url_in(page.meta.get("license"))
    yield from (_url_in(page.meta.get(name)) for name in _LICENSE_TAGS)
    yield from (_href(link) for link in links if _covers_the_page(link))


def _href(link: LexborNode) -> str:
    return link.attrs.sget("href").strip() or _url_in(link.attrs.sget("content"))


def _covers_the_page(link: LexborNode) -> bool:
    if "license" not in (link.attrs.sget("rel") + link.attrs.sget("itemprop")).lower():
        sentence = link.parent.text()[:1000] if link.parent else ""
        if not _CREATIVE_COMMONS.search(_href(link)) or _CREDIT.search(sentence):
            return False
    node = link.parent
    while node is not None and node.is_element_node:
        is_caption = node.tag == "figure" or "caption" in f"{node.tag} {node.attrs.sget('class')}"
        if is_caption or _MEDIA.search(node.attrs.sget("itemtype")):
            return False
        node = node.parent
    return True


def _url_in(value: Any) -> str:
    """These places also take a licence's name, or "All rights reserved"."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("url") or value.get("@id")
    is_url = isinstance(value, str) and re.fullmatch(r"(https?:)?//\S+", value.strip())
    return value.strip() if is_url else ""
