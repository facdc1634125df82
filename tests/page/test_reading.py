import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl import limits, reading
from genrecrawl.page import document, layout, parsing, pdf_worker
from genrecrawl.page.fingerprints import FINGERPRINT_BYTES, group_duplicates
from genrecrawl.page.record import Page
from genrecrawl.page.sitemaps import read_sitemap
from genrecrawl.page.twins import group_twins
from genrecrawl.page.visit import Outcome, Response
from genrecrawl.reading import TextIsEnough, glance_at, read, read_document
from tests.support.documents import pdf

URL = "http://a.example/page"
PROSE = (
    "<p>Learn to join a cutting of an old apple variety to a young rootstock, and take two trees "
    "home at the end of the day. No experience is needed, and we lend you a knife and tape.</p>"
    "<p>The morning is spent on practice cuts in willow, and the afternoon on the real thing. "
    "Bring your lunch and a bucket, and wear clothes that may get muddy.</p>"
)
PAGE = f"<title>Grafting</title><nav><a href=/>Home</a></nav><h1>Grafting</h1>{PROSE * 5}"


def response(body, url=URL, content_type="text/html"):
    body = body.encode() if isinstance(body, str) else body
    return Response(url, 200, {"content-type": content_type}, body)


def fail(*_):
    raise RecursionError


class WantsNothing(TextIsEnough):
    needs_blocks = False


def test_a_page_that_is_turned_down_keeps_its_links_and_is_never_laid_out(monkeypatch):
    monkeypatch.setattr(document, "lay_out", fail)
    kept = read(response(PAGE), WantsNothing())
    assert kept.glanced and not kept.blocks and kept.links[0].in_frame
    assert kept.main_text.startswith("Grafting\nLearn to join") and "Home" not in kept.main_text
    assert read(response(PAGE), WantsNothing(), is_leaf=True) == kept.replace(links=(), feeds=())


def test_a_glance_needs_no_parse(monkeypatch):
    monkeypatch.setattr(document, "build_tree", fail)
    glance = glance_at(parsing.parse_page(URL, PAGE.encode(), {}))
    assert (glance.title, glance.language) == ("Grafting", "en")


def test_a_leaf_that_is_turned_down_has_only_its_declarations_parsed(monkeypatch):
    parsed, build_tree = [], document.build_tree
    monkeypatch.setattr(document, "build_tree", lambda m: parsed.append(m) or build_tree(m))
    assert read(response(PAGE), WantsNothing(), is_leaf=True).title == "Grafting"
    assert parsed == [b"<title>Grafting</title>"]


@pytest.mark.parametrize("wrapper", ["{}", "<textarea>{}</textarea>", "<!-- {} -->"])
@pytest.mark.parametrize(
    "tag", ["<meta name=robots content=noindex>", "<META http-equiv=refresh content='0; url=/b'>"]
)
def test_a_leaf_obeys_the_same_tags_as_any_page(wrapper, tag):
    page = response(PAGE + wrapper.format(tag))
    leaf, other = (read(page, WantsNothing(), is_leaf=is_leaf) for is_leaf in (True, False))
    assert leaf == (other.replace(links=(), feeds=()) if isinstance(other, Page) else other)
    assert (not isinstance(leaf, Page) or leaf.noindex) == (wrapper == "{}")


def test_a_listing_that_is_turned_down_keeps_its_teasers():
    items = (f"<h2><a href=/{name}>{name}</a></h2>{PROSE}" for name in ("Pears", "Plums"))
    listing = response(PAGE + "".join(items))
    assert read(listing, WantsNothing()).links == read(listing).links
    assert read(listing).links[-1].teaser.startswith("Learn to join")


def test_exact_copies_are_found_among_pages_that_are_turned_down():
    bodies = {"a": PAGE, "b": PAGE, "c": PAGE.replace("willow", "hazel")}
    pages = [read(response(body, URL + name), WantsNothing()) for name, body in bodies.items()]
    marks = ((page.url, page.fingerprint[:FINGERPRINT_BYTES]) for page in pages)
    assert group_duplicates(marks) == {URL + "b": URL + "a"}


@pytest.mark.parametrize("needs_reading", [None, TextIsEnough()])
@pytest.mark.parametrize(
    ("module", "limit", "content_type"),
    [
        (parsing, "MAX_MARKUP_BYTES", "text/html"),
        (parsing, "MAX_MARKUP_BYTES", "text/plain"),
        (parsing, "MAX_TEXT_LENGTH", "text/plain"),
        (layout, "MAX_TEXT_LENGTH", "text/html"),
    ],
)
def test_a_page_cut_at_a_limit_says_so(module, limit, content_type, needs_reading, monkeypatch):
    page = response(PROSE * 5, content_type=content_type)
    assert not read(page, needs_reading).truncated
    monkeypatch.setattr(module, limit, 500)
    assert read(page, needs_reading).truncated


