"""The public Python names. They keep working in later releases; all others may change.

Each is imported when first used, so that scoring or extracting a page loads no Scrapy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from genrecrawl.api.crawling import crawl as crawl
    from genrecrawl.api.pages import Classifier as Classifier
    from genrecrawl.api.pages import extract as extract
    from genrecrawl.api.results import Results as Results
    from genrecrawl.api.results import read_results as read_results
    from genrecrawl.crawl.spiders.examples import ExamplesSpider as ExamplesSpider
    from genrecrawl.crawl.spiders.genre import GenreSpider as GenreSpider
    from genrecrawl.crawl.spiders.monitor import MonitorSpider as MonitorSpider
    from genrecrawl.crawl.spiders.site import SiteSpider as SiteSpider
    from genrecrawl.errors import UserError as UserError

_MODULES = {
    "crawl": "api.crawling",
    "extract": "api.pages",
    "Classifier": "api.pages",
    "read_results": "api.results",
    "Results": "api.results",
    "UserError": "errors",
    "GenreSpider": "crawl.spiders.genre",
    "ExamplesSpider": "crawl.spiders.examples",
    "SiteSpider": "crawl.spiders.site",
    "MonitorSpider": "crawl.spiders.monitor",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"genrecrawl.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
