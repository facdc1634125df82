"""`genrecrawl crawl genre`: the crawl from two lists of terms."""

from genrecrawl.crawl.loop.from_terms import TermsCrawl
from genrecrawl.crawl.spiders.base import FrontierSpider


class GenreSpider(FrontierSpider):
    name = "genre"
    crawl_class = TermsCrawl
