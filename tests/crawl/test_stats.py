from collections import Counter

from genrecrawl.crawl.loop.stats import MAX_CAUSES, CrawlStats


def test_servers_cannot_add_keys_without_end():
    counts = Counter()
    stats = CrawlStats(lambda key, amount: counts.update({key: amount}))
    for status in range(400, 1000):
        stats.count_drop("http-error", f"HTTP {status}")
        stats.count_drop("unreadable", f"unsupported type image/x-{status}")
    stats.count_drop("http-error", "HTTP 404")
    assert len(counts) == MAX_CAUSES + 2
    assert counts["genrecrawl/dropped/http_error/http_404"] == 2
    assert counts["genrecrawl/dropped/http_error/other"] == 600 - MAX_CAUSES
    assert counts["genrecrawl/dropped/unreadable/unsupported_type"] == 600
