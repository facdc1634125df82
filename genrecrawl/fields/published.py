"""When a page was published."""

import re
from collections.abc import Iterator

from genrecrawl.fields import labels
from genrecrawl.fields.dates import find_dates, has_year, iso_day, read_date
from genrecrawl.fields.sources import LONGEST_BYLINE, Sources, is_aside
from genrecrawl.fields.text import names_of, text_of

_META = (
    *("citation_publication_date", "citation_date", "article:published_time", "datepublished"),
    *("og:published_time", "og:article:published_time", "article:published", "parsely-pub-date"),
    *("dc.date.issued", "dcterms.issued", "sailthru.date"),
)
_OTHER_META = re.compile(r"pub\w*[-_.:]?(?:date|time|at)|(?:^|[.:_-])(?:date|created)$|datecreated")
_MARKED = (
    ":is(time,[itemprop~=datePublished],[class*=date i],[class*=publish i],[class*=posted i],"
    "[class*=byline i],[class*=meta i],[class*=time i],[class*=datum i],[id*=date i])"
)
_IN_URL = re.compile(r"(?<=[/_-])((?:19|20)\d\d)([/-]?)([01]\d)\2([0-3]\d)(?=[/_.-]|$)")
_DATELINE = re.compile(r".{0,40}\d{4}\)?(?= ?[-–—|:/] |\. )")  # "Oslo, 3 May 2024 – The ..."
_STAMP_NAMES, _CAPTION_NAMES = re.compile("date|byline|meta|publish"), re.compile("caption|credit")
_BLOCKS_TO_LEAD, _LONGEST_STAMP = 6, 30
_OTHER_DAY = re.compile(f"{labels.UPDATED.pattern}|{labels.DUE.pattern}", re.IGNORECASE)


def find_published(page: Sources, headline: int | None, *, is_prose: bool = True) -> str | None:
    """The day in ISO 8601. That of an update is not taken for it."""
    declared = next(filter(None, _declared(page)), None)
    if not is_prose:
        return declared
    if declared:
        # The declared day may be that in UTC, or the one on which the site moved its archive.
        near = page.near(headline)[:3] if headline is not None else []
        byline = _by_headline(page, headline, [b for b in near if _is_stamp(page, b)])
        return min(next(filter(None, byline), declared), declared)
    shown = next(filter(None, _shown(page, headline)), None)
    return shown or read_date(page.document.meta.get("pdf:created"))


def _declared(page: Sources) -> Iterator[str | None]:
    for work in page.works():
        yield read_date(work.text("datepublished", "datecreated"), page.day_first)
    for value in page.meta(*_META):
        yield read_date(value, page.day_first)
    for value in page.meta(*filter(_OTHER_META.search, page.document.meta)):
        yield read_date(value, page.day_first)


def _is_stamp(page: Sources, block: int) -> bool:
    """Whether a line is there to date the page, and does not just tell of some day."""
    text = page.spaced(block)
    for found in find_dates(text, True):
        label = re.split("[|•·]", text[: found.start])[-1]
        names = " ".join(names_of(box.node) for box in page.boxes_around(block, 2))
        is_labelled = labels.PUBLISHED.search(label) or labels.BY.match(text)
        return bool(is_labelled or len(label.split()) < 2 or _STAMP_NAMES.search(names))
    return False


def _is_caption(page: Sources, block: int) -> bool:
    return any(
        box.tag in ("figcaption", "figure") or _CAPTION_NAMES.search(names_of(box.node))
        for box in page.boxes_around(block, 2)
        if box.end - box.start <= 3
    )


def _by_headline(page: Sources, headline: int | None, near: list[int]) -> Iterator[str | None]:
    dated = [b for b in near if has_year(page.blocks[b]) and not _is_caption(page, b)]
    for block in sorted(dated, key=lambda block: not _is_stamp(page, block)):
        previous = page.blocks[block - 1] if block and block - 1 != headline else ""
        yield _in_line(page, page.spaced(block), previous)


def _shown(page: Sources, headline: int | None) -> Iterator[str | None]:
    """The likeliest first."""
    yield from _by_headline(page, headline, page.near(headline))
    if found := _IN_URL.search(page.document.url):
        yield iso_day(*found.group(1, 3, 4))
    for node in page.tree.css(_MARKED)[:40]:
        attributes, names = node.attributes, names_of(node)
        stamp = read_date(attributes.get("datetime") or attributes.get("title"), page.day_first)
        day = stamp or _in_line(page, text_of(node), "")
        if day and not is_aside(node):
            context = (node.parent or node).text()[:LONGEST_BYLINE]
            if labels.PUBLISHED.search(names + context) or not labels.UPDATED.search(
                names + context
            ):
                yield day
    if not page.layout.boxes:  # further into a PDF, a date is that of something else
        return
    first = 0 if headline is None else headline + 1
    for text in page.blocks[first : first + _BLOCKS_TO_LEAD]:
        if len(text) > LONGEST_BYLINE and (dateline := _DATELINE.match(text)):
            yield _in_line(page, dateline[0], "")
    lone = set()
    for block, text in enumerate(page.blocks):
        if len(text) <= LONGEST_BYLINE and has_year(text) and not _is_caption(page, block):
            day = _in_line(page, text, page.blocks[block - 1] if block else "")
            if labels.PUBLISHED.search(text[:_LONGEST_STAMP]):
                yield day
            elif day and len(text) <= _LONGEST_STAMP and block >= first - _BLOCKS_TO_LEAD:
                lone.add(day)
    if len(lone) == 1 and headline is not None:
        yield lone.pop()


def _in_line(page: Sources, text: str, previous: str) -> str | None:
    start = 0
    for found in find_dates(text, page.day_first) if len(text) <= LONGEST_BYLINE else ():
        label = text[start : found.start] or (previous if len(previous) < 25 else "")
        start = found.end
        is_sentence = text.endswith(".") and len(text.split()) > 6
        if labels.PUBLISHED.search(label) or not (is_sentence or _OTHER_DAY.search(label)):
            return found.day
    return None
