import contextlib
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl import limits
from genrecrawl.page import pdf as parsing_pdf
from genrecrawl.page.parsing import Unreadable, is_readable_type, parse_page
from genrecrawl.page.record import Link
from genrecrawl.text.urls import normalise
from tests.support.documents import pdf

URL = "http://a.example/d/page"
PROSE = "<p>" + "The course covers indexes, queries and transactions. " * 50 + "</p>"


def parse(body, content_type="text/html", **headers):
    body = body.encode() if isinstance(body, str) else body
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return parse_page(URL, body, {"Content-Type": content_type, **headers})


def paths(page):
    return [link.url.removeprefix("http://a.example") for link in page.links]


@pytest.mark.parametrize(
    ("markup", "blocks"),
    [
        ("<b>Data</b>base <i>sys</i><!-- x -->te&shy;ms", ["Database systems"]),
        ("<ul><li>a<li>b</ul>c<table><td>d<td>e<br>f</table>", ["a", "b", "c", "d", "e f"]),
        ("a<script>x</script><style>y</style><template><p>z</template>&nbsp;b", ["a b"]),
        ("<html><body>a</body></html><p>b", ["a", "b"]),
        ("<head><title>t</title><custom>a</custom><center>b</head><body>", ["a", "b"]),
        ("<title>t<body><p>a", ["a"]),
        ("<p>a<!-- never closed ><p>b", ["a"]),  # as in a browser
        ("<frameset><noframes><p>a</p></noframes></frameset>", ["a"]),
        ("<p>a\x00b\x1bc" + " " * 50, ["abc"]),
    ],
)
def test_text_as_a_reader_sees_it(markup, blocks):
    assert parse(markup).blocks == blocks


def test_title_and_headings():
    page = parse("<svg><title>icon</title></svg><title> A &amp;\nB </title><h2>C <b>D</b></h2>e")
    assert (page.title, page.headings, page.blocks) == ("A & B", ["C D"], ["C D", "e"])


def test_a_heading_may_wrap_a_block():
    assert parse("<h1><center>Welcome</center></h1>text").headings == ["Welcome"]


def test_links_of_every_sort():
    page = parse("""
        <a href="http://[x">bad</a> <a href="javascript:go()">js</a> <a href="#top">top</a>
        <A HREF=one></A> <a href=" one#x " title="T">First <b>one</b></a>
        <a href="/two"><img alt="Two"></a> <map><area href="../three" alt="Three"></map>
        <iframe src="//a.example/four"></iframe> <a href="?a=1&copy=2&amp;b=3">five</a>
        <a href=no rel="external NOFOLLOW">x</a> <template><a href=no>x</a></template>
        <a href="x.JPG?v=1">x</a> <a href="x.tar.gz">x</a> <a href="x.pdf">six</a>""")
    assert paths(page) == [
        "/d/one",
        "/two",
        "/three",
        "/four",
        "/d/page?a=1&copy=2&b=3",
        "/d/x.pdf",
    ]
    assert page.links[0] == Link("http://a.example/d/one", "First one", "T")
    assert [link.anchor for link in page.links[1:3]] == ["Two", "Three"]


def test_the_next_page_is_a_link():
    page = parse("<link rel=Next href=/2><link rel=icon href=/i>", Link='</3>; rel="next"')
    assert paths(page) == ["/2", "/3"]
    assert not parse("<meta name=robots content=nofollow><link rel=next href=/2>").links


def test_frames_and_base():
    page = parse("<base target=x><base href='/b/c'><frameset><frame src=f><frame src='?x'>")
    assert paths(page) == ["/b/f", "/b/c?x"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*"/.?a~\\:-", "..", "//", "http:", "%2e", "é"]), max_size=6))
def test_shortcuts_do_not_change_where_a_link_leads(pieces):
    href = "".join(pieces)
    expected = {normalise(href, URL)} - {None, URL}
    assert {link.url for link in parse(f'<a href="{href}">x</a>').links} == expected


