"""The page's own title, without the site's name."""

import re
from collections.abc import Collection
from typing import NamedTuple

from genrecrawl.fields.sources import Sources
from genrecrawl.fields.text import text_of, words_of
from genrecrawl.limits import MAX_TITLE_LENGTH
from genrecrawl.page.layout import Box

_SEPARATOR = re.compile(r"(\s+(?:[-–—·•»«›>~/]|::|--)\s+|\s*[|｜]\s*)")
_MOST_HEADINGS = 40
_SAME, _UNRELATED = 0.9, 0.2  # shares of words in common
_H1_BONUS = 0.5


class Headline(NamedTuple):
    text: str | None
    block: int | None  # where the page shows it: the byline, date and price are near


def find_headline(page: Sources) -> Headline:
    """The heading that agrees best with the declared titles, or else the first of those."""
    boxes = sorted(page.layout.heading_boxes, key=lambda box: box.tag)
    headings = [(box, _text(page, box)) for box in boxes[:_MOST_HEADINGS]]
    shown = {text for _, text in headings}
    titles = _declared_titles(page, shown)
    title_words = [set(words_of(title)) for title in titles]

    def agreement(text: str) -> float:
        words = set(words_of(text))
        shares = (2 * len(words & title) / (len(words) + len(title)) for title in title_words)
        return max(shares, default=0) if words else 0

    best, best_score = Headline(None, None), 0.0
    for box, text in headings:
        if box.tag != "h1" and best_score >= 1:
            break
        share = agreement(text)
        if box.tag == "h1" and share < _SAME:  # it may also hold a date, a label or breadcrumbs
            parts = (part for part in _parts(box) if agreement(part) >= _SAME)
            share = agreement(text := next(parts, text))
        if len(text) > MAX_TITLE_LENGTH or not words_of(text) or page.is_site_name(text):
            continue
        if _is_masthead(text, page.document.title, shown):
            continue
        score = share + _H1_BONUS if box.tag == "h1" else share * (share >= 0.75)
        if score > best_score:
            best, best_score = Headline(text, box.start), score
    if titles and best_score < _H1_BONUS + _UNRELATED:
        title = titles[0]
        if best.text is None or not page.is_site_name(title):
            return Headline(title, _block_of(title, page, best.block))
    return _as_written(best, page)


def _as_written(headline: Headline, page: Sources) -> Headline:
    """With its exponents and indices."""
    text, block = headline
    if block is None or text != page.blocks[block]:
        return headline
    heading = next(page.boxes_around(block, 1), None)
    if heading is None or heading.node.css_first("sup,sub,math") is None:
        return headline
    return Headline(" ".join(page.written(block, block + 1)), block)


def _is_masthead(heading: str, title: str, headings: Collection[str]) -> bool:
    """Whether the title is another heading and then this one, as in "Page - Site"."""
    *rest, last = _SEPARATOR.split(title)
    return last == heading and "".join(rest[:-1]) in headings and rest[:1] != [heading]


def _block_of(title: str, page: Sources, default: int | None) -> int | None:
    if title in page.blocks:
        return page.blocks.index(title)
    # In a PDF it may take several lines.
    last_lines = (n for n, line in enumerate(page.blocks[:20]) if line[5:] and title.endswith(line))
    return default if page.layout.boxes else next(last_lines, None)


def _text(page: Sources, heading: Box) -> str:
    end = heading.end if heading.end - heading.start <= 3 else heading.start + 1
    blocks = [block for block in range(heading.start, end) if page.tag(block) != "button"]
    return (
        " ".join(page.blocks[block] for block in blocks or [heading.start])
        .rstrip("¶§ ")
        .removesuffix(" #")
    )


def _parts(heading: Box) -> list[str]:
    inner = heading.node.css("*")[1:20]
    return [text_of(heading.node.text(deep=False)), *map(text_of, inner)] if inner else []


def _declared_titles(page: Sources, headings: Collection[str]) -> list[str]:
    exact = [*page.meta("citation_title", "pdf:title", "pdf:heading")]
    declared = [work.text("headline") for work in page.works()]
    declared += [*page.meta("og:title", "twitter:title"), page.document.title]
    titles = [
        _without_site(t[:MAX_TITLE_LENGTH], page, headings) for t in dict.fromkeys(declared) if t
    ]
    return sorted([title[:MAX_TITLE_LENGTH] for title in exact] + titles, key=page.is_site_name)


def _without_site(title: str, page: Sources, headings: Collection[str]) -> str:
    pieces = _SEPARATOR.split(title)  # parts, with the separators between them
    if len(pieces) == 1:
        name, colon, rest = title.partition(": ")
        return rest if colon and page.is_site_name(name) else title
    if page.is_site_name(pieces[-1]):
        del pieces[-2:]
    elif page.is_site_name(pieces[0]):
        del pieces[:2]
    elif title in headings:
        return title
    elif "".join(pieces[:-2]) in headings or (
        len(pieces[-1]) < len(title) / 2 and len(pieces[-1].split()) <= 4
    ):
        del pieces[-2:]
    rest = "".join(pieces)
    parts = [part for part in map(str.strip, re.split("[|｜]", rest)) if part]
    return (
        rest if rest in headings else next((part for part in parts if " " in part), rest or title)
    )
