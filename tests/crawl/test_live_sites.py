"""What sites on the live web do: walls, CDNs, refusals, certificates and outsized answers."""

import gzip
import random
import ssl
import zlib
from datetime import UTC, datetime

import brotli
import pytest
import trustme

from tests.support.crawls import ONE_AT_A_TIME, recipe
from tests.support.sites import Reply, html, in_turn, redirect

CHECK = html("Checking your browser. <script>_cf_chl_opt={}</script>", title="Just a moment...")
CONSENT = html("We use cookies. Accept all or reject all.", title="Before you continue")
MANY = [f"/bread/recipe-{number}" for number in range(40)]


def test_a_host_behind_a_wall_is_left_alone_and_the_cause_is_counted(serve, crawl):
    packed = Reply(gzip.compress(CHECK.encode()), 403, {"Content-Encoding": "gzip"})
    walls = [CHECK, Reply(CHECK, 202), packed, Reply(CHECK, 503), CONSENT]
    walled = [serve({"/": html(links=MANY), "*": wall}) for wall in walls]
    consent = serve({"*": CONSENT})
    sender = serve({"/": html(links=MANY), "*": lambda to: redirect(consent.url(to.path))})
    good = serve({"/": recipe("good")})
    private = {"GENRECRAWL_PRIVATE_HOSTS": "*"}
    ended = crawl(*walled, sender, good, settings=ONE_AT_A_TIME | private)
    assert [len(site.paths) for site in walled] == [2] * 5
    assert (len(sender.paths), len(consent.paths)) == (3, 1)
    assert "bot check (4), consent wall (2)" in ended.stderr
    assert [row["url"] for row in crawl.results()] == [good.url()]


def test_a_bot_check_on_robots_txt_is_not_tried_again(serve, crawl):
    site = serve({"/robots.txt": Reply(CHECK, 503)})
    assert "robots.txt: bot check" in crawl(site, status=2).stderr
    assert len(site.log) == 1


def test_cdn_errors_and_a_403_with_retry_after_are_tried_again(serve, crawl):
    sites = [serve({"/": in_turn(Reply(status=code), recipe())}) for code in range(520, 531)]
    asks = serve({"/": in_turn(Reply(status=403, headers={"Retry-After": 2}), recipe())})
    crawl(*sites, asks)
    assert len(crawl.pages()) == 12
    assert asks.log[-1].time - asks.log[-2].time >= 2


def test_a_host_that_only_refuses_is_backed_off(serve, crawl):
    closed = serve({"*": Reply(status=403)})
    good = serve({"/": recipe()})
    ended = crawl(good, *map(closed.url, MANY), settings={"GENRECRAWL_MAX_WAIT": 1.5})
    assert len(closed.paths) <= 10
    assert f"{closed.host} (HTTP 403)" in ended.stderr


def test_a_long_header_line_and_a_large_sitemap_are_read(serve, crawl):
    site = serve({"/": Reply(recipe("a"), headers={"Link": "x" * 100_000}), "/last": recipe("b")})
    entry = f"<url><loc>{site.url('/last')}</loc></url>"
    site.routes["/sitemap.xml"] = Reply(
        f"<urlset>{(' ' * 1000 + '<url/>') * 35_000}{entry}</urlset>",
        headers={"Content-Type": "application/xml"},
    )
    crawl(site, sitemaps="yes")
    assert sorted(crawl.pages()) == [site.url(), site.url("/last")]


def test_allow_and_deny_take_paths(serve, crawl):
    links = ["/recipes/a", "/recipes/tag/b", "/news/c"]
    site = serve({"/recipes/": recipe("index", links), "*": recipe("page")})
    crawl(site.url("/recipes/"), allow=f"{site.host}/recipes/", deny=site.url("/recipes/tag/"))
    assert site.paths == ["/recipes/", "/recipes/a"]


@pytest.mark.parametrize("method", ["adaptive", "classic"])
def test_a_site_with_one_page_for_every_url_costs_little(serve, crawl, method):
    names = "about", "news", "shop", "help", "team", "blog", "jobs", "press"
    same = serve({"*": recipe("same", [(f"{name}/", name) for name in names])})
    links = [("../", "up"), *((f"{name}/index.html", name) for name in names)]
    echoing = serve({"*": lambda request: html(f"Welcome to {request.path}", links)})
    crawl(same, echoing, max_pages=400, method=method)
    assert len(same.paths) <= 100
    assert len(echoing.paths) <= 100


