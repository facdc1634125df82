"""What a crawl is given, before it has a run."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from genrecrawl.crawl.loop.secrets import Secrets
from genrecrawl.llm.service import Service
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.spec import Options


@dataclass(frozen=True)
class CrawlSettings:
    user_agent: str
    delay: float
    timeout: float
    retries: int
    max_wait: float  # seconds to wait for a host when nothing else is left
    depth_limit: int
    full_items: bool
    has_feeds: bool
    item_limits: dict[str, float]  # Scrapy's CLOSESPIDER settings that count items, by name
    runs_dir: str | None
    job_dir: str | None
    redis_url: str | None
    lease_seconds: int
    options: Options


@dataclass(frozen=True)
class Setup:
    spider: str
    arguments: Arguments
    settings: CrawlSettings
    secrets: Secrets
    host_pace: Callable[[str], tuple[float, int]]  # a host's delay and concurrency, by the settings
    count: Callable[[str, int], None]  # adds to one of Scrapy's stats
    cleanup: ExitStack = field(default_factory=ExitStack)  # runs however the crawl ends

    @cached_property
    def language_model(self) -> Service | None:
        return Service.from_environment() if self.arguments.count("llm", 0) else None
