"""`genrecrawl crawl monitor`: revisits a run's pages that are due, and ends."""

from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.monitor.monitor import ARGUMENT_NAMES, MonitorCrawl
from genrecrawl.crawl.spiders.base import FrontierSpider


class MonitorSpider(FrontierSpider):
    name = "monitor"

    def argument_names(self) -> tuple[str, ...]:
        return ARGUMENT_NAMES

    def open_job(self, setup: Setup) -> Job:
        return MonitorCrawl(setup)
