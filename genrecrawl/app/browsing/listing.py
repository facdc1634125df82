"""A run's judged pages at one moment, held in arrays so that they can be filtered at once."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from sys import intern

import numpy as np

from genrecrawl import __version__
from genrecrawl.app.browsing.columns import Columns
from genrecrawl.app.browsing.details import Details
from genrecrawl.app.browsing.groups import read_groups
from genrecrawl.app.browsing.item import Item, Mask, Places
from genrecrawl.app.browsing.phrases import searchable
from genrecrawl.app.launching.messages import for_the_form
from genrecrawl.app.report.figures import Figures
from genrecrawl.app.report.tallies import evenly
from genrecrawl.results.audit import audit
from genrecrawl.results.collection import Collection, Entry
from genrecrawl.results.labelling import doubtful
from genrecrawl.results.rows import evidence_finder
from genrecrawl.results.stored_features import page_kinds
from genrecrawl.steering.outlook import outlook, site_outlook
from genrecrawl.store.page_index import PageIndex
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of
from genrecrawl.want.spec import WHOLE_SITE

SEARCHED_CHARACTERS = 20_000  # of a page's main text
SMALL_RUN = 5000  # pages
_QUESTIONS_AHEAD = 50
_TERM_SAMPLE = 1000  # results, and other pages, that are indexed first
BANDS = ("results", "sure", "check", "out", "all")
_FROM_THE_PAGE = ("kind", "language", "published")


class Listing:
    """No page is parsed to make it. What needs parsing comes from the index, as that grows."""

    def __init__(self, run: Run, index: PageIndex | None = None) -> None:
        self.spec = run.spec
        self.collection = collection = Collection(run)
        entries = collection.entries
        ranks = {entry.url: rank for rank, entry in enumerate(listed(run, collection), 1)}
        self.items = {
            url: Item(entry, url, place, ranks.get(url))
            for place, (url, entry) in enumerate(entries.items())
        }
        self._items = np.fromiter(self.items.values(), object)
        self.counts = collection.counts()._replace(results=len(ranks))
        is_result = np.array([url in ranks for url in entries], bool)
        band = np.array([entry.verdict.band for entry in entries.values()], object)
        masks = is_result, is_result & (band == "sure"), is_result & (band == "check"), ~is_result
        self.bands = dict(zip(BANDS, [*masks, np.ones_like(is_result)], strict=True))
        self.results = self.at(is_result)
        # Of each page, by its place. What is unknown is empty.
        self.facts = {
            name: np.full(len(entries), "", object) for name in (*_FROM_THE_PAGE, "group")
        }
        self.facts["host"] = np.array([intern(host_of(url)) for url in entries], object)
        words = [searchable(f"{entry.title} {url}") for url, entry in entries.items()]
        self.facts["words"] = np.array(words, object)
        self.index_ids = np.zeros(len(entries), int)  # 0 until a page is indexed
        self.groups = read_groups(run.path, ranks)
        for group in self.groups:
            self.facts["group"][[self.items[url].place for url in group.urls]] = group.number
        self.outlook = budget_outlook(run, collection)
        self.lost_seeds = run.lost_seeds()
        self.evidence = evidence_finder(run)
        self._fingerprints = run.fingerprints()
        basis = _basis(run)
        self.index = index if index and index.basis == basis else PageIndex(run.path, basis)
        self._read_facets(run)
        self.columns = Columns(run, self.items, self.index)
        self.is_read = False  # until every page is in the index
        self.audit = audit(run, collection)
        self._figures: Figures | None = None
        self._questions: list[str] = []
        if run.spec and len(entries) > SMALL_RUN:
            self.question(run, set())  # now, and not in a request

    def question(self, run: Run, passed: set[str]) -> str | None:
        """The page most worth an answer. A large run is not judged again after each."""
        if passed.issuperset(self._questions):
            count = _QUESTIONS_AHEAD if len(self.items) > SMALL_RUN else 1
            self._questions = doubtful(run, self.collection, count, passed)
        return next((url for url in self._questions if url not in passed), None)

    def figures(self, run: Run) -> Figures:
        self._figures = self._figures or Figures(run, self.collection)
        return self._figures

    def term_samples(self) -> tuple[list[Item], list[Item]]:
        """Results and other pages on which to count the terms."""
        others = [item for item in self.at(self.bands["out"]) if not item.entry.verdict.relevant]
        return evenly(self.results, _TERM_SAMPLE), evenly(others, _TERM_SAMPLE)

    def at(self, which: Mask | Places) -> list[Item]:
        return list(self._items[which])

    def title(self, url: str) -> str:
        return (url in self.items and self.items[url].entry.title) or url

    def unindexed(self, among: Mask) -> list[Item]:
        return self.at(among & (self.index_ids == 0))

    def unfilled(self, among: Mask) -> list[Item]:
        """Those whose cells are still to be read."""
        return self.at(among & ~self.columns.is_read)

    def details(self, run: Run, items: Sequence[Item]) -> list[Details]:
        """Pages that the index lacks are parsed now."""
        known = self.known_details(items)
        return [known.get(item.url) or self.read(run, item) for item in items]

    def known_details(self, items: Iterable[Item]) -> dict[str, Details]:
        """Of those that are indexed already, by URL."""
        stored = self.index.details(item.url for item in items if self.index_ids[item.place])
        return {url: Details(**details) for url, details in stored.items()}

    def read(self, run: Run, item: Item) -> Details:
        """Parse a page into the index."""
        page = run.page(item.url)
        details = Details.of(page, self.evidence(page)) if page else Details()
        text = page.main_text[:SEARCHED_CHARACTERS] if page else ""
        words = searchable(" ".join([text, details.author or "", *details.terms]))
        fingerprint = self._fingerprints.get(item.url, b"")
        self._note(item, details[:3])
        self.index_ids[item.place] = self.index.add(item.url, fingerprint, details._asdict(), words)
        return details

    def _read_facets(self, run: Run) -> None:
        if run.spec and run.spec.method == "adaptive":  # its features hold them, for every page
            for url, kind_and_language in page_kinds(run).items():
                if item := self.items.get(url):
                    self._note(item, kind_and_language)
        for index_id, url, fingerprint, *facts in self.index.facets():
            if (item := self.items.get(url)) and fingerprint == self._fingerprints.get(url, b""):
                self._note(item, facts)
                self.index_ids[item.place] = index_id

    def _note(self, item: Item, facts: Iterable[str | None]) -> None:
        for name, value in zip(_FROM_THE_PAGE, facts, strict=False):
            self.facts[name][item.place] = intern(value or "")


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


def budget_outlook(run: Run, collection: Collection) -> str:
    """Whether more budget would help; nothing for a run that no crawl made."""
    if not (run.spec and run.get("spider")) or run.get("worker"):
        return ""
    if failure := run.get("search_failure"):
        return f"Search failed: {for_the_form(failure)} Going on once it works may find more."
    if run.spec.method == WHOLE_SITE:
        return site_outlook(run.queued())
    results = {entry.url for entry in collection.results}
    return outlook(
        [url in results for url in run.requested_urls()], run.queued(), run.queued_worth()
    )


def _basis(run: Run) -> str:
    judged_by = run.spec and [run.spec.method, run.spec.topic.without_table().to_dict()]
    facts = [__version__, Details._fields, judged_by]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
