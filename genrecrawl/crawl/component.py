"""The base of the middlewares, the scheduler and the delivery of results."""

from inspect import signature
from typing import Self

from scrapy.crawler import Crawler

from genrecrawl.crawl.spiders.base import FrontierSpider


class Component:
    """It is handed what its constructor names: `crawler`, `job`, `fetches` or any of `Parts`."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = crawler.spider
        assert isinstance(spider, FrontierSpider)
        known = {"crawler": crawler, "job": spider.job, "fetches": spider.fetches}
        known |= vars(spider.job.parts)
        return cls(**{name: known[name] for name in signature(cls).parameters})
