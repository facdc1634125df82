"""What the workers of one crawl share through Redis."""
