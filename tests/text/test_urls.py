import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from w3lib.url import safe_url_string

from genrecrawl.errors import UserError
from genrecrawl.steering.scope import Scope
from genrecrawl.text.addresses import is_private_address, is_private_host
from genrecrawl.text.urls import from_user, host_of, normalise, resolve, site_of, without_secrets

BASE = "http://a.example/d/page?q=1"
PIECES = [
    *"/.?#&=%;:@[]\\|^ \t\n'\"~aZ09é\ud800",
    *("..", "%2e", "%7E", "%2F", "%zz", "%25", "//", "xn--", "0x7f", ":80", "utm_source=x"),
    ";jsessionid=1",
]
hrefs = st.builds(
    lambda start, rest: start + "".join(rest),
    st.sampled_from(["", "http://", "https://a.example/", "http://a"]),
    st.lists(st.sampled_from(PIECES), max_size=10),
)


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("/a#x", "/a"),
        ("/./b/../a", "/a"),
        ("/b/%2e%2E/a", "/a"),
        ("HTTP://A.Example:80/a", "/a"),
        ("//user:secret@a.example/a", "/a"),
        ("/a?utm_source=x&fbclid=y", "/a"),
        ("/a?", "/a"),
        ("/a?b=2&utm_medium=x&a=1", "/a?b=2&a=1"),
        ("/a;jsessionid=0A1B?x=1&PHPSESSID=abc", "/a?x=1"),
        ("/a?sid=0123456789abcdef0123", "/a"),
        ("/a?sid=42&session=keynote&ref=main", "/a?sid=42&session=keynote&ref=main"),
        ("/%7eme/%c3%a9%2f", "/~me/%C3%A9%2F"),
        ("/programação final.html", "/programa%C3%A7%C3%A3o%20final.html"),
        ("  \\x\\y\n.ht\tml ", "/x/y.html"),
        ("/100%/[1]|", "/100%25/%5B1%5D%7C"),
        ("?p=2", "/d/page?p=2"),
        ("http:x", "/d/x"),
        ("../../../x/", "/x/"),
        ("index.html", "/d/index.html"),
    ],
)
def test_normal_form(href, expected):
    assert normalise(href, BASE) == f"http://a.example{expected}"


@pytest.mark.parametrize(
    "href",
    ["http://[x", "javascript:go()", "mailto:a@b.c", "file:///etc", "//a:99999/", "/" + "a" * 3000],
    ids=lambda href: href[:20],
)
def test_bad_links_have_none(href):
    assert normalise(href, BASE) is None


def test_international_hosts_and_queries():
    assert normalise("http://São.example") == "http://xn--so-sia.example/"
    assert normalise("/é?q=é", BASE, "cp1252") == "http://a.example/%C3%A9?q=%E9"


def test_resolving_strips_only_the_fragment():
    assert resolve("x?PHPSESSID=1#top", BASE) == "http://a.example/d/x?PHPSESSID=1"


@settings(max_examples=600)
@given(hrefs)
def test_the_normal_form_is_final_and_is_what_scrapy_sends(href):
    if url := normalise(href, BASE):
        assert normalise(url) == normalise(f" {url}") == safe_url_string(url) == url


@given(st.text() | hrefs)
def test_whatever_a_user_writes_is_a_normal_url_or_none(text):
    url = from_user(text)
    assert url is None or normalise(url) == url


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" www.A.example/x ", "http://www.a.example/x"),
        ("<https://a.example>", "https://a.example/"),
        ("localhost:8000/x", "http://localhost:8000/x"),
        ("a.example:81", "http://a.example:81/"),
        ("url", None),
        ("3.14", None),
        ("me@a.example", None),
        ("ftp://a.example", None),
    ],
)
def test_urls_as_people_write_them(text, expected):
    assert from_user(text) == expected


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("www.dcc.ufmg.br:81", "ufmg.br"),
        ("a.b.co.uk", "b.co.uk"),
        ("me.github.io", "me.github.io"),
        ("docs.a.example", "a.example"),
        ("127.0.0.1:8000", "127.0.0.1"),
        ("[::1]:8000", "[::1]"),
    ],
)
def test_host_and_site(host, site):
    assert (host_of(f"http://{host}/x/y"), site_of(f"http://{host}/x/y")) == (host, site)