def test_dns_timeout_ends_a_lookup(crawl, tmp_path):
    (tmp_path / "slow_dns.py").write_text(
        "from scrapy.resolver import CachingThreadedResolver\n"
        "from twisted.internet.defer import Deferred\n"
        "class Resolver(CachingThreadedResolver):\n"
        "    def getHostByName(self, name, timeout=()):\n"
        "        return Deferred()\n"
    )
    settings = {"TWISTED_DNS_RESOLVER": "slow_dns.Resolver", "DNS_TIMEOUT": 0.2}
    ended = crawl("http://slow.example/", settings=settings, status=2)
    assert "DNS time-out" in ended.stderr


@pytest.fixture
def authority(tmp_path):
    """A certificate authority, and the environment that makes a crawl trust it."""
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    return trusted, {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}


def tls(authority, names=("127.0.0.1",), **options):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*names, **options).configure_cert(context)
    return context


@pytest.mark.parametrize("robots", [0, 1])
def test_certificates_are_checked_and_a_bad_one_is_named(serve, crawl, authority, robots):
    trusted, env = authority
    expired = tls(trusted, not_after=datetime(2001, 1, 1, tzinfo=UTC))
    nameless = tls(trusted, ["me@other.example"])
    contexts = tls(trusted), tls(trustme.CA()), expired, nameless, tls(trusted, ["other.example"])
    good, *bad = (serve({"/": recipe()}, tls=context) for context in contexts)
    misnamed = bad.pop().url().replace("127.0.0.1", "localhost")
    settings = {"ROBOTSTXT_OBEY": robots, "RETRY_TIMES": 0}
    ended = crawl(good, *bad, misnamed, settings=settings, env=env)
    assert crawl.pages() == [good.url()]
    [trust] = [line for line in ended.stderr.splitlines() if line.startswith("Trust:")]
    assert all(site.host in trust for site in bad)
    assert misnamed.split("/")[2] in trust
    assert "SSL_CERT_FILE" in trust
    assert "Traceback" not in ended.stderr
    assert not any(site.log for site in bad)


def test_a_host_that_was_not_trusted_is_crawled_once_it_is(serve, crawl, authority):
    trusted, env = authority
    site, other = (serve({"/": recipe()}, tls=tls(issuer)) for issuer in (trusted, trustme.CA()))
    assert "SSL_CERT_FILE" in crawl(site, other, status=2).stderr
    crawl(site, other, env=env)
    assert crawl.pages() == [site.url()]
    crawl(site, other, settings={"DOWNLOAD_VERIFY_CERTIFICATES": 0})
    assert crawl.pages() == [site.url(), other.url()]


def test_a_packed_body_that_was_cut_is_marked(serve, crawl):
    def packed(name, pack, coding, share):
        body = pack(recipe(name).replace("</p>", f" {random.randbytes(9000).hex(' ')}").encode())
        return Reply(body[: int(len(body) * share)], headers={"Content-Encoding": coding})

    codings = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress}
    routes = {
        f"/{coding}-{share}": packed(coding, pack, coding, share)
        for coding, pack in codings.items()
        for share in (0.7, 1)
    }
    crawl(*map(serve(routes).url, routes))
    marks = {row["url"].rpartition("/")[2]: row["truncated"] for row in crawl.results(True)}
    assert marks == {path[1:]: path.endswith("0.7") for path in routes}


def test_credentials_reach_their_host_alone_and_are_kept_nowhere(serve, crawl, authority):
    trusted, env = authority
    other = serve({"*": recipe("other")}, tls=tls(trustme.CA()))
    forged = serve({"*": recipe("forged")}, tls=tls(trustme.CA()))
    first = Reply(recipe("own", ["/away"]), headers={"Set-Cookie": "renewed=new"})
    own = serve({"/": first, "/away": redirect(other.url("/landed"))}, tls=tls(trusted))
    plain = serve({"/": recipe("plain")})
    headers = {"Authorization": "Bearer s3cret", "Cookie": "id=s3cret; renewed=old"}
    file = crawl.folder / "credentials.toml"
    lines = [f'{name} = "{value}"' for name, value in headers.items()]
    file.write_text("\n".join(f'["{s.host}"]\n' + "\n".join(lines) for s in (own, forged, plain)))
    settings = {
        "GENRECRAWL_CREDENTIALS": file,
        "LOG_LEVEL": "DEBUG",
        "DOWNLOAD_VERIFY_CERTIFICATES": 0,
    }
    ended = crawl(own, other, forged, plain, settings=settings, env=env)
    assert {seen.headers["Authorization"] for seen in own.log + plain.log} == {"Bearer s3cret"}
    assert own.log[-1].headers["Cookie"] == "id=s3cret; renewed=new"
    assert "/landed" in other.paths
    assert not forged.log
    assert "s3cret" not in f"{other.log}{ended.stdout}{ended.stderr}"
    assert not any(b"s3cret" in path.read_bytes() for path in crawl.path.iterdir())