def test_a_page_with_too_many_tags_says_so():
    assert parsing.parse_page(URL, b"<br>" * (limits.MAX_TAGS + 1), {}).truncated


def test_a_pdf_with_too_many_pages_says_so(monkeypatch):
    body = pdf("one", "two")
    assert not read(response(body)).truncated
    monkeypatch.setattr(pdf_worker, "MAX_PDF_PAGES", 1)
    assert list(pdf_worker._parts(body))[-1]["is_whole"] is False


@pytest.mark.parametrize("step", ["build_tree", "lay_out"])
def test_a_page_that_cannot_be_read_is_dropped_and_logged(step, monkeypatch, caplog):
    monkeypatch.setattr(document, step, fail)
    assert read(response(PAGE), TextIsEnough()).outcome is Outcome.UNREADABLE
    assert read(response(PAGE)).outcome is Outcome.UNREADABLE
    assert URL in caplog.text
    assert isinstance(read_document(parsing.parse_page(URL, PAGE.encode(), {})), Page)


def test_an_error_in_the_fields_keeps_the_text_and_the_opt_out(monkeypatch, caplog):
    monkeypatch.setattr(reading, "read_fields", fail)
    page = read(response(f"<meta name=robots content=noai>{PAGE}"))
    assert page.markdown.startswith("# Grafting") and page.reserves == {"noai": True}
    assert page.truncated and URL in caplog.text


FRAGMENTS = [
    *(f'<template id="{place}:{n}"></template>' for place in "BP" for n in (0, 1)),
    *('<div hidden id="S:0">', '<div hidden id="S:1">', "<!--$?-->", "<!--/$-->", "</div>"),
    *("<style>", "</style>", ".a", "#b", ">", ".1 .a", "{display:none}", "@media x{", "}"),
    *("<p class=a>", "<div id=b>", "<h1 id=word>", "<h2>", "<button>", "</button>", "<span>"),
    *("<main>", "<nav>", "<body class=sidebar>", "<pre>", "<table>", "<frameset>", "word", "why?"),
    *("<div itemtype=/QAPage>", "<div itemtype=/Comment>", "<p itemprop=text>"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14))
def test_any_markup_is_read_without_an_error(fragments):
    page = read(response("<html>" + "".join(fragments)))
    assert isinstance(page, Page) and not page.truncated


def event(url, day, town, extra=""):
    place = {"@type": "Place", "name": f"{town} Hall"}
    item = {"@type": "Event", "name": "Grafting", "startDate": day, "location": place}
    markup = (
        "<title>Grafting</title><link rel=canonical href=/grafting>"
        f"<script type=application/ld+json>{json.dumps(item)}</script><main><h1>Grafting</h1>"
        f"<dl><dt>Date<dd>{day}<dt>Venue<dd>{town} Hall</dl>{PROSE}</main><footer>{extra}</footer>"
    )
    return read(response(markup, f"http://a.example/{url}"))


def test_events_in_the_same_words_are_copies_only_at_one_time_and_place():
    pages = [
        event("a", "2025-03-08", "Leeds", "Visitor 12"),
        event("b", "2025-03-08", "Leeds", "Visitor 13"),
        event("c", "2025-04-12", "Leeds"),
        event("d", "2025-03-08", "Bristol"),
    ]
    marks = {page.url: page.fingerprint[FINGERPRINT_BYTES:] for page in pages}
    copies = group_duplicates((page.url, page.fingerprint[:FINGERPRINT_BYTES]) for page in pages)
    assert copies == group_twins(marks, marks, lambda url: None) == {pages[1].url: pages[0].url}


@pytest.mark.parametrize(
    ("entry", "paths"),
    [
        ("<item><guid>http://a.example/1</guid></item>", ["/1"]),
        ("<item><guid isPermaLink='false'>http://a.example/?p=1</guid></item>", []),
        ("<item><guid>tag-1</guid></item>", []),
        ("<item><guid>http://a.example/?p=1</guid><link>/1</link></item>", ["/1"]),
        ("<entry><link hreflang='en' href='/1'/></entry>", ["/1"]),
        ("<entry><link hreflang='de' href='/de'/><link href='/1'/></entry>", ["/1"]),
        ("<url><link hreflang='de' href='/de'/><loc>/1</loc></url>", ["/1"]),
    ],
)
def test_where_a_feed_names_its_pages(entry, paths):
    pages = read_sitemap(f"<feed>{entry}</feed>".encode(), URL).pages
    assert [url.removeprefix("http://a.example") for url in pages] == paths
