"""All that the scorer reads of a page, whatever the topic. It is small, and holds no tree."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Sequence
from itertools import accumulate, chain, compress
from operator import not_
from typing import NamedTuple

import numpy as np

from genrecrawl.judge.adaptive.hashing import COLUMN, hashed_features
from genrecrawl.judge.adaptive.urls import host_of, is_front_page
from genrecrawl.judge.page_kind import pack_kind
from genrecrawl.page.record import Page
from genrecrawl.text.tokens import words

PROSE, LINK, HEADING, TITLE, PATH = range(5)  # the roles of a block

# Only so many characters from the start and the end of a text are read, which bounds time and
# memory. Terms count by their density, and many a genre shows at the end: "See also".
MAIN_TEXT_ENDS = 8_000, 2_500
OTHER_TEXT_ENDS = 2_000, 2_000
MAX_TITLE_PARTS = 8

_TITLE_SEPARATOR = re.compile(r"\s[-|–—·•»:]+\s")
_SHORTEST_SITE_NAME = 4


class Excerpt(NamedTuple):
    url: str
    title: str
    language: str | None
    texts: list[str]  # the title's parts, then the blocks that are read
    roles: bytes  # one a text
    is_main: bytes  # whether each text is of the main text, or of the title without the site's name
    front_page: bool
    packed_kind: bytes
    group_sizes: bytes
    hashed: bytes


def read_page(page: Page) -> Excerpt:
    language = page.language
    title = _TITLE_SEPARATOR.split(page.title[:1000], MAX_TITLE_PARTS - 1)
    body, is_main = _sample(page)
    links, headings = _link_blocks(page), set(page.headings)
    roles = [HEADING if text in headings else LINK if text in links else PROSE for text in body]
    front_page = is_front_page(page.url) and _heads_its_folder(page)
    hashed = hashed_features(page, language, front_page)
    return Excerpt(
        page.url,
        page.title[:200],
        language,
        [*title, *body],
        bytes([TITLE] * len(title) + roles),
        bytes([not _names_the_site(part, title, page.url) for part in title] + is_main),
        front_page,
        pack_kind(page),
        bytes(map(len, hashed)),
        np.fromiter(chain.from_iterable(hashed), COLUMN).tobytes(),
    )


def _sample(page: Page) -> tuple[list[str], list[bool]]:
    """The blocks that are read, in order, and whether each is of the main text."""
    lines = dict.fromkeys(page.main_text.split("\n"))
    blocks = [block for block in page.blocks if "\n" not in block]
    shown = set(blocks)
    blocks += [line for line in lines if line not in shown]  # such as text held only as JSON
    is_main = list(map(lines.__contains__, blocks))
    numbers = range(len(blocks))
    read = _ends(blocks, list(compress(numbers, is_main)), *MAIN_TEXT_ENDS)
    read |= _ends(blocks, list(compress(numbers, map(not_, is_main))), *OTHER_TEXT_ENDS)
    order = sorted(read)
    return [read[block] for block in order], [is_main[block] for block in order]


def _ends(blocks: Sequence[str], chosen: list[int], head: int, tail: int) -> dict[int, str]:
    """The first `head` and the last `tail` characters of the chosen blocks, by block."""
    texts = [blocks[block] for block in chosen]
    ends = list(accumulate(map(len, texts)))
    if not ends or ends[-1] <= head + tail:
        return dict(zip(chosen, texts, strict=True))
    last, first = bisect_left(ends, head), bisect_right(ends, ends[-1] - tail)
    before = texts[last][: head - ends[last] or None]
    after = texts[first][ends[-1] - tail - ends[first] :]
    texts[last], texts[first] = before, f"{before} {after}" if first == last else after
    return {chosen[n]: texts[n] for n in (*range(last + 1), *range(first, len(texts)))}


def _link_blocks(page: Page) -> Container[str]:
    """The blocks that are a link, or a row of links."""
    return {link.anchor for link in page.links}


def _names_the_site(part: str, title: list[str], url: str) -> bool:
    """Whether a part of the title spells the host's name, as in "Meatballs | Cake Lovers"."""
    letters = "".join(words(part))
    in_host = letters in host_of(url).replace("-", "").replace(".", "")
    return len(title) > 1 and len(letters) >= _SHORTEST_SITE_NAME and in_host


def _heads_its_folder(page: Page) -> bool:
    """Many sites end every URL in a slash, so such a page must also link to a page inside."""
    if not page.url.endswith("/"):
        return True
    urls = (link.url for link in page.links)
    return any(
        url.startswith(page.url) and "." in url[len(page.url) :].partition("?")[0] for url in urls
    )
