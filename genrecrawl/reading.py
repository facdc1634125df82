"""From a response to a `Page`: the one reading that a crawl, an export, `sift` and Python share.

Every page gets a cheap first look. Only one that may be wanted is then read in full.
"""

from collections.abc import Callable

from genrecrawl.fields.reading import read_fields
from genrecrawl.page.document import Document
from genrecrawl.page.fingerprints import fingerprint
from genrecrawl.page.kinds.pages import kind_probabilities, rough_kind_probabilities
from genrecrawl.page.record import Page
from genrecrawl.page.responses import open_response
from genrecrawl.page.rights import page_license, page_reserves
from genrecrawl.page.sitemaps import feeds_of
from genrecrawl.page.twins import twin_mark
from genrecrawl.page.visit import Drop, Response

# Told a page at a glance, it says whether that page is worth reading in full.
NeedsReading = Callable[[Page], bool]


def read(
    response: Response, needs_reading: NeedsReading | None = None, *, links: bool = True
) -> Page | Drop:
    document = open_response(response)
    if isinstance(document, Drop):
        return document
    page = glance_at(document, links=links).replace(truncated=response.truncated)
    if needs_reading is None or needs_reading(page):
        return read_in_full(page, document)
    return page


def glance_is_enough(page: Page) -> bool:
    return False


def read_document(document: Document) -> Page:
    """Whatever it is, even an error page or a bot check."""
    return read_in_full(glance_at(document), document)


def glance_at(document: Document, *, links: bool = True) -> Page:
    return Page(
        url=document.url,
        title=document.title,
        blocks=document.blocks,
        headings=document.headings,
        links=document.links if links else (),
        media_type=document.media_type,
        noindex=document.noindex,
        needs_scripts=document.needs_scripts,
        language=document.language,
        routes=document.routes if links else (),
        translations=document.translations if links else {},
        feeds=feeds_of(document) if links else (),
        kinds=rough_kind_probabilities(document),
        fingerprint=fingerprint(document) + twin_mark(document),
        glanced=True,
        main_text=document.rough_text,
    )


def read_in_full(page: Page, document: Document) -> Page:
    page = page.replace(kinds=kind_probabilities(document))
    return page.replace(
        glanced=False,
        main_text=document.main_text,
        markdown=document.markdown,
        declared=document.declared,
        fields=read_fields(document, page.kind, page.language)._asdict(),
        license=page_license(document),
        reserves=page_reserves(document),
    )
