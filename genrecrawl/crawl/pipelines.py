"""The results' way out, to the user's pipelines and feeds."""

import asyncio

from scrapy.crawler import Crawler
from scrapy.pipelines import ItemPipelineManager

from genrecrawl.crawl.component import Component
from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.loop.supervisor import Supervisor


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
