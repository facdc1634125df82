"""A fetch's way into the run: it is scored, logged and ended, and passed on if it is relevant."""

import asyncio
from typing import Any

from scrapy.exceptions import DropItem

from genrecrawl.crawl.component import Component
from genrecrawl.steering.fetch import FetchResult


class ScoringPipeline(Component):
    """Gives a page its genre, content and URL scores."""

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, FetchResult) and item.page:
            self.crawl.score(item)
            await asyncio.sleep(0)  # the rest of its batch is scored before any is stored
            self.crawl.judge(item)
        return item


class LogPipeline(Component):
    """Writes the visit with its links and boosts, so that a crash keeps all of them or none."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, FetchResult):
            self.crawl.store(item)
        return item


class FrontierPipeline(Component):
    """Sends the new links to a shared frontier, and lets the scheduler take the next URL."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, FetchResult):
            self.crawl.finish(item.fetch)
        return item


class ResultPipeline(Component):
    """Later pipelines and feeds see a dictionary for each relevant page, and nothing else."""

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, FetchResult):
            return item
        row = self.crawl.row(item) if item.relevant and not self.crawl.failure else None
        item.page = None  # Scrapy keeps the item in a cycle, until the collector comes
        if row is None:
            raise DropItem("not relevant", log_level="DEBUG")
        return row
