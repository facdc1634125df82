import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.page.rights import opt_outs
from genrecrawl.page.site_rights import SiteRights
from tests.support.pages import read_page

BY = "https://creativecommons.org/licenses/by/4.0/"
TDM, NO_TRAINING = "tdm-reservation", "content-signal:ai-train=no"


def page(markup="", path="/a/b", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    body = f"<html><head>{markup}<p>Some text.</p></html>".encode()
    return read_page(f"http://site.example{path}", body, {"content-type": "text/html", **headers})


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def json_ld(kind, license):
    item = json.dumps({"@type": kind, "license": license})
    return f'<script type="application/ld+json">{item}</script>'


def tdmrep(*rules):
    return json.dumps([{"location": place, TDM: value} for place, value in rules]).encode()


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f'<link rel="license" href="{BY}">', BY),
        ('<a rel="noopener License" href="/terms">Terms</a>', "http://site.example/terms"),
        (json_ld("Article", BY), BY),
        (json_ld("Article", [{"@type": "CreativeWork", "url": BY}]), BY),
        (meta("DC.rights", BY), BY),
        (f'<div itemscope><meta itemprop="license" content="{BY}"></div>', BY),
        (f'<footer>Text is available under <a href="{BY}">CC BY</a></footer>', BY),
        (f'<footer>Photo by Ann, <a href="{BY}">CC BY</a></footer>', None),
        (f'<p>We discuss <a href="{BY}">CC BY</a></p>', None),
        (f'<figure><img src=a><a rel="license" href="{BY}">CC BY</a></figure>', None),
        (f'<div itemtype="/ImageObject"><meta itemprop="license" content="{BY}"></div>', None),
        (json_ld("ImageObject", BY), None),
        (json_ld("Article", "All rights reserved"), None),
        ('<a rel="license" href="javascript:alert(1)">x</a><a rel="license">y</a>', None),
    ],
)
def test_only_a_licence_for_the_page_counts(markup, expected):
    assert page(markup).license == expected


def test_a_licence_may_come_in_the_link_header():
    assert page(link=f'</s.css>; rel=preload, <{BY}>; rel="license"').license == BY


@pytest.mark.parametrize(
    ("markup", "headers", "expected"),
    [
        (meta("robots", "index, NoAI"), {}, ["noai"]),
        ("", {"x_robots_tag": "noai"}, ["noai"]),
        ("", {"x_robots_tag": "otherbot: noai"}, []),
        (meta("robots", "noimageai"), {}, []),
        (meta(TDM, "1"), {}, [TDM]),
        (meta(TDM, "yes"), {}, []),
        ("", {"tdm_reservation": "1"}, [TDM]),
        (meta(TDM, "0"), {"tdm_reservation": "1"}, []),
        ("", {"content_signal": "search=no, ai-train=no, ai-input=yes"}, [NO_TRAINING]),
    ],
)
def test_what_a_page_reserves(markup, headers, expected):
    assert opt_outs(page(markup, **headers)) == expected


def test_the_first_rule_of_tdmrep_json_counts_unless_the_page_speaks():
    site = SiteRights(b"", tdmrep(("/free/", 0), ("/*.pdf$", 0), ("/", 1), ("/a/", 0)))
    assert opt_outs(page(path="/a/b"), site) == [TDM]
    assert opt_outs(page(path="/free/b"), site) == opt_outs(page(path="/a.pdf"), site) == []
    assert opt_outs(page(tdm_reservation="0"), site) == []


@pytest.mark.parametrize("body", [b"<html>", b"[" * 100_000, b"[1, {}]", b'[{"location": 1}]'])
def test_a_broken_tdmrep_json_reserves_nothing(body):
    assert opt_outs(page(), SiteRights(body, body)) == []


@pytest.mark.parametrize(
    ("robots_txt", "expected"),
    [
        ("User-agent: *\nContent-Signal: search=yes,ai-train=no\nAllow: /", [NO_TRAINING]),
        ("User-agent: *\n# Content-Signal: ai-train=no\nContent-Signal: ai-train=yes", []),
        ("User-agent: *\nContent-Signal: /b/ ai-train=no", []),
        ("User-agent: *\nContent-Signal: /a/ ai-train=yes\nContent-Signal: ai-train=no", []),
        ("User-agent: Googlebot\nContent-Signal: ai-train=no", []),
        ("User-agent: *\nContent-Signal: ai-train=no\nUser-agent: genrecrawl\nAllow: /", []),
        ("content-signal: AI-Input = No", ["content-signal:ai-input=no"]),
        (
            "User-agent: gptbot/1.2\n\nUser-agent: CCBot\nDisallow: /",
            ["robots.txt:CCBot", "robots.txt:GPTBot"],
        ),
        ("User-agent: GPTBot\nDisallow: /\nAllow: /a/", []),
        ("User-agent: GPTBot\nDisallow:\nUser-agent: Bingbot\nDisallow: /", []),
        ("User-agent: OAI-SearchBot\nDisallow: /", []),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_robots_txt_reserves(robots_txt, expected, encoding):
    body = robots_txt.replace("\n", "\r\n").encode(encoding)
    assert opt_outs(page(), SiteRights(body)) == expected


@given(st.text("ab*", max_size=6), st.booleans(), st.text("ab", max_size=6))
def test_patterns_match_as_their_regular_expressions_would(pattern, anchored, path):
    end = "$" if anchored else ""
    site = SiteRights(b"", tdmrep((f"/{pattern}{end}", 1)))
    expected = re.match(pattern.replace("*", ".*") + end, path)
    assert bool(site.tdm_reservation(f"http://site.example/{path}")) == bool(expected)
