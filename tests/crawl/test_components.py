"""What other programs rely on: the components' paths, subclasses of the spiders, and the stats."""

import json
import weakref
from pathlib import Path

import pytest
from scrapy.exceptions import DropItem
from scrapy.utils.misc import load_object

from genrecrawl.api import GenreSpider
from genrecrawl.crawl.pipelines import ResultPipeline
from genrecrawl.steering.fetch import FetchResult
from tests.support import processes
from tests.support.crawls import TERMS, recipe
from tests.support.pages import read_visit
from tests.support.sites import Reply, html, in_turn, redirect

FIRST_RELEASE_PATHS = """
    addon.Addon loader.Loader lifecycle.Lifecycle scheduler.FrontierScheduler
    handler.PageDownloadHandler feeds.SafeCsvExporter
    middlewares.guards.ScopeMiddleware middlewares.guards.AddressMiddleware
    middlewares.guards.ContentTypeMiddleware middlewares.guards.BudgetMiddleware
    middlewares.robots.RobotsMiddleware middlewares.rendering.RenderingMiddleware
    middlewares.cookies.CookiesMiddleware middlewares.proxy.ProxyMiddleware
    middlewares.politeness.PolitenessMiddleware
    pipelines.ScoringPipeline pipelines.LogPipeline
    pipelines.FrontierPipeline pipelines.ResultPipeline
"""


@pytest.mark.parametrize("path", FIRST_RELEASE_PATHS.split())
def test_a_component_path_of_the_first_release_loads(path):
    assert isinstance(load_object(f"genrecrawl.crawl.{path}"), type)


class DropsStoredItems:
    def process_item(self, item):
        if getattr(item, "page", None) and item.page.url.endswith("/plain"):
            raise ValueError("broken on purpose")
        return item


class OwnSpider(GenreSpider):
    name = "own"
    custom_settings = {  # noqa: RUF012
        "DEPTH_LIMIT": 1,
        "ITEM_PIPELINES": {f"{__name__}.DropsStoredItems": 10.25},
    }

    def closed(self, reason):
        Path("stats.json").write_text(json.dumps(self.crawler.stats.get_stats(), default=str))


def test_a_subclass_crawls_and_its_stats_say_what_was_dropped_and_why(serve, scrapy, tmp_path):
    links = ["/plain", "/hidden", "/gone", "/picture", "/moved", "/secret", "http://out.test/"]
    site = serve(
        {
            "/robots.txt": Reply(b"User-agent: *\nDisallow: /secret"),
            "/": recipe("a", links),
            "/plain": in_turn(Reply(status=503), html("Nothing of note", ["/deep", "/deeper"])),
            "/hidden": Reply(b'<meta name="robots" content="noindex"><p>A bread recipe'),
            "/gone": Reply(status=404),
            "/picture": Reply(b"\0\1", headers={"Content-Type": "image/png"}),
            "/moved": redirect("/"),
        }
    )
    arguments = {"seeds": site.url(), "deny": "out.test", "method": "classic", "threshold": 0.3}
    settings = {"SPIDER_MODULES": __name__}
    scrapy(*processes.crawl_arguments("own", settings, **TERMS, **arguments))
    stats = json.loads((tmp_path / "stats.json").read_text())
    ours = {key.partition("/")[2]: n for key, n in stats.items() if key.startswith("genrecrawl/")}
    assert ours == {
        "relevant": 1,
        "retries": 1,
        "visits/page": 3,
        "visits/redirect": 1,
        "visits/http_error": 1,
        "visits/unreadable": 1,
        "visits/refused": 1,
        "dropped/page/not_relevant": 1,
        "dropped/page/noindex": 1,
        "dropped/http_error/http_404": 1,
        "dropped/unreadable/unsupported_type": 1,
        "dropped/refused/robots_txt": 1,
        "dropped/link/out_of_scope": 1,
        "dropped/link/too_deep": 2,
    }


def test_a_page_is_freed_at_once_though_scrapy_keeps_its_item():
    visit, page = read_visit("http://a.test/", 200, {}, recipe().encode(), 0)
    item, freed = FetchResult(None, visit, page), weakref.ref(page)
    assert page.markdown
    del page
    with pytest.raises(DropItem):
        ResultPipeline(None, None).process_item(item)
    assert freed() is None
