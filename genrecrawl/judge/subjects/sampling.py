"""A first sample of the pages of a kind, by search."""

from collections.abc import Sequence

from genrecrawl.judge.examples.survey import Survey
from genrecrawl.judge.subjects.table import Passage, is_candidate
from genrecrawl.page.visit import Source
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.topic import Topic

_RESULTS = 20  # fetched for each query
_PARENTS = 3


class KindSample:
    """Keeps the pages that have the topic's kind and language."""

    def __init__(self, topic: Topic, survey: Survey) -> None:
        self.passages: list[Passage] = []
        self._topic = topic
        self._genre = with_genre_terms(topic).genre
        self._survey = survey
        self._seen: set[int] = set()

    async def add_any_subject(self) -> None:
        genre = self._genre
        for terms in dict.fromkeys([genre[:3], genre[:1], genre[1:3], genre[2:5]]):
            await self._search(terms)

    async def add_about(self, subjects: Sequence[str]) -> None:
        for terms in dict.fromkeys([tuple(subjects[:3]), *((term,) for term in subjects[:2])]):
            await self._search([*terms, *self._genre[:1]])

    async def add_around(self, seeds: Sequence[str]) -> None:
        """Where search brought little: the seeds, and some of the pages that they link to."""
        if len(self.passages) >= _RESULTS:
            return
        await self._add(seeds[:_RESULTS], Source.SEED, None)
        for parent in self._survey.pages[:_PARENTS]:
            links = parent.links[:: len(parent.links) // _RESULTS + 1]
            await self._add([link.url for link in links], Source.LINK, parent.url)

    async def _add(self, urls: Sequence[str], source: Source, found_on: str | None) -> None:
        for position in await self._survey.visit(urls, source, found_on):
            page = self._survey.pages[position]
            if position not in self._seen and is_candidate(page, self._topic):
                self.passages.append(Passage.of(page))
            self._seen.add(position)

    async def _search(self, terms: Sequence[str]) -> None:
        text = " ".join(terms)
        await self._add(await self._survey.results(text, _RESULTS), Source.SEARCH, text)
