"""The nouns of a crawl and the published method, free of Scrapy and of storage."""