@pytest.mark.parametrize(
    ("meta", "header", "noindex", "follows"),
    [
        ('name="ROBOTS" content="NOINDEX"', "", True, True),
        ('name="genrecrawl" content="index nofollow"', "", False, False),
        ('name="robots" content="none"', "", True, False),
        ('name="otherbot" content="none"', "", False, True),
        ('name="robots" content="max-image-preview:none"', "", False, True),
        ('name="robots" content="max-snippet:-1 noindex"', "", True, True),
        ("", "max-image-preview: none nofollow max-snippet: 20", False, False),
        ("", "otherbot: max-snippet:-1 noindex", False, True),
        ("", "unavailable_after: 25 Jun 2010 15:00:00 PST noindex", True, True),
        ("", "noindex, nofollow", True, False),
        ("", "otherbot: noindex, nofollow", False, True),
        ("", "otherbot: noindex\nnofollow", False, False),
        ("", "otherbot: nofollow, GenreCrawl: noindex", True, True),
        ("", "unavailable_after: Friday, 25 Jun 2010 15:00:00 PST, noindex", True, True),
    ],
)
def test_robots_rules(meta, header, noindex, follows):
    page = parse(f"<meta {meta}><a href=x>x</a>", X_Robots_Tag=header)
    assert (page.noindex, bool(page.links)) == (noindex, follows)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<div id="root"></div><script src="/bundle.js"></script>', True),
        (f"<p>{'Shop menu. ' * 60}</p><div id=app></div><script type=module src=a></script>", True),
        (f"<p>{'Menu. ' * 20}<p>Loading…</p><script src=a.js></script>", True),
        (f"{PROSE}<script>document.write('<a href=\"/x\">x</a>')</script>", True),
        (f"{PROSE}<script>a=document.createElement('a');nav.appendChild(a)</script>", True),
        (f"{PROSE}<script>fetch('/x').then(r=>r.text()).then(t=>c.innerHTML=t)</script>", True),
        (f"<p>{'Menu. ' * 20}<script>c.textContent=words.join(' ')</script>", True),
        (f"<p>{'Moved. ' * 20}<script>location.href='/new'</script>", True),
        ("<body onload=\"location='/new'\">", True),
        ("<p>Short and plain", False),
        ("<p>Short<script>var visits = 1; console.log(visits)</script>", False),
        ("<p>Short<script src='//www.googletagmanager.com/gtag/js'></script>", False),
        ('<p>Short<script type="application/ld+json">{}</script>', False),
        (f"{PROSE}<script src=jquery.js></script><noscript>Enable JavaScript</noscript>", False),
        (f"{PROSE}<script>y.textContent=new Date().getFullYear()</script>", False),
        (
            f"{PROSE}<script>$('h2').each(function(){{$(this).append('<a href=x>')}})</script>",
            False,
        ),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_which_pages_need_scripts(markup, expected):
    assert parse(markup).needs_scripts is expected


PORTUGUESE = "Introdução à programação: avaliações e “exercícios”"
RUSSIAN = "Программа курса по базам данных для студентов второго года обучения"
JAPANESE = "データベースの講義では、検索と索引の仕組みについて学びます。試験は七月です。"
POLISH = "Wykład z baz danych dla studentów: ćwiczenia, książki i materiały są dostępne w środę"


@pytest.mark.parametrize(
    ("text", "actual", "header", "meta"),
    [
        *(
            (PORTUGUESE, actual, header, meta)
            for actual in ("utf-8", "utf-8-sig", "cp1252", "utf-16")
            for header, meta in [("", ""), ("utf-8", ""), ("iso-8859-1", "utf-8"), ("", "utf-16")]
        ),
        (PORTUGUESE, "utf-16-be", "utf-16be", ""),
        (PORTUGUESE, "utf-8", "", "iso-8859-1"),
        (PORTUGUESE, "cp1252", "idna", "base64"),
        ("É a ação", "cp1252", "", ""),
        (RUSSIAN, "cp1251", "", ""),
        (RUSSIAN, "cp1251", "windows-1251", "utf-8"),
        (RUSSIAN, "koi8-r", "", "koi8-r"),
        (JAPANESE, "shift_jis", "", ""),
        (JAPANESE, "euc-jp", "", "euc-jp"),
        (JAPANESE, "iso-2022-jp", "", "iso-2022-jp"),
        (POLISH, "iso-8859-2", "iso-8859-2", ""),
        (POLISH, "cp1250", "", ""),
    ],
    ids=lambda value: ascii(value)[:14],
)
def test_charsets(text, actual, header, meta):
    body = f'<html><meta charset="{meta}"><p>{text}</p></html>'.encode(actual)
    assert parse(body, f"text/html; charset={header}").text == text


def test_utf8_with_a_piece_of_latin1():
    body = PORTUGUESE.encode() + " © José".encode("latin-1")
    assert parse(body).text == f"{PORTUGUESE} © José"


def test_plain_text():
    page = parse("Notes\r\n\r\n<b>a</b>\r\nb\r\n", "text/plain")
    assert (page.title, page.blocks) == ("Notes", ["Notes", "<b>a</b> b"])


@pytest.mark.parametrize(
    "content_type", ["application/pdf", "application/octet-stream", "text/html"]
)
def test_a_pdf_under_any_type(content_type):
    body = pdf("Ementa de computação", "Exams", title="Syllabus", link="http://a.example/x#y")
    page = parse(body, content_type)
    assert (page.title, page.blocks) == ("Syllabus", ["Ementa de computação", "Exams"])
    assert (page.media_type, paths(page)) == ("application/pdf", ["/x"])


