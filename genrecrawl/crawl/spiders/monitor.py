"""`genrecrawl crawl monitor`: revisits a run's pages that are due, and ends."""

from genrecrawl.crawl.monitor.monitor import MonitorCrawl
from genrecrawl.crawl.spiders.base import FrontierSpider


class MonitorSpider(FrontierSpider):
    name = "monitor"
    crawl_class = MonitorCrawl
