import pytest

from genrecrawl.api import extract
from genrecrawl.fields.dates import read_date
from tests.support.documents import pdf
from tests.support.fields import PROSE, declared, fields, meta

H1 = "<h1>A new ferry</h1>"


@pytest.mark.parametrize(
    ("markup", "headline"),
    [
        ("<title>A new ferry | Harbour Post</title>", "A new ferry"),
        ("<title>Harbour Post: A new ferry</title>", "A new ferry"),
        (f"<title>Ferry news, 2024 - Harbour Post</title>{H1}", "A new ferry"),
        ("<title>A new ferry - Tides</title><h1>Tides</h1><h2>A new ferry</h2>", "A new ferry"),
        (
            "<title>Oslo - Kiel in a day</title><h1>Oslo - Kiel in a day</h1>",
            "Oslo - Kiel in a day",
        ),
        ("<title>A new ferry</title><h1><span>Local</span> <b>A new ferry</b></h1>", "A new ferry"),
        (declared("NewsArticle", headline="Fish &amp; ships"), "Fish & ships"),
        (meta("og:title", "A new ferry") + "<h1>Harbour Post</h1>", "A new ferry"),
        ("<h1>Sorting 10<sup>6</sup> rows</h1>", "Sorting 10^6 rows"),
        ("", None),
    ],
)
def test_headline(markup, headline):
    assert fields(markup + PROSE).headline == headline


@pytest.mark.parametrize(
    ("markup", "author"),
    [
        (declared("Article", author=[{"name": "Ann Test"}, "Bo Test"]), "Ann Test; Bo Test"),
        (declared("Article", author="Harbour Post") + "<p>By Ann Test</p>", "Ann Test"),
        (meta("author", "Ann Test, Senior Editor"), "Ann Test"),
        (meta("article:author", "https://social.example/ann"), None),
        ("<p>By Ann Test and Bo Test | 3 May 2024</p>", "Ann Test; Bo Test"),
        ("<p>Veröffentlicht am 3. Mai 2024 von Ann Test</p>", "Ann Test"),
        ("<p>Écrit par Ann Test le 3 mai 2024</p>", "Ann Test"),
        ("<p>Автор: Анна Тест</p>", "Анна Тест"),
        ("<p>作者：测试</p>", "测试"),
        ("<a rel=author href=/ann>Ann Test</a>", "Ann Test"),
        ("<p>Photo by Ann Test</p>", None),
        (
            '<p>Cookery | Developed By <span class="author"><a href="/x">Test Themes</a></span>',
            None,
        ),
        ('<div class="author-date"><time>Sep 2</time></div>', None),
        ("<p>By the way, it rains.</p>", None),
        (f"{PROSE}<div class=comment><span class=author>Bo Test</span></div>", None),
    ],
)
def test_author(markup, author):
    assert fields(H1 + markup + PROSE).author == author


@pytest.mark.parametrize(
    ("markup", "day"),
    [
        (declared("Article", datePublished="2024-05-03T23:30:00-08:00"), "2024-05-03"),
        (declared("Article", datePublished="1970-01-01T00:00:00Z"), None),
        (declared("Article", dateModified="2024-05-03"), None),
        (meta("article:published_time", "2024-05-04T01:00Z") + "<p>May 3, 2024</p>", "2024-05-03"),
        ("<p>Updated 9 June 2024 · Published 3 May 2024</p>", "2024-05-03"),
        ("<p>Last updated: 9 June 2024</p>", None),
        ("<time datetime=2024-05-03>last Friday</time>", "2024-05-03"),
        ("<p>03/05/2024</p>", None),
        (meta("og:locale", "en_GB") + "<p>03/05/2024</p>", "2024-05-03"),
        (meta("og:locale", "en_US") + "<p>05/03/2024</p>", "2024-05-03"),
        ("<p>The old pier was opened by the mayor on 3 May 1924.</p>", None),
        ("<footer>© 2024</footer>", None),
    ],
)
def test_published(markup, day):
    assert fields(H1 + markup + PROSE).published == day


def test_a_date_in_the_url_counts():
    assert fields(H1 + PROSE, url="http://a.example/2024/05/03/ferry").published == "2024-05-03"


@pytest.mark.parametrize(
    "text",
    [
        *("3 May 2024", "May 3rd, 2024", "Fri, 03 May 2024 10:00:00 GMT", "3.5.2024", "20240503"),
        *("3. Mai 2024", "3 de maio de 2024", "3 maja 2024", "3 мая 2024 г.", "2024. május 3."),
        *("3. toukokuuta 2024", "3 Mayıs 2024", "2024年5月3日", "2024년 5월 3일", "3 مايو 2024"),
    ],
)
def test_a_date_in_any_language(text):
    assert read_date(text) == "2024-05-03"


@pytest.mark.parametrize("text", ["31 February 2024", "version 1.2.24", "May 2024", "3 cats 2024"])
def test_what_is_no_date(text):
    assert read_date(text, day_first=True) is None


def lines(*sized):
    """A page's content: lines of these type sizes."""
    shown = (f"/F {size} Tf 0 -30 Td ({text}) Tj" for size, text in sized)
    return f"BT 72 720 Td {' '.join(shown)} ET".encode("cp1252")


def of_pdf(body):
    row = extract(body, "http://a.example/report.pdf")
    return [row[name] for name in ("headline", "author", "published", "language")]


GERMAN = "Der Rat hat am Abend lange über die neue Fähre und ihren Fahrplan gesprochen."


def test_a_pdf_declares_its_fields():
    info = "/Author (Ann Test; Bo Test) /CreationDate (D:20240503233000-08'00')"
    body = pdf(GERMAN, title="Eine neue Fähre", info=info)
    assert of_pdf(body) == ["Eine neue Fähre", "Ann Test; Bo Test", "2024-05-03", "de"]


def test_what_a_pdf_shows_beats_what_its_program_filled_in():
    page = lines(
        *[(9, "Bericht Nr. 12"), (20, "Eine neue Fähre"), (20, "für den Hafen")],
        *[(11, "Von Ann Test"), (11, "3. Mai 2024"), (11, GERMAN), (11, GERMAN)],
    )
    info = "/Author (Administrator) /CreationDate (D:20250101)"
    body = pdf(page, title="Microsoft Word - b12.docx", info=info)
    assert of_pdf(body) == ["Eine neue Fähre für den Hafen", "Ann Test", "2024-05-03", "de"]


def test_a_papers_authors_stand_under_its_title():
    page = lines(
        *[(17, "Timetables for Small Ferries"), (12, "Ann Test, Bo Test and Cy Test")],
        *[(10, "University of the Harbour"), (12, "Abstract"), (10, PROSE[3:-4])],
    )
    assert of_pdf(pdf(page))[:2] == ["Timetables for Small Ferries", "Ann Test; Bo Test; Cy Test"]


def test_broken_metadata_does_not_cost_a_pdf_its_text():
    row = extract(pdf(GERMAN, info="/Author 7 /CreationDate (soon)"))
    assert (row["text"], row["author"], row["published"]) == (GERMAN, None, None)
