"""Where requests go, and when a crawl stops."""

import gzip
import time

import pytest

from tests.support.crawls import ONE_AT_A_TIME, recipe
from tests.support.sites import Reply, html

WIDE = {"CONCURRENT_REQUESTS": 16, "CONCURRENT_REQUESTS_PER_DOMAIN": 16}


def fan(count=200, page=None):
    leaf = page or (lambda request: html(f"page {request.path}"))
    return {"/": html("Index", [f"/p{number}" for number in range(count)]), "*": leaf}


def test_exactly_the_budget_reaches_the_site_and_a_larger_one_continues(serve, crawl):
    site = serve(fan())
    ended = crawl(site, max_pages=10, settings=WIDE)
    assert len(site.paths) == 10
    assert "budget of 10 requests is spent" in ended.stderr
    assert "-a max_pages=20" in ended.stderr
    crawl(site, max_pages=10, settings=WIDE)
    crawl(site, max_pages=25, settings=WIDE)
    assert len(site.paths) == len(set(site.paths)) == 25


def test_a_server_that_closes_each_connection_costs_no_requests(serve, crawl):
    def old_style(request):
        body = fan()["/"].encode()
        head = f"HTTP/1.0 200 OK\r\nContent-Length: {len(body)}\r\n\r\n"
        request.wfile.write(head.encode() + body)
        time.sleep(0.05)

    site = serve({"*": old_style})
    crawl(site, max_pages=20, settings=ONE_AT_A_TIME)
    assert len(site.paths) == len(crawl.pages()) == 20


def test_spellings_of_one_url_cost_one_request_and_bad_links_none(serve, crawl):
    site = serve({"*": html("a page"), "/base/": html("", ["x"], head='<base href="/other/">')})
    same = ["/a", "/a#x", "/./a", "/a?utm_source=x", f"HTTP://{site.host}/b/../a", "\n /a\t"]
    bad = ["http://[x", "javascript:void(0)", "mailto:x@example.org", "file:///nowhere"]
    other = ["/a?page=2", "/com espaço", "\\back\\slash", "/base/"]
    site.routes["/"] = html("Index", [*bad, *same, *other])
    crawl(site)
    assert sorted(site.paths) == [
        *("/", "/a", "/a?page=2", "/back/slash", "/base/", "/com%20espa%C3%A7o", "/other/x")
    ]


def test_traps_take_a_small_share_and_the_crawl_ends(serve, crawl):
    def trap(request):
        if request.path.startswith("/calendar"):
            month = int(request.path.partition("=")[2])
            return html(f"No events in month {month}", [f"/calendar?month={month + 1}"])
        return html("Go deeper", ["more/"])

    chain = {f"/real{n}": recipe(f"r{chr(97 + n)}", [f"/real{n + 1}"]) for n in range(20)}
    start = html("Index", ["/calendar?month=1", "/grow/", "/real0"])
    site = serve({"/": start, **chain, "/real20": html("The end"), "*": trap})
    crawl(site, max_pages=1000, method="classic")
    assert set(chain) <= set(site.paths)
    assert len(site.paths) < 150


def test_scope_holds_for_links(serve, crawl):
    hosts = ["http://a.example/", "http://www.a.example/", "http://no.a.example/", "http://b.test/"]
    proxy = serve({"*": html("Links", hosts)})
    crawl(hosts[0], allow="a.example", deny="no.a.example", env={"http_proxy": proxy.url("")})
    assert sorted(proxy.paths) == hosts[:2]


def test_sitemaps_lead_to_pages_that_no_link_does(serve, crawl):
    site = serve({"/": html("Index"), "/hidden": recipe("hidden")})
    index = f"<sitemapindex><sitemap><loc>{site.url('/a.xml.gz')}</loc></sitemap></sitemapindex>"
    listing = f"<urlset><url><loc>{site.url('/hidden')}</loc></url></urlset>"
    site.routes |= {
        "/robots.txt": f"Sitemap: {site.url('/index.xml')}",
        "/index.xml": Reply(index, headers={"Content-Type": "application/xml"}),
        "/a.xml.gz": Reply(gzip.compress(listing.encode()), 200, {"Content-Type": "x/gzip"}),
    }
    crawl(site, run="without")
    assert site.paths == ["/"]
    crawl(site, sitemaps="yes")
    assert [row["url"] for row in crawl.results()] == [site.url("/hidden")]


@pytest.mark.parametrize(
    ("rule", "requests", "said"),
    [
        ({"max_relevant": 2}, 3, "as were asked for"),
        ({"dry_after": 4}, 8, "found nothing"),
        ({"max_depth": 0}, 1, "no link is left"),
        ({"max_depth": 1}, 21, "no link is left"),
    ],
)
def test_stop_rules(serve, crawl, rule, requests, said):
    routes = fan(20, lambda request: html(request.path, [f"{request.path}/deeper"]))
    site = serve(routes | {f"/p{number}": recipe(f"n{number}") for number in range(3)})
    ended = crawl(site, method="classic", threshold=0.4, settings=ONE_AT_A_TIME, **rule)
    assert len(site.paths) == requests
    assert said in ended.stderr


def test_time_runs_out(serve, crawl):
    site = serve(fan(2000))
    ended = crawl(site, max_time="3s", settings={"DOWNLOAD_DELAY": 0.1})
    assert "its time is up" in ended.stderr
    assert len(site.paths) <= 31


def test_scrapys_own_stop_rule_counts_relevant_pages(serve, crawl):
    site = serve(fan(50, lambda request: recipe(request.path[1:])))
    settings = ONE_AT_A_TIME | {"CLOSESPIDER_ITEMCOUNT": 3}
    ended = crawl(site, method="classic", threshold=0.4, settings=settings)
    assert "as were asked for" in ended.stderr
    assert 4 <= len(site.paths) <= 5
