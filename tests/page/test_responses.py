import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.page.responses import open_response
from genrecrawl.page.sitemaps import read_sitemap
from genrecrawl.page.visit import Outcome, Response
from tests.support.documents import pdf
from tests.support.pages import read_visit

SITE = "http://a.example"
MENU = "".join(f'<li><a href="/{name}">Menu{name}</a>' for name in ("Home", "About", "People"))
PARAGRAPHS = [f"Week {n} covers storage, indexes and the planning of queries." for n in range(20)]
PROSE = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)


def read(body="", status=200, **headers):
    body = body.encode() if isinstance(body, str) else body
    return read_visit(f"{SITE}/d/p", status, {"Content-Type": "text/html", **headers}, body, 0)


def refresh(content):
    return f'<meta http-equiv="Refresh" content="{content}">'


@pytest.mark.parametrize(
    ("response", "target"),
    [
        ({"status": 301, "Location": "../x#y"}, "/x"),
        ({"status": 308, "Location": "/é".encode().decode("latin-1")}, "/%C3%A9"),
        ({"status": 302, "Location": "/é"}, "/%E9"),
        ({"Refresh": "0; url=/x"}, "/x"),
        ({"body": refresh("0;URL='x y'")}, "/d/x%20y"),
        ({"body": refresh("5, x") + "We have moved."}, "/d/x"),
        ({"body": "<base href=/b/>" + refresh("0.5 url = x")}, "/b/x"),
    ],
)
def test_redirects_of_every_sort(response, target):
    visit, _ = read(**response)
    assert (visit.outcome, visit.location, visit.body) == (Outcome.REDIRECT, SITE + target, b"")


@pytest.mark.parametrize(
    "markup",
    [
        f"<noscript>{refresh('0; url=/x')}</noscript>",
        refresh("30"),
        refresh("0; url="),
        refresh("0; url=p#top"),
        refresh("0; url=song.wav"),
        refresh("0; url=file:///x"),
    ],
)
def test_refreshes_that_are_no_redirect(markup):
    visit, page = read(f"<head>{markup}</head>text")
    assert (visit.outcome, page.text, page.links) == (Outcome.PAGE, "text", [])


@pytest.mark.parametrize("markup", [refresh("600; url=/x"), refresh("5; url=/x") + PROSE])
def test_a_slow_refresh_is_a_link(markup):
    visit, page = read(markup)
    assert (visit.outcome, [link.url for link in page.links]) == (Outcome.PAGE, [f"{SITE}/x"])


def test_a_redirect_keeps_its_session_id_for_the_next_hop():
    visit, _ = read(status=302, Location="/x?PHPSESSID=1")
    assert (
        visit.location,
        open_response(Response(visit.url, visit.status, visit.headers, b"")).address,
    ) == (f"{SITE}/x", f"{SITE}/x?PHPSESSID=1")


@pytest.mark.parametrize(
    ("response", "outcome", "detail"),
    [
        ({"status": 404}, Outcome.HTTP_ERROR, "HTTP 404"),
        ({"status": 302}, Outcome.HTTP_ERROR, "HTTP 302"),
        (
            {"status": 302, "Location": "file:///x"},
            Outcome.HTTP_ERROR,
            "redirect to no web address",
        ),
        ({"status": 204}, Outcome.UNREADABLE, "empty body"),
    ],
)
def test_responses_without_a_page(response, outcome, detail):
    visit, page = read(**response)
    assert (visit.outcome, visit.detail, page) == (outcome, detail, None)


@pytest.mark.parametrize(
    "markup",
    [
        "<title>404 Not Found</title>",
        "<title>Page not found | Database Courses</title>",
        f"<title>Page not found</title>{PROSE}",
        "<title>Error 404</title><p>Try the search.",
        "<h1>404</h1><p>Sorry, we couldn’t find that page.",
        "<title>Courses</title><h1>Oops! That page can’t be found.</h1>",
        "<title>Courses</title><p>The page you are looking for does not exist. Try our courses.",
        "<title>Error</title><p>The requested URL /x was not found on this server.",
        "<title>Courses</title><h1>Course not found</h1>",
        "<title>UFX - Página não encontrada</title>",
        "<p>Desculpe, a página que você procura não foi encontrada.",
        "<h1>Erro 404: página não encontrada</h1>",
        "<h1>Seite nicht gefunden</h1>",
        "<h1>Page introuvable</h1>",
        "<h1>Página no encontrada</h1>",
    ],
    ids=lambda markup: markup[:50],
)
def test_soft_404s(markup):
    assert read(f"{markup}<ul>{MENU * 20}</ul>")[0].detail == "soft 404"


