"""From examples to a genre and a content list, by way of two rounds of searches."""

from collections.abc import Sequence

from genrecrawl.judge.examples.contrast import MOST_GENRE_TERMS, Contrast, Groups
from genrecrawl.judge.examples.survey import Survey
from genrecrawl.judge.examples.table import Table, distinct
from genrecrawl.judge.examples.terms import Term, TermReader
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.text.analyzer import Analyzer
from genrecrawl.text.urls import site_of

KIN_QUERIES = 8
CLOSE_KIN_QUERIES = 4
RESULTS = 20  # fetched for each query
FULL_SURVEY = 375  # about as many pages as all the queries bring
FEWEST_PAGES = 10  # if search brings fewer, the first guess stands
SMALL_SURVEY = 50  # pages, too few to show that the examples share no subject
LINKS = 8  # surveyed from each page, where search brings too little


class Derivation:
    def __init__(self, examples: Sequence[Page], analyzer: Analyzer, survey: Survey) -> None:
        self._examples = examples
        self._survey = survey
        self._reader = TermReader(analyzer)
        self._profiles = list(map(self._reader.profile, examples))
        self._groups = Groups()
        self._results = max(1, min(RESULTS, RESULTS * survey.allowance // FULL_SURVEY))

    async def terms(self, seeds: Sequence[str] = ()) -> tuple[list[str], list[str]]:
        """The genre's terms and the content's, best first, spelt as the pages spell them."""
        groups, contrast = self._groups, self._contrast()
        genre, content = contrast.first_guess(2 * KIN_QUERIES)
        subject = content[:1]
        await self._find(content + genre[:1])
        groups.kin = await self._find_kin(genre, KIN_QUERIES)
        strays = contrast.stray_words(4, apart_from=genre + content)
        groups.strangers = await self._find(strays[::2]) + await self._find(strays[1::2])
        if len(self._survey.pages) < FEWEST_PAGES:
            # A few pages of a site or two say nothing of a genre, but they do show its menus.
            await self._follow_links(seeds)
            genre, content = self._contrast().first_guess(MOST_GENRE_TERMS)
            return self._spelt([term for term in genre if term not in content]), self._spelt(
                content
            )

        contrast = self._contrast()
        content = contrast.content(genre, content, [])
        genre = contrast.genre(genre, content, [])
        for term in distinct(content, 3):
            await self._find([term, *genre[:2]])
        for term in distinct(content, 2):
            groups.on_subject += await self._find([term])
        for rows in await self._find_kin(genre[: 3 * CLOSE_KIN_QUERIES], CLOSE_KIN_QUERIES):
            groups.kin.append(rows)
            groups.close_kin += rows

        contrast = self._contrast()
        for _ in range(2):
            lookalikes = contrast.lookalikes(genre, content)
            content = contrast.content(genre, content, lookalikes)
            genre = contrast.genre(genre, content, lookalikes)
            content = [term for term in content if term not in genre]
        if not content and len(self._survey.pages) < SMALL_SURVEY:
            genre, content = [term for term in genre if term not in subject], subject
        return self._spelt(genre), self._spelt(content)

    def _contrast(self) -> Contrast:
        pages = [*self._examples, *self._survey.pages]
        self._profiles += map(self._reader.profile, pages[len(self._profiles) :])
        # Nothing says where a file came from, so each is a site of its own.
        sites = [
            site_of(page.url) if page.url.startswith("http") else str(row)
            for row, page in enumerate(pages)
        ]
        table = Table(self._profiles, sites, len(self._examples), self._reader)
        return Contrast(table, len(self._examples), self._groups)

    async def _find(self, terms: Sequence[Term]) -> list[int]:
        text = " ".join(self._spelt(terms))
        urls = await self._survey.results(text, self._results)
        rows = self._rows(await self._survey.visit(urls, Source.SEARCH, text))
        for row in rows:
            self._groups.asked.setdefault(row, list(terms))
        return rows

    async def _find_kin(self, genre: Sequence[Term], queries: int) -> list[list[int]]:
        found = [await self._find(genre[start::queries]) for start in range(queries)]
        return list(filter(None, found))

    async def _follow_links(self, seeds: Sequence[str]) -> None:
        """Survey some of the pages that the seeds and the examples link to."""
        found = await self._survey.visit(seeds[:KIN_QUERIES], Source.SEED, None)
        parents = [self._survey.pages[at] for at in found]
        parents += [page for page in self._examples if page.url.startswith("http")]
        count = min(LINKS, self._results)
        for parent in parents[:KIN_QUERIES]:
            step = max(1, len(parent.links) // count)
            urls = [link.url for link in parent.links[::step][:count]]
            await self._survey.visit(urls, Source.LINK, parent.url)

    def _rows(self, positions: Sequence[int]) -> list[int]:
        return [len(self._examples) + position for position in positions]

    def _spelt(self, terms: Sequence[Term]) -> list[str]:
        return list(map(self._reader.spelling, terms))
