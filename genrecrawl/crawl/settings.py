"""From Scrapy's settings to the checked, typed ones that a crawl reads."""

from contextlib import suppress
from typing import Any

from scrapy.settings import BaseSettings

from genrecrawl.crawl.loop.setup import CrawlSettings
from genrecrawl.crawl.loop.stop_rules import ITEM_LIMITS
from genrecrawl.errors import UserError
from genrecrawl.want.spec import Options

_WHOLE_NUMBERS = (
    *("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN", "RETRY_TIMES", "DEPTH_LIMIT"),
    *("DOWNLOAD_MAXSIZE", "GENRECRAWL_LEASE_SECONDS", "GENRECRAWL_SEED_COUNT"),
)
_REAL_NUMBERS = (
    *("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "GENRECRAWL_MAX_WAIT", "GENRECRAWL_PROGRESS_SECONDS"),
    *("GENRECRAWL_GENRE_WEIGHT", "GENRECRAWL_URL_WEIGHT"),
)


def read_settings(settings: BaseSettings) -> CrawlSettings:
    _check_numbers(settings)
    options: dict[str, Any] = {
        option: read(name)
        for option, name, read in (
            ("genre_weight", "GENRECRAWL_GENRE_WEIGHT", settings.getfloat),
            ("url_weight", "GENRECRAWL_URL_WEIGHT", settings.getfloat),
            ("replace_boost", "GENRECRAWL_REPLACE_BOOST", settings.getbool),
            ("count", "GENRECRAWL_SEED_COUNT", settings.getint),
        )
        if settings.get(name) is not None
    }
    return CrawlSettings(
        user_agent=settings["USER_AGENT"],
        delay=settings.getfloat("DOWNLOAD_DELAY"),
        timeout=settings.getfloat("DOWNLOAD_TIMEOUT"),
        retries=settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0,
        max_wait=settings.getfloat("GENRECRAWL_MAX_WAIT"),
        depth_limit=settings.getint("DEPTH_LIMIT"),
        full_items=settings.getbool("GENRECRAWL_FULL_ITEMS"),
        has_feeds=bool(settings.getdict("FEEDS")),
        item_limits={name: settings.getfloat(f"GENRECRAWL_{name}") for name in ITEM_LIMITS},
        runs_dir=settings.get("GENRECRAWL_RUNS_DIR"),
        job_dir=settings.get("JOBDIR"),
        redis_url=settings.get("GENRECRAWL_REDIS_URL"),
        lease_seconds=settings.getint("GENRECRAWL_LEASE_SECONDS"),
        options=Options(**options),
    )


def _check_numbers(settings: BaseSettings) -> None:
    for names, read, example in (_WHOLE_NUMBERS, int, "8"), (_REAL_NUMBERS, float, "0.5"):
        for name in names:
            with suppress(ValueError):
                if read(settings.get(name, 0)) >= 0:
                    continue
            raise UserError(
                f"{name}={settings[name]} cannot be read. Give a number, such as {example}."
            )
