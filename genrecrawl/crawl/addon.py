"""The add-on that switches genrecrawl on in a Scrapy project, for its own spiders alone."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, Settings

from genrecrawl import __version__, limits
from genrecrawl.crawl.credentials import confine_secret_headers, read_credentials
from genrecrawl.demo import DEMO_HOSTS

_OURS = "genrecrawl.crawl"
_DOWNLOADER = "scrapy.downloadermiddlewares"
_SPIDER = "scrapy.spidermiddlewares"

DEFAULTS: dict[str, Any] = {
    "USER_AGENT": f"genrecrawl/{__version__} (a focused crawler for research collections)",
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 1.0,
    "DOWNLOAD_DELAY_JITTER": 0.0,  # it would also shorten the delay
    "DOWNLOAD_SLOTS": {host: {"delay": 0.02} for host in sorted(DEMO_HOSTS)},
    "CONCURRENT_REQUESTS_PER_DOMAIN": 4,  # when there is no delay
    "CONCURRENT_ITEMS": 1,  # each response gives one
    "DOWNLOAD_TIMEOUT": limits.DOWNLOAD_SECONDS,
    "DOWNLOAD_MAXSIZE": limits.MAX_BODY_BYTES,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DNS_TIMEOUT": 15,
    "RETRY_TIMES": 10,
    "RETRY_HTTP_CODES": [408, 429, 500, 502, 503, 504, *range(520, 531)],  # 52x: a CDN's origin
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "FEED_EXPORT_ENCODING": "utf-8",
    "LOGSTATS_INTERVAL": 0,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "GENRECRAWL_MAX_WAIT": 300,
    "GENRECRAWL_LEASE_SECONDS": 30,
    "GENRECRAWL_PROGRESS_SECONDS": 10,
}

# The frontier counts and paces retries and redirects, so Scrapy must make none of its own.
_COMPONENTS: dict[str, dict[str, float | str | None]] = {
    "EXTENSIONS": {f"{_OURS}.lifecycle.Lifecycle": 900},
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("http", "https"), f"{_OURS}.handler.PageDownloadHandler"),
        **dict.fromkeys(("file", "data", "ftp", "s3")),
    },
    "DOWNLOADER_MIDDLEWARES": {
        f"{_OURS}.middlewares.guards.ScopeMiddleware": 50,
        f"{_OURS}.middlewares.robots.RobotsMiddleware": 100,
        f"{_OURS}.middlewares.rendering.RenderingMiddleware": 450,
        f"{_OURS}.middlewares.compression.CompressionMiddleware": 590,
        f"{_OURS}.middlewares.cookies.CookiesMiddleware": 700,
        f"{_OURS}.middlewares.proxy.ProxyMiddleware": 750,
        f"{_OURS}.middlewares.guards.AddressMiddleware": 760,
        f"{_OURS}.middlewares.politeness.PolitenessMiddleware": 800,
        f"{_OURS}.middlewares.guards.ContentTypeMiddleware": 810,
        f"{_OURS}.middlewares.guards.BudgetMiddleware": 890,
        f"{_DOWNLOADER}.offsite.OffsiteMiddleware": None,
        f"{_DOWNLOADER}.robotstxt.RobotsTxtMiddleware": None,
        f"{_DOWNLOADER}.retry.RetryMiddleware": None,
        f"{_DOWNLOADER}.redirect.MetaRefreshMiddleware": None,
        f"{_DOWNLOADER}.redirect.RedirectMiddleware": None,
        f"{_DOWNLOADER}.httpcompression.HttpCompressionMiddleware": None,
        f"{_DOWNLOADER}.cookies.CookiesMiddleware": None,
        f"{_DOWNLOADER}.httpproxy.HttpProxyMiddleware": None,
    },
    "SPIDER_MIDDLEWARES": {
        f"{_SPIDER}.start.StartSpiderMiddleware": None,
        f"{_SPIDER}.httperror.HttpErrorMiddleware": None,
        f"{_SPIDER}.referer.RefererMiddleware": None,
        f"{_SPIDER}.urllength.UrlLengthMiddleware": None,
        f"{_SPIDER}.depth.DepthMiddleware": None,
        f"{_SPIDER}.metacopy.MetaCopyDetectionMiddleware": None,
    },
    "FEED_STORAGES": dict.fromkeys(("", "file"), f"{_OURS}.feeds.DraftFileStorage"),
    "FEED_EXPORTERS": {"csv": f"{_OURS}.feeds.SafeCsvExporter"},
}
_SLOW_TO_IMPORT = {
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
}


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.set("SPIDER_LOADER_CLASS", f"{_OURS}.loader.Loader", "addon")

    def update_settings(self, settings: Settings) -> None:
        from genrecrawl.crawl.loop.stop_rules import ITEM_LIMITS
        from genrecrawl.crawl.spiders.base import FrontierSpider

        if not isinstance(self._crawler.spider, FrontierSpider):
            return
        read_credentials(settings)  # so that a mistake is told before the run is made
        confine_secret_headers(settings)
        settings.setdict(DEFAULTS, "addon")
        settings.set("SCHEDULER", f"{_OURS}.scheduler.FrontierScheduler", "spider")
        settings.set("ITEM_PROCESSOR", f"{_OURS}.pipelines.DeliveringPipelines", "spider")
        for name in ITEM_LIMITS:  # the crawl's stop rules take them over
            settings.set(f"GENRECRAWL_{name}", settings.getfloat(name), "addon")
            settings.set(name, 0, "cmdline")
        settings.set("LOG_LEVEL", "INFO" if settings.get("LOG_FILE") else "WARNING", "addon")
        # Main text and evidence are slow, so they are found only if something will read them.
        has_readers = bool(settings.getdict("FEEDS") or settings.getdict("ITEM_PIPELINES"))
        settings.set("GENRECRAWL_FULL_ITEMS", has_readers, "addon")
        for switch, extension in _SLOW_TO_IMPORT.items():
            if not settings.getbool(switch):
                settings["EXTENSIONS_BASE"].pop(extension, None)
        for name, components in _COMPONENTS.items():
            for component, value in components.items():
                settings[name].setdefault(component, value, "addon")
