import pytest

from genrecrawl.page.robots import MAX_ROBOTS_BYTES, Robots
from genrecrawl.steering.pacing import retry_after

AGENT = "genrecrawl/1.0 (a focused crawler)"
PLAIN = "User-agent: *\nDisallow: /não\nCrawl-delay: 1.5\n"


@pytest.mark.parametrize(
    "body",
    [
        *(PLAIN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.replace(": ", "\xa0:\t").replace("\n", " # why\r\n\r\n").encode(),
        PLAIN.replace("1.5", "1,5").encode(),
        PLAIN.replace("1.5", "1.5 seconds").encode(),
        b"# filler\n" * 60_000 + PLAIN.encode(),
    ],
    ids=lambda body: repr(body[:16]),
)
def test_files_as_editors_save_them(body):
    robots = Robots(body, AGENT)
    assert not robots.allows("http://a.example/n%C3%A3o/x")
    assert robots.allows("http://a.example/sim")
    assert robots.delay == 1.5


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("User-agent: *\nDisallow: /a\nAllow: /a/b", "/a/b/c", True),
        ("User-agent: *\nAllow: /a\nDisallow: /a/b", "/a/b/c", False),
        ("User-agent: *\nDisallow: /a\nAllow: /a", "/a", True),
        ("User-agent: *\nDisallow: /*.pdf$", "/x/y.pdf", False),
        ("User-agent: *\nDisallow: /*.pdf$", "/x/y.pdf?z", True),
        ("User-agent: *\nDisallow: /%7Eme", "/~me/", False),
        ("User-agent: *\nDisallow: /\nUser-agent: GENRECRAWL/2\nDisallow:", "/a", True),
        ("User-agent: genre\nUser-agent: crawler\nDisallow: /", "/a", True),
        ("User-agent: genrecrawl\nDisallow: /a\nUser-agent: genrecrawl\nDisallow: /b", "/a", False),
        ("User-agent: other\nUser-agent: genrecrawl\nDisallow: /", "/a", False),
        ("User-agent: *\nDisallow: /\nAllow: /index.html", "/", False),
        ("User-agent: *\nDisallow: /\nAllow: /index.html", "/index.html", True),
        ("<html>Not found</html>", "/a", True),
    ],
)
def test_rfc_9309(rules, path, allowed):
    assert Robots(rules.encode(), AGENT).allows(f"http://a.example{path}") is allowed


def test_a_rule_cut_by_the_size_limit_is_dropped_whole():
    head = b"User-agent: *\nDisallow: /\n#".ljust(MAX_ROBOTS_BYTES - 9, b"#")
    assert not Robots(head + b"\nAllow: /public", AGENT).allows("http://a.example/private")


@pytest.mark.parametrize(
    ("value", "server_date", "seconds"),
    [
        (" 120 ", "", 120),
        ("-5", "", 0),
        ("Thu, 01 Jan 1970 00:01:00 GMT", "", 50),
        ("Sun Nov  6 08:50:07 1994", "Sunday, 06-Nov-94 08:49:37 GMT", 30),
        ("soon", "", None),
        ("nan", "", None),
    ],
)
def test_retry_after(value, server_date, seconds):
    assert retry_after(value, 10.0, server_date) == seconds
