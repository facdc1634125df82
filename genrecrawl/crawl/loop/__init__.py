"""A running crawl, free of Scrapy: its state, and each step that changes it."""
