"""`genrecrawl crawl examples`: the crawl from pages of the kind that is wanted."""

from genrecrawl.crawl.loop.from_examples import ExamplesGoal
from genrecrawl.crawl.spiders.base import FocusedSpider


class ExamplesSpider(FocusedSpider):
    name = "examples"
    goal = ExamplesGoal
