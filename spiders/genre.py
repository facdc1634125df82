from genrecrawl.crawl import genre_spider


class GenreSpider(genre_spider.GenreSpider):
    """Pages of one kind about one subject: `scrapy crawl genre -a topic=...`."""

    name = "genre"
