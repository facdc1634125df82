"""From a response to a `Page`: the one reading that a crawl, an export, `sift` and Python share.

Every page gets a cheap first look. Only one that may be wanted is then read in full. The others
are kept as a glance, which has what a crawl needs to go on.
"""

import logging
from collections.abc import Callable

from genrecrawl.fields.reading import read_fields
from genrecrawl.page.document import Document
from genrecrawl.page.fingerprints import facts_of, fingerprint
from genrecrawl.page.kinds.pages import kind_probabilities, rough_kind_probabilities
from genrecrawl.page.markdown import plain
from genrecrawl.page.record import Page
from genrecrawl.page.responses import open_response
from genrecrawl.page.rights import page_license, page_reserves
from genrecrawl.page.twins import twin_mark
from genrecrawl.page.visit import Drop, Outcome, Response

logger = logging.getLogger(__name__)
_FAILED = Drop(Outcome.UNREADABLE, "an error in genrecrawl")

# Told the first look at a page, it says whether that page is worth reading in full.
NeedsReading = Callable[[Page], bool]


def read(
    response: Response,
    needs_reading: NeedsReading | None = None,
    *,
    is_leaf: bool = False,
    alone: bool = False,
) -> Page | Drop:
    """The links of a leaf are not followed. A page that is read `alone` goes into no run."""
    try:
        document = open_response(response)
        if isinstance(document, Drop):
            return document
        document.truncated |= response.truncated
        # The published methods score all of the text, and have no use for a guess at the kind.
        page = first_look(document, kinds=needs_reading not in (None, glance_is_enough))
    except Exception:
        logger.exception("Could not read %s", response.url)
        return _FAILED
    if needs_reading is None or needs_reading(page):
        page = read_document(document, links=not alone)
        return page if page.blocks or page.fingerprint else _FAILED
    try:
        if alone:
            return page
        if is_leaf and needs_reading is not glance_is_enough:  # nothing needs its layout
            document = Document.without_markup(page.replace(blocks=[page.main_text]), {})
        else:
            page = _with_blocks(page, document, links=True)
        return page.replace(fingerprint=_fingerprint(document, page.main_text))
    except Exception:
        logger.exception("Could not read %s", response.url)
        return _FAILED


def glance_is_enough(page: Page) -> bool:
    return False


def read_document(document: Document, *, links: bool = True) -> Page:
    """Whatever it is, even an error page or a bot check. If that fails, what was read so far."""
    page = Page(document.url, media_type=document.media_type)
    try:
        page = first_look(document, kinds=False).replace(
            glanced=False, reserves=page_reserves(document)
        )
        page = _with_blocks(page, document, links)
        page = page.replace(main_text=document.main_text, markdown=document.markdown)
        page = page.replace(kinds=kind_probabilities(document), declared=document.declared)
        fields = read_fields(document, page.kind, page.language)._asdict()
        return page.replace(
            fields=fields,
            license=page_license(document),
            fingerprint=_fingerprint(document, page.main_text, facts_of(fields)),
        )
    except Exception:
        logger.exception("Could read only a part of %s", document.url)
        return page.replace(
            truncated=True, markdown=page.markdown or plain([page.main_text]).markdown
        )


def first_look(document: Document, *, kinds: bool = True) -> Page:
    """It needs no walk over the tree, so it has no blocks, headings or links."""
    return Page(
        document.url,
        title=document.title,
        main_text=document.rough_text,
        media_type=document.media_type,
        noindex=document.noindex,
        truncated=document.truncated,
        language=document.language,
        kinds=rough_kind_probabilities(document) if kinds else {},
        glanced=True,
    )


def _with_blocks(page: Page, document: Document, links: bool) -> Page:
    return page.replace(
        blocks=document.blocks,
        headings=document.headings,
        needs_scripts=document.needs_scripts,
        truncated=document.truncated or document.layout.is_cut,
        links=document.links if links else (),
        routes=document.routes if links else (),
        translations=document.translations if links else {},
        feeds=document.feeds if links else (),
    )


def _fingerprint(document: Document, main_text: str, facts: str = "") -> bytes:
    return fingerprint(document, facts) + twin_mark(document, main_text, facts)
