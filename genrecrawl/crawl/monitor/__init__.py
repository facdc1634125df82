"""The crawl that keeps a run fresh."""
