"""From a response to a `Page`: the one reading that a crawl, an export, `sift` and Python share.

Every page gets a cheap first look. Only one that may be wanted is then read in full. The others
are kept as a glance, which has what a crawl needs to go on.
"""

import logging
from typing import Protocol

from genrecrawl.fields.reading import read_fields
from genrecrawl.page.document import Document
from genrecrawl.page.fingerprints import exact_fingerprint, facts_of, fingerprint
from genrecrawl.page.kinds.pages import kind_probabilities, rough_kind_probabilities
from genrecrawl.page.markdown import plain
from genrecrawl.page.record import Page
from genrecrawl.page.responses import open_response
from genrecrawl.page.rights import page_license, page_reserves
from genrecrawl.page.twins import NO_MARK, twin_mark
from genrecrawl.page.visit import Drop, Outcome, Response

logger = logging.getLogger(__name__)
_FAILED = Drop(Outcome.UNREADABLE, "an error in genrecrawl")


class NeedsReading(Protocol):
    """A scorer's first look: which pages it needs in full, and what it needs of the others."""

    needs_kinds: bool
    needs_blocks: bool

    def rejects(self, glance: Page) -> str | None:
        """Why the page is not worth a full reading, if it is not."""


class TextIsEnough:
    """The published methods score all of a page's text, and nothing else."""

    needs_kinds, needs_blocks = False, True

    def rejects(self, glance: Page) -> str:
        return "its text is enough"


def read(
    response: Response, look: NeedsReading | None = None, *, is_leaf: bool = False
) -> Page | Drop:
    """Without a first `look`, in full. The links of a leaf are not followed."""
    try:
        skim = is_leaf and look is not None and not look.needs_blocks
        document = open_response(response, skim=skim)
        if isinstance(document, Drop):
            return document
        if look and look.rejects(glance := glance_at(document, kinds=look.needs_kinds)):
            glance = _kept(glance, document, blocks=look.needs_blocks)
            return glance if skim else _with_links(glance, document)
    except Exception:
        logger.exception("Could not read %s", response.url)
        return _FAILED
    page = read_document(document)
    return page if page.blocks or page.fingerprint else _FAILED


def glance_at(document: Document, *, kinds: bool = False) -> Page:
    """What a first look sees. Only the `kinds` need its metadata."""
    return Page(
        document.url,
        title=document.rough_title,
        main_text=document.rough_text,
        media_type=document.media_type,
        language=document.language,
        kinds=rough_kind_probabilities(document) if kinds else {},
        glanced=True,
    )


def read_document(document: Document, *, statements: bool = True) -> Page:
    """Whatever it is, even an error page or a bot check. If that fails, what was read so far.

    Only columns and conditions need the `statements`.
    """
    page = Page(document.url, media_type=document.media_type)
    try:
        page = page.replace(
            title=document.title,
            noindex=document.noindex,
            language=document.language,
            reserves=page_reserves(document),
        )
        page = _with_links(with_blocks(page, document), document)
        page = page.replace(main_text=document.main_text, markdown=document.markdown)
        page = page.replace(kinds=kind_probabilities(document), declared=document.declared)
        fields = read_fields(document, page.kind, page.language, statements=statements)._asdict()
        return page.replace(
            fields=fields,
            needs_scripts=document.needs_scripts,
            license=page_license(document),
            fingerprint=_fingerprint(document, page.main_text, facts_of(fields)),
        )
    except Exception:
        logger.exception("Could read only a part of %s", document.url)
        return page.replace(
            truncated=True, markdown=page.markdown or plain([page.main_text]).markdown
        )


def with_blocks(page: Page, document: Document) -> Page:
    is_cut = page.truncated or document.truncated or document.layout.is_cut
    return page.replace(blocks=document.blocks, headings=document.headings, truncated=is_cut)


def _kept(glance: Page, document: Document, *, blocks: bool) -> Page:
    """Without its blocks, only a page's exact copies can be found."""
    head = document.head
    if blocks:
        glance, mark = with_blocks(glance, document), _fingerprint(document, glance.main_text)
    else:
        mark = exact_fingerprint(head.title, glance.main_text or document.url) + NO_MARK
    return glance.replace(
        title=head.title,
        noindex=head.noindex and document.noindex,
        truncated=glance.truncated or document.truncated,
        fingerprint=mark,
    )


def _with_links(page: Page, document: Document) -> Page:
    return page.replace(
        links=document.links,
        routes=document.routes,
        translations=document.translations,
        feeds=document.feeds,
    )


def _fingerprint(document: Document, main_text: str, facts: str = "") -> bytes:
    return fingerprint(document, facts) + twin_mark(document, main_text, facts)
