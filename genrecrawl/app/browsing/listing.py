"""A run's judged pages at one moment, held in memory so that they can be filtered at once."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from genrecrawl import __version__
from genrecrawl.app.browsing.columns import Columns
from genrecrawl.app.browsing.details import Details
from genrecrawl.app.browsing.groups import read_groups
from genrecrawl.app.browsing.phrases import searchable
from genrecrawl.app.launching.messages import for_the_form
from genrecrawl.page.visit import Outcome, Source
from genrecrawl.results.audit import audit
from genrecrawl.results.collection import Collection, Entry
from genrecrawl.results.rows import evidence_finder
from genrecrawl.results.stored_features import page_kinds
from genrecrawl.steering.outlook import outlook, site_outlook
from genrecrawl.store.page_index import PageIndex
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of
from genrecrawl.want.spec import WHOLE_SITE

SEARCHED_CHARACTERS = 20_000  # of a page's main text

_NO_PAGE = (Outcome.HTTP_ERROR, Outcome.FAILED, Outcome.REFUSED, Outcome.UNREADABLE)


@dataclass(slots=True)
class Item:
    entry: Entry
    url: str
    host: str
    words: str  # of the title and the URL, searchable
    rank: int | None = None  # None unless it is a result
    group: int | None = None
    kind: str | None = None
    language: str | None = None
    published: str | None = None
    index_id: int = 0  # 0 until it is indexed


BANDS: dict[str, Callable[[Item], object]] = {
    "results": attrgetter("rank"),
    "sure": lambda item: item.rank and item.entry.verdict.band == "sure",
    "check": lambda item: item.rank and item.entry.verdict.band == "check",
    "out": lambda item: not item.rank,
    "all": lambda item: True,
}


class Listing:
    """No page is parsed to make it. What needs parsing comes from the index, as that grows."""

    def __init__(self, run: Run, index: PageIndex | None = None) -> None:
        self.spec = run.spec
        self.collection = collection = Collection(run)
        self.items = {
            url: Item(entry, url, host_of(url), searchable(f"{entry.title} {url}"))
            for url, entry in collection.entries.items()
        }
        self.results = [self.items[entry.url] for entry in listed(run, collection)]
        self.counts = collection.counts()._replace(results=len(self.results))
        for rank, item in enumerate(self.results, 1):
            item.rank = rank
        self.bands = {
            name: list(filter(holds, self.items.values())) for name, holds in BANDS.items()
        }
        self._facet_counts: dict[tuple[str, str], list[tuple[Any, int]]] = {}
        self.groups = read_groups(run.path, {item.url for item in self.results})
        for group in self.groups:
            for url in group.urls:
                self.items[url].group = group.number
        self.outlook = budget_outlook(run, collection)
        self.lost_seeds = lost_seeds(run)
        self.evidence = evidence_finder(run)
        self._fingerprints = run.fingerprints()
        basis = _basis(run)
        self.index = index if index and index.basis == basis else PageIndex(run.path, basis)
        self._read_facets(run)
        self.columns = Columns(run, [item.entry for item in self.results], self.index)
        self.is_read = False  # until every page is in the index
        self.audit = audit(run, collection)

    def facet_counts(self, band: str, name: str) -> list[tuple[Any, int]]:
        """The values of an item's attribute in a band, the commonest first."""
        known = self._facet_counts
        if (band, name) not in known:
            values = map(attrgetter(name), self.bands[band])
            known[band, name] = Counter(filter(None, values)).most_common()
        return known[band, name]

    def details(self, run: Run, items: Sequence[Item]) -> list[Details]:
        """Pages that the index lacks are parsed now."""
        stored = self.index.details(item.url for item in items if item.index_id)
        return [
            Details.from_dict(stored[item.url]) if item.url in stored else self.read(run, item)
            for item in items
        ]

    def known_details(self, items: Iterable[Item]) -> list[Details]:
        """Of those that are indexed already."""
        stored = self.index.details(item.url for item in items if item.index_id)
        return list(map(Details.from_dict, stored.values()))

    def read(self, run: Run, item: Item) -> Details:
        """Parse a page into the index."""
        page = run.page(item.url)
        details = Details.of(page, self.evidence(page)) if page else Details()
        text = page.main_text[:SEARCHED_CHARACTERS] if page else ""
        words = searchable(" ".join([text, details.author or "", *details.terms]))
        fingerprint = self._fingerprints.get(item.url, b"")
        if (item.kind, item.language) != details[:2]:
            self._facet_counts = {}
        item.kind, item.language, item.published = details[:3]
        item.index_id = self.index.add(item.url, fingerprint, details._asdict(), words)
        return details

    def _read_facets(self, run: Run) -> None:
        if run.spec and run.spec.method == "adaptive":  # its features hold them, for every page
            for url, known in page_kinds(run).items():
                if item := self.items.get(url):
                    item.kind, item.language = known
        for index_id, url, fingerprint, kind, language, published in self.index.facets():
            if (item := self.items.get(url)) and fingerprint == self._fingerprints.get(url, b""):
                item.kind, item.language, item.published = kind, language, published
                item.index_id = index_id


def listed(run: Run, collection: Collection) -> list[Entry]:
    """The results. An archive without a topic has none, so all but its rejected pages."""
    if run.spec:
        return collection.results
    entries = collection.entries
    return [
        entry
        for entry in entries.values()
        if entries[entry.duplicate_of or entry.url].label is not False
    ]


def lost_seeds(run: Run) -> dict[str, str]:
    """The addresses that the user gave and that led to no page, each with its cause."""
    urls = (url for outcome in _NO_PAGE for url in run.urls(outcome=outcome, source=Source.SEED))
    visits = filter(None, map(run.visit, urls))
    return {visit.url: visit.detail for visit in visits if not visit.found_on}


def budget_outlook(run: Run, collection: Collection) -> str:
    """Whether more budget would help; nothing for a run that no crawl made."""
    if not (run.spec and run.get("spider")) or run.get("worker"):
        return ""
    if failure := run.get("search_failure"):
        return f"Search failed: {for_the_form(failure)} Going on once it works may find more."
    if run.spec.method == WHOLE_SITE:
        return site_outlook(run.queued())
    results = {entry.url for entry in collection.results}
    return outlook([url in results for url in run.requested_urls()], run.queued())


def _basis(run: Run) -> str:
    judged_by = run.spec and [run.spec.method, run.spec.topic.without_table().to_dict()]
    facts = [__version__, Details._fields, judged_by]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
