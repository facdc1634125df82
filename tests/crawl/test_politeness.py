"""What the servers' own logs show. A gap may be longer than asked for, but never shorter."""

import time
from email.utils import formatdate
from itertools import pairwise

from tests.support.crawls import recipe
from tests.support.sites import Reply, html, in_turn, redirect


def fan(count):
    return {"/": html("Index", [f"/p{number}" for number in range(count)]), "*": html("a page")}


def gaps(site):
    return [later.time - earlier.time for earlier, later in pairwise(site.log)]


def test_the_defaults_are_polite(serve, scrapy):
    site = serve(fan(1))
    ended = scrapy(
        "crawl", "genre", "-a", "genre=recipe", "-a", f"seeds={site.url()}", "-L", "INFO"
    )
    assert [seen.path for seen in site.log] == ["/robots.txt", "/", "/p0"]
    assert min(gaps(site)) >= 1
    assert site.log[1].headers["User-Agent"].startswith("genrecrawl/")
    assert "Spider opened" in ended.stderr
    assert "TelnetConsole" not in ended.stderr
    assert "RemoteControl" not in ended.stderr


def test_robots_and_its_delay_hold_for_the_whole_run(serve, crawl):
    robots = "\ufeffUser-Agent: GenreCrawl\r\nDisallow: /p1\r\ncrawl-delay: 0.3\r\n"
    site = serve(fan(6) | {"/robots.txt": redirect("/r/robots.txt"), "/r/robots.txt": robots})
    crawl(site, max_pages=3)
    first = len(site.log)
    crawl(site, max_pages=10)
    assert sorted(site.paths) == ["/", "/p0", "/p2", "/p3", "/p4", "/p5"]
    spaced = gaps(site)
    del spaced[first], spaced[0]  # until the file is read, its delay is unknown
    assert min(spaced) >= 0.3


def test_nofollow_and_noindex_in_tags_and_headers(serve, crawl):
    meta = '<meta name="ROBOTS" content="{}">'.format
    site = serve(
        {
            "/": html("Index", ["/a", "/b", "/c", "/d"]) + '<a rel="nofollow" href="/no">x</a>',
            "/a": recipe("a", ["/no"], head=meta("nofollow")),
            "/b": Reply(recipe("b", ["/no"]), headers={"X-Robots-Tag": "nofollow"}),
            "/c": recipe("c", ["/yes"], head=meta("noindex")),
            "/d": Reply(recipe("d"), headers={"X-Robots-Tag": "noindex"}),
        }
    )
    crawl(site, extra=["-O", "feed.csv"])
    assert sorted(site.paths) == ["/", "/a", "/b", "/c", "/d", "/yes"]
    assert {row["url"] for row in crawl.results()} == {site.url("/a"), site.url("/b")}
    assert site.url("/c") not in (crawl.folder / "feed.csv").read_text()


def test_pages_wait_while_robots_fails_and_other_hosts_go_on(serve, crawl):
    broken = serve(fan(1) | {"/robots.txt": Reply(status=503)})
    silent = serve(fan(1) | {"/robots.txt": lambda request: silent.closing.wait(60) and None})
    late = serve(fan(1) | {"/robots.txt": in_turn(Reply(status=500), "")})
    fine = serve(fan(1))
    ended = crawl(broken, silent, late, fine, settings={"DOWNLOAD_TIMEOUT": 1.5})
    assert (broken.paths, silent.paths) == ([], [])
    assert late.paths == fine.paths == ["/", "/p0"]
    assert f"{broken.host} (robots.txt: HTTP 503)" in ended.stderr
    assert f"{silent.host} (robots.txt: time-out)" in ended.stderr
    del broken.routes["/robots.txt"], silent.routes["/robots.txt"]
    crawl()
    assert broken.paths == silent.paths == ["/", "/p0"]


def test_broken_https_does_not_hold_up_the_same_hosts_http(serve, crawl):
    links = ["https://a.example/secure", "http://a.example/plain"]
    proxy = serve({"http://a.example/": html("Index", links), "*": html("plain")})  # no tunnels
    env = {"http_proxy": proxy.url(""), "https_proxy": proxy.url("")}
    ended = crawl("http://a.example/", method="classic", env=env)
    assert "http://a.example/plain" in crawl.pages()
    assert "no link is left" in ended.stderr


def test_retry_after_makes_that_host_alone_wait(serve, crawl):
    def until(request):
        return Reply(status=503, headers={"Retry-After": formatdate(time.time() + 4, usegmt=True)})

    seconds = serve({"/": in_turn(Reply(status=429, headers={"Retry-After": "3"}), html("ok"))})
    date = serve({"/": in_turn(until, html("ok"))})
    tomorrow = serve({"/": Reply(status=503, headers={"Retry-After": "86400"})})
    fine = serve(fan(5))
    ended = crawl(seconds, date, tomorrow, fine)
    assert gaps(seconds)[-1] >= 3
    assert gaps(date)[-1] >= 3
    assert {seconds.url(), date.url()} <= set(crawl.pages())
    assert fine.log[1].time < seconds.log[-1].time
    assert f"{tomorrow.host} (HTTP 503 with Retry-After)" in ended.stderr
    crawl()
    assert len(tomorrow.log) == 2


def test_a_host_that_stalls_holds_up_no_other(serve, crawl):
    """The slow host answers only once the other is done, and has the better links."""

    def last(request):
        if len(fast.paths) == 41:
            slow.closing.set()
        return html(request.path)

    good = [(f"/bread-recipe-{number}", "bread recipe") for number in range(60)]
    slow = serve({"/": recipe("s", good), "*": lambda _: slow.closing.wait(100) and html("late")})
    fast = serve(fan(40) | {"*": last})
    crawl(slow, fast, max_pages=70, settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 16})
    assert len(fast.paths) == 41
    assert len(crawl.pages()) == 70


def test_a_failing_host_is_asked_ever_more_slowly(serve, crawl):
    site = serve(fan(100) | {"*": Reply(status=502)})
    crawl(site, max_pages=7, settings={"RETRY_ENABLED": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert all(gap >= least for gap, least in zip(gaps(site)[-3:], (0.5, 1, 2), strict=True))
