"""A crawl described by example pages in place of terms."""
