"""The crawl from examples: its query and its cosine."""
