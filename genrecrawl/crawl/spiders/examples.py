"""`genrecrawl crawl examples`: the crawl from pages of the kind that is wanted."""

from genrecrawl.crawl.loop.from_examples import ExamplesCrawl
from genrecrawl.crawl.spiders.base import FrontierSpider


class ExamplesSpider(FrontierSpider):
    name = "examples"
    crawl_class = ExamplesCrawl
