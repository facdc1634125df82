from genrecrawl.crawl.spiders import site as site_spider


class SiteSpider(site_spider.SiteSpider):
    """Every content page of a site: `scrapy crawl site -a seeds=...`."""

    name = "site"
