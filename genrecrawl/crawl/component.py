"""The base of the middlewares, the pipelines and the scheduler."""

from typing import Self

from scrapy.crawler import Crawler

from genrecrawl.crawl.loop.state import CrawlState
from genrecrawl.crawl.spiders.base import FrontierSpider


class Component:
    def __init__(self, crawler: Crawler, crawl: CrawlState) -> None:
        self.crawler = crawler
        self.crawl = crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, FrontierSpider)
        return cls(crawler, crawler.spider.crawl)
