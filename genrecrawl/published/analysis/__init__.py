"""The analysis chain of the crawl from examples."""
