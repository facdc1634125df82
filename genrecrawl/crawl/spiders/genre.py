"""`genrecrawl crawl genre`: the crawl from a sentence, a topic file or terms."""

from genrecrawl.crawl.loop.from_terms import TermsGoal
from genrecrawl.crawl.spiders.base import FocusedSpider


class GenreSpider(FocusedSpider):
    name = "genre"
    goal = TermsGoal
