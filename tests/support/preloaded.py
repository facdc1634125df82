"""What `forked` loads once."""

import scrapy.cmdline  # noqa: F401

import genrecrawl.crawl.spiders.genre
import genrecrawl.judge.scorer  # noqa: F401
from genrecrawl.text.vectors import table
from tests.support.pages import read_page

table()
read_page("http://a.test/", b"<title>Soup</title><h1>Soup</h1><p>Cook it for 20 minutes.")
