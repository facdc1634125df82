"""What other programs rely on: subclasses of the spiders, and the stats."""

import json
from pathlib import Path

from genrecrawl.api import GenreSpider
from tests.support import processes
from tests.support.crawls import TERMS, recipe
from tests.support.sites import Reply, html, in_turn, redirect


class OwnSpider(GenreSpider):
    name = "own"
    custom_settings = {"DEPTH_LIMIT": 1}  # noqa: RUF012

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


class AddsFields(GenreSpider):
    name = "adds"

    def own_fields(self, response):
        if response.url.endswith("/broken"):
            raise ValueError("broken on purpose")
        return {"heading": response.css("title::text").get(), "path": Path("a")}


class Parses(GenreSpider):
    name = "parses"

    def parse(self, response):
        yield {}


def test_a_spiders_own_fields_are_in_every_row(serve, scrapy, command, tmp_path):
    site = serve({"/": recipe("a", ["/broken", "/x"]), "/broken": recipe("b"), "/x": html("Golf")})
    settings, arguments = {"SPIDER_MODULES": __name__}, {"seeds": site.url(), "run": "r", **TERMS}
    ended = scrapy(*processes.crawl_arguments("adds", settings, **arguments), "-O", "feed.jsonl")
    assert "own_fields failed" in ended.stderr
    command("export", tmp_path / "r", "--all", "-o", tmp_path / "all.jsonl")
    for name, more in ("feed", {}), ("all", {site.url("/x"): "a"}):
        rows = list(map(json.loads, (tmp_path / f"{name}.jsonl").read_text().splitlines()))
        expected = {site.url(): "a", site.url("/broken"): None, **more}
        assert {row["url"]: row["path"] for row in rows} == expected
        assert "Bread recipe a" in [row["heading"] for row in rows]


def test_overriding_parse_names_the_hook(scrapy):
    ended = scrapy(*processes.crawl_arguments("parses", {"SPIDER_MODULES": __name__}, **TERMS))
    assert ended.returncode == 2
    assert "own_fields(self, response)" in ended.stderr
