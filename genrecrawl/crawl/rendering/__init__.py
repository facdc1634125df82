"""JavaScript through scrapy-playwright, in a browser that has no network of its own."""