@pytest.mark.parametrize(
    ("allow", "deny", "url", "admitted"),
    [
        ([], [], "http://a.example/", True),
        (["a.example"], [], "https://www.a.example:8443/", True),
        (["a.example"], [], "http://nota.example/", False),
        (["a.example"], [], "http://a.example.evil.example/", False),
        (["HTTPS://A.example/"], [], "http://a.example/x", True),
        (["*.edu", ".ac.uk"], [], "http://x.ac.uk/", True),
        (["a.example:81"], [], "http://a.example/", False),
        (["a.example:80"], [], "http://a.example/", True),
        (["a.example"], ["b.a.example"], "http://c.b.a.example./", False),
        ([], ["são.example"], "http://xn--so-sia.example/", False),
        (["a.example/recipes/"], [], "https://www.a.example/recipes/soup?x=1", True),
        (["a.example/recipes/"], [], "http://a.example/recipes", True),
        (["a.example/recipes/"], [], "http://a.example/news/recipes/", False),
        (["HTTPS://A.example:8443/pão"], [], "https://a.example:8443/p%C3%A3o?page=2", True),
        (["a.example:8443/x/"], [], "https://a.example/x/", False),
        (["a.example/x/", "b.example"], [], "http://b.example/y", True),
        (["[::1]:81/x/"], [], "http://[::1]:81/x/y", True),
        ([], ["a.example/tag"], "http://a.example/tag/soup", False),
        ([], ["a.example/tag"], "http://a.example/tagine", True),
        ([], ["a.example/tag*"], "http://a.example/tagine", False),
        ([], ["a.example/go?to=http://b"], "http://a.example/go?to=http://b/c", False),
        ([], ["a.example/go?to="], "http://a.example/go?page=2", True),
        (["a.example"], ["/tag/"], "http://a.example/tag/soup", False),
    ],
)
def test_scope(allow, deny, url, admitted):
    assert Scope(allow, deny).admits(url) is admitted


def test_a_rule_that_is_no_domain_is_named():
    with pytest.raises(UserError, match="'a b' is not a domain"):
        Scope(["a b"])


@pytest.mark.parametrize(
    "host",
    [
        *("localhost", "LOCALHOST.", "a.localhost", "printer.local", "db.internal", "0", "127.1"),
        *("2130706433", "0x7f.0.0.1", "0177.0.0.1", "①②⑦.0.0.1", "10.0.0.1", "172.31.0.1"),
        *("192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1", "::1", "[::]", "[fd00::1]"),
        *("fe80::1%eth0", "[::ffff:10.0.0.1]", "[64:ff9b::7f00:1]", "[2002:7f00:1::]", "[fec0::1]"),
    ],
)
def test_private_hosts_in_every_spelling(host):
    assert is_private_host(host)


def test_public_hosts():
    hosts = ["a.example", "local.example", "10.example", "172.32.0.1", "[2a00::1]", "::ffff:b00:1"]
    assert not any(map(is_private_host, hosts))
    assert not is_private_address("11.0.0.1")


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("http://me:PW@a.org/r1,http://me:p@ss@a.org/r2", "http://a.org/r1,http://a.org/r2"),
        ("searxng:https://me:p/a#s?s@a.org:8888", "searxng:https://a.org:8888"),
        ("redis://:PW@a.org:6379/0", "redis://a.org:6379/0"),
        ("https://ghp_PW@a.org/", "https://a.org/"),
        (
            "Cannot read 'https://a.org/a.gz?X-Amz-Credential=A%2Fb&n=1&X-Amz-Signature=S': 403",
            "Cannot read 'https://a.org/a.gz?X-Amz-Credential=REDACTED&n=1"
            "&X-Amz-Signature=REDACTED': 403",
        ),
        (
            "http://a.org/?sig=S,http://a.org/?apiKey=K#top",
            "http://a.org/?sig=REDACTED,http://a.org/?apiKey=REDACTED#top",
        ),
        ("http://a.org/?key=AIzaSyD4kq0aaaaaaaaaa", "http://a.org/?key=REDACTED"),
        ("http://a.org/?next=/b?access_token=T", "http://a.org/?next=/b?access_token=REDACTED"),
    ],
)
def test_secrets_are_removed(given, shown):
    assert without_secrets(given) == shown == without_secrets(shown)


@pytest.mark.parametrize(
    "text",
    [
        "http://a.org/?author=ann&keyword=bread&design=1&key=price&code=404&bypass=1",
        "http://a.org:8080/@ann?mail=ann@b.org",
        "http://a.org?mail=ann@b.org and http://[::1]:80/@ann",
    ],
)
def test_what_is_no_secret_stays(text):
    assert without_secrets(text) == text