@pytest.mark.parametrize(
    ("body", "content_type", "cause"),
    [
        (b" \n", "text/html", "empty body"),
        (b"{}", "application/json", "unsupported type application/json"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "text/html", "binary data"),
        (b"%PDF-1.4 and no more", "application/pdf", "broken PDF"),
        (pdf(b""), "application/pdf", "PDF without text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_bodies_name_their_cause(body, content_type, cause):
    with pytest.raises(Unreadable, match=cause):
        parse(body, content_type)


def test_types_worth_downloading():
    assert all(map(is_readable_type, ["", "Text/HTML;charset=x", "binary/octet-stream"]))
    assert not any(map(is_readable_type, ["image/png", "text/css", "application/zip"]))


def test_a_pdf_bomb_is_refused_and_the_next_pdf_is_read():
    with pytest.raises(Unreadable, match="limit"):
        parse(pdf(bytes(100 * limits.MIB)))
    assert parse(pdf("fine")).text == "fine"


def test_a_slow_pdf_keeps_the_pages_read_in_time(monkeypatch):
    monkeypatch.setattr(parsing_pdf, "MAX_PDF_SECONDS", 2)
    blanks = b"BT /F 12 Tf ( ) Tj ET " * 100_000
    assert parse(pdf("first", *[blanks] * 40, "last")).text == "first"


@pytest.mark.parametrize("tag", ["<div>", "<b>", "<h1><a href=x>"])
def test_endless_nesting_keeps_text_and_links(tag):
    page = parse(f"<title>t</title>before {tag * 100_000} inside <a href=/last>last</a>")
    assert page.text.split() == ["before", "inside", "last"]
    assert paths(page)[-1] == "/last"


def test_links_tags_and_attributes_are_cut_at_their_limits():
    page = parse("".join(f"<a href=/{n}>{n}</a>" for n in range(100_000)))
    assert len(page.links) == limits.MAX_LINKS
    assert parse("a" + "<br>" * (limits.MAX_TAGS + 1) + "b").text == "a"
    assert parse("<p " + " ".join(f"a{n}=1" for n in range(200_000)) + ">text").text == "text"


FRAGMENTS = [
    *(b"<", b">", b"</", b"<a href=", b"<base href=", b"<title>", b"<!--", b"-->", b"<script>"),
    *(b"<h1>", b"</html>", b"<noframes>", b"<template>", b"<meta charset=", b"utf-16", b"koi8-r"),
    *(b"<meta http-equiv=refresh content=0;url=", b"<?xml ", b"&#xD800;", b"&#0;", b"&#1;", b" "),
    *(b"\xff\xfe", b"\xef\xbb\xbf", b"\xef\xb7\x91", b"\xe9", b"\x1b$", b"\0", b"http://[", b"?"),
]


@settings(max_examples=250)
@given(
    st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=4), max_size=25),
    st.sampled_from(["", "text/html", "text/html; charset=big5", "text/plain"]),
)
def test_any_bytes_give_a_storable_page_or_a_cause(fragments, content_type):
    with contextlib.suppress(Unreadable):
        page = parse(b"".join(fragments), content_type)
        assert all(block.encode() for block in page.blocks)
        assert all(normalise(link.url) == link.url for link in page.links)


def test_a_damaged_pdf_gives_its_text_or_a_cause():
    chance, read = random.Random(1), 0
    for _ in range(60):
        body = bytearray(pdf("text", title="t", link="x"))
        for _ in range(3):
            body[chance.randrange(9, len(body))] = chance.randrange(256)
        with contextlib.suppress(Unreadable):
            read += parse(bytes(body)).text == "text"
    assert 0 < read < 60


@pytest.mark.parametrize(
    "markup",
    [
        "<p>" + "".join(f"<b id={n}>" for n in range(3000)) + "<p>x" * 3000,
        "<div><!--</div>-->" * 60_000,
        "<table>" + "<div>" * 60_000,
        "".join(f"<body a{n}>" for n in range(60_000)),
    ],
    ids=["reopened", "closed in comments", "in a table", "many bodies"],
)
def test_markup_of_quadratic_cost_gives_a_small_flat_tree(markup):
    page = parse(f"<html>{markup}<p>last")
    assert page.blocks[-1].endswith("last")
    assert len(page.tree.css("b, div")) < 100 and len(page.tree.body.attributes) < 100


def test_meta_tags_by_name_or_property():
    page = parse("<meta NAME=Author content=' A '><meta name=author content=B><meta name=empty>")
    assert page.meta == {"author": "A"}
    assert parse("<meta property=og:type content=article>").meta == {"og:type": "article"}


@pytest.mark.parametrize(
    ("script", "names"),
    [
        ('[{"name": "a"}, {"@graph": [{"name": "b"}, [{"name": "c"}]]}, 1]', ["a", "b", "c"]),
        ('//<![CDATA[\n{"name": "a\n,]", "list": [1,],};//]]>', ["a\n,]"]),
        (r'{"name": "a\ud83d \ud83d\ude00"}', ["a \N{GRINNING FACE}"]),
        ('{"name": "never closed', []),
        ("[" * 100_000, []),
        ('{"name": "' + "a" * limits.MAX_JSON_LENGTH + '"}', []),
    ],
    ids=range(6),
)
def test_json_ld_never_costs_the_page_or_its_other_items(script, names):
    scripts = (script, '{"name": "last"}')
    page = parse("".join(f"<script type=application/ld+json>{s}</script>" for s in scripts) + "Hi")
    assert ([item["name"] for item in page.json_ld], page.text) == ([*names, "last"], "Hi")


def test_xhtml_may_close_a_script_in_its_start_tag():
    assert parse('<html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>b').text == "b"
