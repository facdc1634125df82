"""Crawl4AI's best-first crawl over plain HTTP: SCRIPT PROXY KEYWORDS SEED... Prints the pages."""

import asyncio
import sys
from urllib.parse import urlsplit

from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig, ProxyConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from crawl4ai.deep_crawling import BestFirstCrawlingStrategy
from crawl4ai.deep_crawling.filters import DomainFilter, FilterChain
from crawl4ai.deep_crawling.scorers import KeywordRelevanceScorer


async def main(proxy: str, keywords: str, *seeds: str) -> None:
    pages = set()
    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
        for seed in seeds:
            strategy = BestFirstCrawlingStrategy(
                max_depth=100,
                filter_chain=FilterChain([DomainFilter([urlsplit(seed).netloc])]),
                url_scorer=KeywordRelevanceScorer(keywords.split(",")),
            )
            config = CrawlerRunConfig(
                deep_crawl_strategy=strategy,
                proxy_config=ProxyConfig(server=proxy),
                cache_mode=CacheMode.BYPASS,
                mean_delay=0,
                max_range=0,
                stream=True,
                verbose=False,
            )
            async for result in await crawler.arun(seed, config=config):
                if result.success:
                    pages.add(result.url)
    print(len(pages))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
