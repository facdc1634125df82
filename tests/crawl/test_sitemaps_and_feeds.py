"""Sitemaps and feeds: in a crawl, and in the monitor's search for new pages."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from genrecrawl.page.record import Entry
from genrecrawl.page.sitemaps import is_sitemap, read_sitemap
from genrecrawl.steering.sitemaps import in_date_range
from genrecrawl.want.topic import Topic
from tests.support.crawls import recipe
from tests.support.processes import crawl_arguments
from tests.support.sites import Reply, html

MAY_2 = datetime(2024, 5, 2, 8, tzinfo=UTC).timestamp()
FEED_LINK = '<link rel="alternate" type="application/rss+xml" href="/feed">'


def xml(text):
    return Reply(text, headers={"Content-Type": "application/xml"})


def rss(*paths, date="Thu, 02 May 2024 08:00:00 GMT"):
    items = (f"<item><link>{path}</link><pubDate>{date}</pubDate></item>" for path in paths)
    return f"<rss><channel><link>/</link>{''.join(items)}</channel></rss>"


def urlset(*paths, lastmod="2024-05-02"):
    entries = (f"<url><loc>{path}</loc><lastmod>{lastmod}</lastmod></url>" for path in paths)
    return f"<urlset>{''.join(entries)}</urlset>"


@pytest.fixture
def monitor(scrapy, crawl):
    def call(**arguments):
        ended = scrapy(*crawl_arguments("monitor", run=crawl.path, **arguments))
        assert ended.returncode == 0, ended.stderr
        return ended.stderr

    return call


@pytest.mark.parametrize(
    "body",
    [
        rss("/a").replace("<item>", "<item><title>Rye</title>"),
        '<?xml version="1.0"?><!-- x --><feed xmlns="http://www.w3.org/2005/Atom"><entry>'
        '<link rel="replies" href="/c"/><link href="/a"/><title>Rye</title>'
        "<published>2024-05-02T10:00:00+02:00</published></entry></feed>",
        '<rdf:RDF xmlns:rdf="r" xmlns:dc="d"><item><title>Rye</title><link>/a</link>'
        "<dc:date>2024-05-02T08:00Z</dc:date></item></rdf:RDF>",
        '<urlset xmlns:n="n"><url><loc>/a</loc><n:news><n:title>Rye</n:title>'
        "<n:publication_date>2024-05-02T08:00:00Z</n:publication_date></n:news></url></urlset>",
    ],
)
def test_an_entry_has_its_title_and_date(body):
    assert is_sitemap(body.encode()) and is_sitemap(body.encode("utf-16"))
    assert not is_sitemap(f"<!doctype html><p>{body}".encode())
    pages, _ = read_sitemap(body.encode(), "http://a.example/feed")
    assert pages == {"http://a.example/a": Entry("Rye", MAY_2)}


def test_dates_rule_out_only_what_they_prove():
    entries = {"published": Entry("", MAY_2), "modified": Entry("", None, MAY_2), "bare": Entry()}

    def kept(**days):
        return list(in_date_range(entries, Topic("t", ("a",), **days)))

    assert kept(since="2024-05-02", until="2024-05-02") == list(entries)
    assert kept(since="2024-06-01") == ["bare"]
    assert kept(until="2024-04-01") == ["modified", "bare"]


@pytest.mark.parametrize("mode", ["auto", "no"])
def test_only_a_site_with_results_has_its_sitemap_and_feed_read(serve, crawl, mode):
    barren = serve({"/": html("Nothing here."), "/robots.txt": "Sitemap: /map.xml"})
    pages = {f"/{name}": FEED_LINK + recipe(name) for name in ("rye", "oat", "spelt")}
    site = serve(
        {"/robots.txt": "Sitemap: /map.xml", "/map.xml": xml(urlset("/oat")), **pages}
        | {"/feed": xml(rss("/spelt"))}
    )
    ended = crawl(site.url("/rye"), barren, sitemaps=mode)
    expected = ["/feed", "/map.xml", "/oat", "/rye", "/spelt"] if mode == "auto" else ["/rye"]
    assert (sorted(site.paths), barren.paths) == (expected, ["/"])
    assert f"from {len(expected) + 1} requests" in ended.stderr


def test_feeds_and_sitemaps_are_seeds_and_their_dates_serve_the_topic(serve, crawl, tmp_path):
    topic = tmp_path / "bread.toml"
    topic.write_text('genre = ["recipe"]\ncontent = ["bread"]\nsince = "2024-01-01"')
    site = serve(
        {
            "/feed": Reply(rss("/rye"), headers={"Content-Type": "application/rss+xml"}),
            "/index.xml": xml(
                "<sitemapindex><sitemap><loc>/map.xml</loc></sitemap></sitemapindex>"
            ),
            "/map.xml": xml(urlset("/oat")),
            "/old.xml": xml(urlset("/stale", lastmod="2019-03-01")),
            **{f"/{name}": recipe(name) for name in ("rye", "oat", "stale")},
        }
    )
    crawl(*map(site.url, ["/feed", "/index.xml", "/old.xml"]), topic=topic)
    assert sorted(crawl.pages()) == [site.url("/oat"), site.url("/rye")]


def test_the_monitor_finds_new_pages_and_diff_lists_them(serve, crawl, monitor, command):
    names = ["rye", "oat", "listed", "fed", "mapped", "second", "a", "b", "late"]
    pages = {f"/{name}": FEED_LINK + recipe(name) for name in names}
    site = serve({"/": html("Our loaves.", ["/rye", "/oat"]), **pages})
    site.routes |= {"/robots.txt": "Sitemap: /map.xml", "/map.xml": xml(urlset("/rye"))}
    site.routes["/feed"] = xml(rss("/rye"))
    crawl(site, sitemaps="auto")
    site.routes |= {
        "/": html("Our newest loaves.", ["/listed", "/a", "/b", "/page/2"]),
        "/page/2": html("Older loaves.", ["/second", "/rye", "/oat"]),
        "/feed": xml(rss("/fed", "/rye")),
        "/map.xml": xml(urlset("/rye", "/mapped", "/broken")),
        "/broken": Reply(status=503),
    }
    assert "new page" not in monitor(discover=0)
    assert "with 6 results" in monitor(max_pages=40)
    found = {row["url"] for row in crawl.results()}
    assert found == {site.url(f"/{name}") for name in names[:-1]}
    changes = json.loads(command("diff", crawl.path, "--json").stdout)["changes"]
    new = {row["url"] for row in changes if (row["event"], row["detail"]) == ("new", "a result")}
    assert new == found - {site.url("/rye"), site.url("/oat")}

    site.routes["/broken"] = recipe("mended")
    assert "Found 1 new page, with 1 result" in monitor(max_pages=40)


def test_true_lastmod_dates_spare_revisits(serve, crawl, monitor):
    paths = [f"/loaf-{letter}" for letter in "abcdefghijkl"]
    site = serve({path: recipe(path[-1] * 3) for path in paths})
    site.routes |= {"/robots.txt": "Sitemap: /map.xml", "/map.xml": xml(urlset(*paths))}
    crawl(site.url("/map.xml"), sitemaps="auto")
    assert "spared" not in monitor(due=0)  # nothing has been proved yet

    tomorrow = (datetime.now(UTC) + timedelta(days=1)).date()
    updated = urlset(paths[0], lastmod=tomorrow)[:-9] + urlset(*paths[1:])[8:]
    site.routes |= {"/map.xml": xml(updated), paths[0]: recipe("changed")}
    site.log.clear()
    said = monitor(due=0)
    assert "spared 10 revisits" in said and "1 changed" in said
    assert len(site.paths) == 3  # the sitemap, the changed page and one check
