"""Everything that plugs into Scrapy's engine."""
