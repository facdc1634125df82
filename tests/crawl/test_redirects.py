import threading
from collections import Counter

from tests.support.crawls import recipe
from tests.support.sites import Reply, html, in_turn, redirect


def refresh(url, wrap="{}"):
    return wrap.format(f'<meta http-equiv="refresh" content="0; url={url}">')


def test_no_page_is_lost_or_stored_twice(serve, crawl):
    starts = [
        "/chain",
        "/loop1",
        "/known",
        "/to-known",
        "/meta",
        "/noscript",
        "/flaky",
        "/self",
        "/back",
    ]
    site = serve(
        {
            "/": html("Index", starts),
            "/chain": redirect("/chain2", 301),
            "/chain2": redirect("end", 307),
            "/end": recipe("end"),
            "/loop1": redirect("/loop2"),
            "/loop2": redirect("/loop1"),
            "/known": html("known"),
            "/to-known": redirect("/known"),
            "/meta": html(head=refresh("/refreshed")),
            "/refreshed": html("refreshed"),
            "/noscript": html("content", head=refresh("/never", "<noscript>{}</noscript>")),
            "/flaky": in_turn(Reply(status=502), redirect("/after-retry")),
            "/after-retry": html("after"),
            "/back": redirect("/gate"),
            "/gate": redirect("/back;jsessionid=1"),
            "/back;jsessionid=1": html("back"),
            "/self": redirect("/self?utm_source=x"),
            "/self?utm_source=x": html("respelt"),
        }
    )
    crawl(site)
    stored = ["/", "/end", "/known", "/refreshed", "/noscript", "/after-retry", "/self", "/back"]
    assert sorted(crawl.pages()) == sorted(map(site.url, stored))
    assert {path for path, count in Counter(site.paths).items() if count > 1} == {"/flaky"}
    assert [(row["url"], row["found_on"]) for row in crawl.results()] == [
        (site.url("/end"), site.url())
    ]


def test_every_hop_obeys_robots_scope_and_the_budget(serve, crawl):
    proxy = serve(
        {
            "http://a.example/": html("Index", ["/1", "/2", "/3"]),
            "http://a.example/1": redirect("http://denied.example/"),
            "http://a.example/2": redirect("http://b.example/private"),
            "http://b.example/robots.txt": "User-agent: *\nDisallow: /private",
            "*": lambda request: redirect(f"{request.path}x"),
        }
    )
    options = {"deny": "denied.example", "env": {"http_proxy": proxy.url("")}}
    crawl("http://a.example/", max_pages=8, **options)
    assert len(proxy.paths) == 8
    crawl("http://a.example/", max_pages=100, **options)
    assert len(proxy.paths) == 3 + 21
    assert all(path.startswith("http://a.example/") for path in proxy.paths)


def test_cookies_from_redirects_are_kept_for_their_host(serve, crawl):
    def needs(cookie, page, otherwise):
        return lambda request: page if cookie in request.headers.get("Cookie", "") else otherwise

    proxy = serve(
        {
            "http://a.example/": needs(
                "one=1", html("In", ["/wall"]), redirect("/", **{"Set-Cookie": "one=1"})
            ),
            "http://a.example/wall": needs(
                "two=2",
                recipe("x", ["http://b.example/", "http://sub.a.example/"]),
                redirect("/ok"),
            ),
            "http://a.example/ok": redirect("/wall", **{"Set-Cookie": "two=2; Path=/"}),
            "*": html("elsewhere"),
        }
    )
    crawl("http://a.example/", env={"http_proxy": proxy.url("")})
    assert [row["url"] for row in crawl.results()] == ["http://a.example/wall"]
    others = [seen for seen in proxy.log if not seen.path.startswith("http://a.example")]
    assert len(others) == 4
    assert not any("Cookie" in seen.headers for seen in others)


def test_requests_that_set_one_cookie_at_the_same_time_are_all_followed(serve, crawl):
    together = threading.Barrier(3, timeout=60)

    def gated(request):
        if "ok=1" in request.headers.get("Cookie", ""):
            return html(request.path)
        together.wait()
        return redirect(request.path, **{"Set-Cookie": "ok=1"})

    site = serve({"/": html("Index", ["/a", "/b", "/c"]), "*": gated})
    crawl(site)
    assert len(crawl.pages()) == 4
