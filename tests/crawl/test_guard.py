"""Private addresses. Every address here is a loopback server of the test's own."""

from pathlib import Path

from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer, error

from tests.support.sites import html, redirect


class StandInResolver(CachingThreadedResolver):
    """Knows one domain, asks nobody, and notes what it was asked."""

    def getHostByName(self, name, timeout=()):
        with Path("lookups.txt").open("a") as lookups:
            print(name, file=lookups)
        if name.endswith("inside.example") or name == "127.0.0.1":
            return defer.succeed("127.0.0.1")
        return defer.fail(error.DNSLookupError(name))


RESOLVER = {"TWISTED_DNS_RESOLVER": f"{__name__}.StandInResolver"}


def test_links_and_redirects_into_the_users_network_are_refused(serve, crawl, tmp_path):
    inside = serve({"*": html("secret")})
    port = inside.server_port
    (tmp_path / "secret.html").write_text("secret")
    spellings = ["127.0.0.1", "2130706433", "0x7f.1", "localhost", "www.inside.example"]
    links = [f"http://{host}:{port}/{number}" for number, host in enumerate(spellings)]
    site = serve(
        {
            "/": html("Index", [*links, "/hop", "/file"]),
            "/hop": redirect(inside.url("/hopped")),
            "/file": redirect((tmp_path / "secret.html").as_uri()),
        }
    )
    ended = crawl(site, settings=RESOLVER)
    assert inside.log == []
    assert crawl.pages() == [site.url()]
    assert "private address (6)" in ended.stderr
    crawl(site, run="allowed", settings=RESOLVER | {"GENRECRAWL_PRIVATE_HOSTS": "inside.example"})
    assert inside.paths == ["/4"]


def test_robots_may_redirect_within_its_machine_but_not_further_inside(serve, crawl):
    inside = serve({"*": html("secret")})
    rules = serve({"/rules": "User-agent: *\nDisallow: /no"})
    near = serve({"/robots.txt": redirect(rules.url("/rules")), "*": html("Index", ["/no"])})
    elsewhere = f"http://www.inside.example:{inside.server_port}/"
    far = serve({"/robots.txt": redirect(elsewhere), "/": html("Index")})
    crawl(near, far, settings=RESOLVER)
    assert (inside.log, near.paths, far.paths) == ([], ["/"], [])


def test_a_host_in_allow_may_be_private_on_any_port(serve, crawl):
    other = serve({"/": html("other")})
    crawl(serve({"/": html("Index", [other.url()])}), allow="127.0.0.1")
    assert other.paths == ["/"]


def test_behind_a_proxy_no_name_is_resolved_here(serve, crawl, tmp_path):
    inside = serve({})
    proxy = serve({"*": html("Links", ["http://b.example/", inside.url()])})
    crawl("http://a.example/", settings=RESOLVER, env={"http_proxy": proxy.url("")})
    assert proxy.paths == ["http://a.example/", "http://b.example/"]
    lookups = tmp_path / "lookups.txt"
    assert not lookups.exists() or "example" not in lookups.read_text()
