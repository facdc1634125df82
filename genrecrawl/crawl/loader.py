"""Finds genrecrawl's spiders in a project that has none of their names."""

from scrapy import Spider
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.misc import load_object

BUILT_IN = {
    "genre": "genrecrawl.crawl.spiders.genre.GenreSpider",
    "examples": "genrecrawl.crawl.spiders.examples.ExamplesSpider",
    "site": "genrecrawl.crawl.spiders.site.SiteSpider",
    "monitor": "genrecrawl.crawl.spiders.monitor.MonitorSpider",
}


class Loader(SpiderLoader):
    def load(self, spider_name: str) -> type[Spider]:
        if spider_name in BUILT_IN and spider_name not in super().list():
            spider: type[Spider] = load_object(BUILT_IN[spider_name])
            return spider
        return super().load(spider_name)

    def list(self) -> list[str]:
        return list(dict.fromkeys([*super().list(), *BUILT_IN]))
