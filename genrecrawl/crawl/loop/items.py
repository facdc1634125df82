"""What a crawl hands to the user's pipelines and feeds, when its verdicts are final."""

from collections.abc import Iterator, Sequence
from typing import Any

from xxhash import xxh3_64_hexdigest

from genrecrawl.crawl.loop.setup import CrawlSettings
from genrecrawl.results.collection import Collection, Entry
from genrecrawl.results.request import Request
from genrecrawl.results.selection import Selection
from genrecrawl.store.run import Run


def result_items(
    run: Run, collection: Collection, settings: CrawlSettings
) -> Iterator[dict[str, Any]]:
    """A feed is written whole by each call. Pipelines alone get each result once in a run."""
    marks = {entry.url: xxh3_64_hexdigest(entry.url.encode()) for entry in collection.results}
    had = set(run.get("delivered", ()))
    new = [e for e in collection.results if settings.has_feeds or marks[e.url] not in had]
    yield from entry_items(run, new, settings)
    if settings.full_items:
        run.put("delivered", sorted(had.union(marks.values())))


def entry_items(
    run: Run, entries: Sequence[Entry], settings: CrawlSettings
) -> Iterator[dict[str, Any]]:
    """The rows that `export` gives for these."""
    if not (settings.full_items and entries):
        return ({"url": e.url, "title": e.title, "score": e.verdict.score} for e in entries)
    selection = Selection(run, Request(), chosen=entries)
    return map(selection.shown, selection.rows())