@pytest.mark.parametrize(
    "markup",
    [
        "<title>CS 404: Databases</title><p>Room 404.",
        "<title>Page 404</title><h1>404</h1><p>Entry number 404.",
        "<title>How to fix a 404 Not Found error</title><p>Check the link.",
        f"<title>404 Not Found - HTTP reference</title>{PROSE * 3}",
        "<title>Lost and not found</title><p>A novel.",
        "<title>Errors</title><p>The server answers 404 when a page is not found.",
        "<title>Notes</title><p>The file does not exist until the first run creates it.",
    ],
    ids=lambda markup: markup[:50],
)
def test_pages_that_only_mention_404(markup):
    assert read(markup)[0].outcome is Outcome.PAGE


@pytest.mark.parametrize(
    "menu", [f"<nav>{MENU}</nav>", f"<ul>{MENU}</ul>", f"<ul id=menu>{MENU}</ul>"]
)
@pytest.mark.parametrize("paragraphs", [PARAGRAPHS, ["Exam on Friday."], ["Prova de computação"]])
def test_main_text_has_the_content_and_no_menu(menu, paragraphs):
    content = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    text = read(f"<body>{menu}<div>{content}</div><footer>Imprint</footer>")[1].main_text
    assert text.splitlines() == paragraphs


def test_main_text_is_never_empty_for_a_page_with_text():
    assert "MenuAbout" in read(f"<nav>{MENU}</nav>")[1].main_text
    assert "MenuAbout" in read(f"<h1>Index</h1><ul>{MENU * 10}</ul>")[1].main_text
    assert read("<div>" * 1500 + "deep")[1].main_text == "deep"
    assert read(pdf("Syllabus"))[1].main_text == "Syllabus"


URLSET = f"""\ufeff
<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="i">
<url><loc> {SITE}/a?x=1&amp;y=2 </loc><i:image><i:loc>{SITE}/picture</i:loc></i:image></url>
<url><loc><![CDATA[{SITE}/b?x&y]]></loc></url><url><loc>file:///x</loc></url></urlset>"""


@pytest.mark.parametrize(
    "body",
    [
        URLSET.encode(),
        URLSET.encode("utf-16-le"),
        gzip.compress(URLSET.encode(), mtime=0),
        URLSET.removesuffix("</url></urlset>").encode(),
        f"{SITE}/a?x=1&y=2\r\n\r\n{SITE}/b?x&y".encode(),
    ],
    ids=["xml", "utf-16", "gzip", "cut", "text"],
)
def test_sitemaps(body):
    assert listed(body) == ([f"{SITE}/a?x=1&y=2", f"{SITE}/b?x&y"], [])


def listed(body):
    return tuple(map(list, read_sitemap(body, SITE)))


def test_a_sitemap_index():
    index = b"<sitemapindex><sitemap><loc>/more.xml.gz</loc></sitemap></sitemapindex>"
    assert listed(index) == ([], [f"{SITE}/more.xml.gz"])


def test_a_sitemap_cannot_expand_entities(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    entities = f'<!DOCTYPE x [<!ENTITY a "inner"><!ENTITY b SYSTEM "{tmp_path}/secret">]>'
    body = f"{entities}<urlset><url><loc>/&a;&b;</loc></url></urlset>"
    assert listed(body.encode()) == ([f"{SITE}/&a;&b;"], [])


@given(st.integers(0, len(URLSET)), st.binary(max_size=8), st.booleans())
def test_a_damaged_sitemap_gives_web_urls_or_none(position, noise, packed):
    body = gzip.compress(URLSET.encode(), mtime=0) if packed else URLSET.encode()
    pages, _ = read_sitemap(body[:position] + noise + body[position:], SITE)
    assert all(url.startswith("http") for url in pages)
