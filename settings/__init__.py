"""Profiles of Scrapy settings: values only. `SCRAPY_PROJECT` picks one from scrapy.cfg."""
