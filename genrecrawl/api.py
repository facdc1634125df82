"""The public Python names. They keep working in later releases; all others may change."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from genrecrawl.crawl.examples_spider import ExamplesSpider
from genrecrawl.crawl.genre_spider import GenreSpider
from genrecrawl.crawl.monitor_spider import MonitorSpider
from genrecrawl.errors import UserError
from genrecrawl.storage.results import results
from genrecrawl.storage.run import Run

__all__ = ["ExamplesSpider", "GenreSpider", "MonitorSpider", "UserError", "read_results"]


def read_results(run: str | Path, everything: bool = False) -> Iterator[dict[str, Any]]:
    """The rows that `export` writes, best first: the results, or else every page."""
    with Run.open(run) as opened:
        yield from results(opened, everything)
