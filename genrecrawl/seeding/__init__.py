"""Where a crawl starts: the published ways to turn a topic into search queries."""
