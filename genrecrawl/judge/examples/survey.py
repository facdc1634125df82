"""A first look at the web around the examples, before there is a topic to crawl for."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.steering.policy import Hit, Query

_MAX_RESULT_PAGES = 3


class Web(Protocol):
    async def search(self, query: Query) -> list[Hit]:
        """No hits when there is no service, or no call left."""

    async def fetch(
        self, urls: Sequence[str], source: Source, found_on: str | None
    ) -> list[Page | None]: ...


class Survey:
    """Fetches each URL once, within an allowance of pages and of search calls.

    Copies of the examples count as absent, lest an example confirm its own words.
    """

    def __init__(self, web: Web, examples: Sequence[Page], *, pages: int, calls: int) -> None:
        self.allowance = pages
        self.calls_left = calls
        self.pages: list[Page] = []
        self._web = web
        self._example_urls = {page.url for page in examples}
        self._example_openings = set(map(_opening, examples))
        self._fetched: dict[str, int | None] = {}
        self._positions: dict[str, int] = {}

    async def results(self, text: str, count: int) -> list[str]:
        """The URLs of a query's first results."""
        urls: dict[str, None] = {}
        for page in range(1, _MAX_RESULT_PAGES + 1):
            if len(urls) >= count or not (text and self.allowance and self.calls_left):
                break
            self.calls_left -= 1
            hits = await self._web.search(Query(text, page))
            urls |= dict.fromkeys(hit.url for hit in hits)
            if not hits:
                break
        return [url for url in urls if url not in self._example_urls][:count]

    def affords(self, urls: Iterable[str]) -> bool:
        return len(set(urls).difference(self._fetched)) <= self.allowance

    async def visit(self, urls: Sequence[str], source: Source, found_on: str | None) -> list[int]:
        """The positions in `pages` of those that could be read."""
        new = [url for url in dict.fromkeys(urls) if url not in self._fetched][: self.allowance]
        if new:
            self.allowance -= len(new)
            for url, page in zip(new, await self._web.fetch(new, source, found_on), strict=True):
                self._fetched[url] = self._keep(page) if page else None
        return sorted({at for at in map(self._fetched.get, urls) if at is not None})

    def _keep(self, page: Page) -> int | None:
        if page.url in self._example_urls or _opening(page) in self._example_openings:
            return None
        if page.url not in self._positions:
            self._positions[page.url] = len(self.pages)
            self.pages.append(page)
        return self._positions[page.url]


def _opening(page: Page) -> str:
    return f"{page.title}\n{page.text[:10_000]}"
