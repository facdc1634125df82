"""Which spellings of a URL a site treats as one page: `/a`, `/a/`, `/a/index.html`, with `www.`...

Nothing is assumed. A site's redirects and exact copies show which styles of spelling are alike.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from genrecrawl.page.record import Page
from genrecrawl.text.urls import origin_of

_PROOF = 2  # copies, after which two styles are believed alike; one redirect says as much
_ENDING = re.compile(r"(?:(?:/index)?\.[a-z]{2,5}|/)?(?:\.md)?$")


class _Style(NamedTuple):
    origin: str
    ending: str


class Spellings:
    def __init__(self, fetched: Iterable[str] = ()) -> None:
        self._pages: defaultdict[str, dict[_Style, int | None]] = defaultdict(dict)  # text hashes
        self._alike: defaultdict[frozenset[_Style], float] = defaultdict(float)
        self._leads_to: defaultdict[_Style, Counter[_Style]] = defaultdict(Counter)
        for url in fetched:
            self.add(url)

    def add(self, url: str, page: Page | None = None) -> None:
        """This URL gave a page."""
        bare, style = _split(url)
        text = hash((page.title, page.main_text)) if page else None
        for other, others_text in self._pages[bare].items():
            if text and others_text:
                self._alike[frozenset((style, other))] += 1 if text == others_text else -math.inf
        self._pages[bare][style] = text
        if page:
            self._leads_to[style][style] += 1

    def add_redirect(self, url: str, target: str) -> bool:
        """True for the first ones of a habit."""
        (bare, style), (targets_bare, usual) = _split(url), _split(target)
        if bare != targets_bare or style == usual:
            return False
        self._alike[frozenset((style, usual))] += _PROOF
        self._leads_to[style][usual] += 1
        return self._leads_to[style][usual] <= _PROOF

    def doubt(self, url: str) -> None:
        """Its `usual` spelling gave no page."""
        style = _split(url)[1]
        self._leads_to[style][style] += 1

    def known_as(self, url: str) -> str | None:
        """Another spelling under which its page has been fetched."""
        bare, style = _split(url)
        for other in self._pages.get(bare, ()):
            is_alike = self._alike.get(frozenset((style, other)), 0) >= _PROOF
            if other != style and (is_alike or is_markdown(url)):
                return _respelt(url, other)
        return None

    def usual(self, url: str) -> str:
        """The spelling to which the site would probably redirect it."""
        seen = self._leads_to.get(_split(url)[1])
        return _respelt(url, seen.most_common(1)[0][0]) if seen else url


def is_markdown(url: str) -> bool:
    """An llms.txt names a page's Markdown twin by adding `.md` to its URL (llmstxt.org)."""
    return url.endswith(".md")


@lru_cache(maxsize=20_000)
def _split(url: str) -> tuple[str, _Style]:
    origin, stem, ending, query = _parts(url)
    return origin.partition("//")[2].removeprefix("www.") + stem + query, _Style(origin, ending)


def _respelt(url: str, style: _Style) -> str:
    _, stem, _, query = _parts(url)
    return style.origin + (stem + style.ending or "/") + query


def _parts(url: str) -> tuple[str, str, str, str]:
    origin = origin_of(url)
    path, mark, query = url[len(origin) :].partition("?")
    ending = _ENDING.search(path)[0]  # type: ignore[index]
    return origin, path.removesuffix(ending), ending, mark + query
