"""A fetch's way into the run, and the results' way out to the user's pipelines and feeds."""

import asyncio
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from genrecrawl.crawl.component import Component
from genrecrawl.crawl.loop.fetches import Fetches
from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.loop.supervisor import Supervisor
from genrecrawl.steering.fetch import FetchResult


class ScoringPipeline(Component):
    def __init__(self, job: Job) -> None:
        self._job = job

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, FetchResult) and item.page:
            self._job.score(item)
            await asyncio.sleep(0)  # the rest of its batch is scored before any is stored
        return item


class StoringPipeline(Component):
    """A fetch ends here. Later pipelines and feeds see only the rows of `Delivery`."""

    def __init__(self, fetches: Fetches) -> None:
        self._fetches = fetches

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, FetchResult):
            return item
        self._fetches.store(item)
        item.page = None  # Scrapy keeps the item in a cycle, until the collector comes
        raise DropItem("stored", log_level="DEBUG")


class Delivery(Component):
    """Sends the results through the pipelines once, when the crawl has run out or is stopped."""

    def __init__(self, crawler: Crawler, job: Job, supervisor: Supervisor) -> None:
        self._crawler, self._job, self._supervisor = crawler, job, supervisor
        self._sending: asyncio.Future[None] | None = None
        supervisor.last_steps.append(self.deliver)

    async def deliver(self) -> None:
        if not self._supervisor.failure:
            self._sending = self._sending or self._supervisor.spawn(self._send())
            await asyncio.wait([self._sending])

    async def _send(self) -> None:
        for item in self._job.items():
            await self._crawler.engine.scraper.start_itemproc_async(item, response=None)
            await asyncio.sleep(0)


class DeliveringPipelines(ItemPipelineManager):
    """The only place from which items can still be sent after Ctrl-C."""

    async def open_spider_async(self) -> None:
        assert self.crawler
        self._delivery = Delivery.from_crawler(self.crawler)
        await super().open_spider_async()

    async def close_spider_async(self) -> None:
        await self._delivery.deliver()
        await super().close_spider_async()
