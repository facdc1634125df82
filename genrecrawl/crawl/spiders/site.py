"""`genrecrawl crawl site`: every content page of a site."""

from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.loop.whole_site import ARGUMENT_NAMES, SiteCrawl
from genrecrawl.crawl.spiders.base import FrontierSpider


class SiteSpider(FrontierSpider):
    name = "site"

    def argument_names(self) -> tuple[str, ...]:
        return ARGUMENT_NAMES

    def open_job(self, setup: Setup) -> Job:
        return SiteCrawl(setup)
