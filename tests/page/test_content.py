import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from genrecrawl.limits import MAX_MARKDOWN_GROWTH, MAX_URL_LENGTH
from genrecrawl.page.parsing import parse_page
from tests.support.documents import pdf

INTRO = "This syllabus describes the database course that students take in the autumn, every week."
OUTRO = "We begin with the relational model, go on to query languages, and then design a schema."
MENU = "".join(f"<li><a href='/{word}'>{word}</a>" for word in ("Home", "News", "Shop", "About"))
# Enough differently named boxes for the model to decide, and not the rules for plain pages.
FRAME = "".join(
    f"<div class='footer-column-{n}'><a href='/{n}'>Department {n}</a></div>" for n in range(40)
)
RENDER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def parse(markup, url="http://a.example/d/page"):
    return parse_page(url, markup.encode(), {"content-type": "text/html"})


def article(inside="", before="", after="", rich=False):
    return parse(
        f"<title>Syllabus</title>{before}<nav><ul>{MENU}</ul></nav><main><h1>Syllabus</h1>"
        f"<p>{INTRO}</p>{inside}<p>{OUTRO}</p></main>{after}<footer>Imprint{FRAME * rich}</footer>"
    )


both_sorts = pytest.mark.parametrize("rich", [False, True], ids=["plain", "rich"])


def short(value):
    return value[:30] if isinstance(value, str) else None


@both_sorts
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>10<sup>6</sup> or 10<sup>-3</sup>, 2<sup>n+1</sup>", "10^6 or 10^-3, 2^(n+1)"),
        (
            "<p>H<sub>2</sub>O, a<sub>i</sub>, x<sup>2</sup>y, 1<sup>st</sup>",
            "H₂O, a_i, x^(2)y, 1st",
        ),
        ("<p>1<sup>1</sup>/<sub>2</sub> cups", "1 1/2 cups"),
        ("<p>10<span style='vertical-align: super'>6</span> rows", "10^6 rows"),
        ("<p>Now <del>20</del> 15 euros", "Now ~~20~~ 15 euros"),
        ("<p>Room 1<br>2 floors up", "Room 1\n2 floors up"),
        ("<p><span>Size</span><span>20</span> <span>T</span>he end", "Size 20 The end"),
        ("<pre><code>if a:\n    b()\n\n    c()</code></pre>", "if a:\n    b()\n\n    c()"),
        ("<pre><div>if a:</div><div>  b()</div><button>Copy</button></pre>", "if a:\n  b()"),
        ("<pre><span class=lineno>1</span>if a:<br>&nbsp; b()</pre>", "if a:\n  b()"),
        ("<code>if a:\n  b()</code>", "if a:\n  b()"),
        ("<div style='white-space: pre'>if a:\n  b()</div>", "if a:\n  b()"),
        ("<ol start=4><li>Mix<li>Bake<ul><li>hot</ul></ol>", "4. Mix\n5. Bake\nhot"),
        ("<dl><dt>Weight<dd>2 kg</dl>", "Weight\n2 kg"),
        ("<table><tr><th>A<th>B<tr><td>1<td>2</table>", "A | B\n1 | 2"),
        ("<table><tr><td rowspan=2>A<td>1<tr><td>2</table>", "A | 1\n| 2"),
        ("<table><tr><td>Wifi<td><img alt=Yes></table>", "Wifi | Yes"),
        ("<details><summary>Why?</summary><p>Because.</details>", "Why?\nBecause."),
        ("<div role=tabpanel hidden><p>It weighs two kilos.</div>", "It weighs two kilos."),
        ("<div hidden=until-found>It weighs two kilos.</div>", "It weighs two kilos."),
        ("<h3><button>Why?</button></h3><div class=collapse hidden>So.</div>", "Why?\nSo."),
        ("<button aria-controls=a>Why?</button><div id=a hidden>So.</div>", "Why?\nSo."),
        (
            "<h3>Is it heavy?</h3><div style='display: none'>Two kilos.</div>",
            "Is it heavy?\nTwo kilos.",
        ),
        ("<p>Is it heavy?<p style='display:none'>Two kilos.", "Is it heavy?\nTwo kilos."),
        ("<dl><dt>Weight<dd style='display:none'>Two kilos.</dl>", "Weight\nTwo kilos."),
        (
            "<style>.a{display:none}</style><div><h3>Weight</h3><p class=a>Two kilos.</div>",
            "Weight\nTwo kilos.",
        ),
        (
            "<div><pre>pip install a</pre></div><div style=display:none><pre>uv add a</pre></div>",
            "pip install a\nuv add a",
        ),
        (
            "<style>.a{display:none}.a.on{display:block}</style><p class=a>Bring a pen.",
            "Bring a pen.",
        ),
        ("<style>@media print{.a{display:none}}</style><p class=a>Bring a pen.", "Bring a pen."),
        ("<style>nav .a{display:none}</style><p class=a>Bring a pen.", "Bring a pen."),
        (
            "<style>.a{display:none}</style><p>Bring <b class=a>cheap pills</b> a pen.",
            "Bring a pen.",
        ),
        (
            "<p>Cut the <button>leader</button> back, and leave each <button>spur</button>.",
            "Cut the leader back, and leave each spur.",
        ),
        ("<p>A <span class=tip><button>spur</button></span> bears fruit.", "A spur bears fruit."),
        ("<p><button>Spurs</button> bear fruit.", "Spurs bear fruit."),
        ("<p>Bring a pen. <button>Share</button> <button>Print</button>", "Bring a pen."),
        ("<h2 id=dialog>Dialog</h2><p>It opens over the page.", "Dialog\nIt opens over the page."),
        ("<h2><span id=Dialog>Dialog</span></h2><p>It opens.", "Dialog\nIt opens."),
        (
            "<section id=fonts><h2>Fonts</h2><p>Name one family.</section>"
            "<section id=pagination><h2>2. Pagination</h2><p>Give the size.</section>",
            "Fonts\nName one family.\n2. Pagination\nGive the size.",
        ),
        (
            '<div><!--$?--><template id="B:0"></template><p>Loading…</p><!--/$--></div>'
            '<div hidden id="S:0"><p>Bring a pen.</p><template id="P:1"></template></div>'
            '<div hidden id="S:1"><p>And paper.</p></div>',
            "Bring a pen.\nAnd paper.",
        ),
        ("<aside class=note><p>Bring a pen.</aside>", "Bring a pen."),
        ("<blockquote>Be brief.<footer>A poet</footer></blockquote>", "Be brief.\nA poet"),
        ("<figure><img src=a><figcaption>A plan.</figure>", "A plan."),
        ("<p>See <a href=/a>the notes</a>.", "See the notes."),
        (
            "<p><math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>",
            r"$\frac{1}{x^2}$",
        ),
        (
            "<p>So <span class=katex><math><semantics><mi>x</mi>"
            "<annotation encoding=application/x-tex>x^2</annotation></semantics></math>"
            "<span class=katex-html>x2</span></span>.",
            "So $x^2$.",
        ),
        ("<p>So <script type=math/tex>a < b</script>.", "So $a < b$."),
        ("<p>So <img class=math alt='n+1'>.", "So $n+1$."),
        ("<p><ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp></ruby>", "漢(かん)"),
        (
            "<x-card><template shadowrootmode=open><p>Bring a pen.</p></template></x-card>",
            "Bring a pen.",
        ),
        (
            "<h2>Cookies</h2><div class=cookie-recipe>Bake the cookies.</div>",
            "Cookies\nBake the cookies.",
        ),
    ],
    ids=short,
)
def test_nothing_is_lost_or_altered(markup, text, rich):
    assert article(markup, rich=rich).main_text == f"Syllabus\n{INTRO}\n{text}\n{OUTRO}"


NOTICE = "We and our partners store cookies on your device to measure visits and choose adverts."


@both_sorts
@pytest.mark.parametrize("place", ["before", "inside", "after"])
@pytest.mark.parametrize(
    "markup",
    [
        f"<div id=onetrust-consent-sdk><p>{NOTICE}</p><button>Agree</button></div>",
        f"<div class=x9><h2>Your privacy</h2><p>{NOTICE}</p><button>Agree</button></div>",
        "<div id=CybotCookiebotDialog><p>Diese Seite nutzt Cookies für die Analyse.</div>",
        "<div class=a><p>Tämä sivusto käyttää evästeitä.</p><button>Hyväksy</button></div>",
        "<div role=dialog><p>Sign up for our letter, and hear from us every single week.</div>",
        "<div class=ad-slot><p>Buy two pairs of shoes today, and get a third pair for free.</div>",
        "<p>Advertisement</p>",
        "<div class=newsletter-signup><p>Hear from us every week.</p><input></div>",
        f"<div class=related><h2>Read next</h2><ul>{MENU}</ul></div>",
        "<p style='display: none'>Thank you, your message was sent.</p>",
        "<style>/* a */ .a, #b {display:none}</style><p class=a>Buy cheap pills from us today.</p>",
        "<style>div > p.a {visibility:hidden}</style><div><p class=a>Buy cheap pills today.</div>",
        "<p style='position:absolute; left:-9999px'>Buy cheap pills from us today.</p>",
        f"<div id=navigation><h2>Navigation</h2><ul>{MENU}</ul></div>",
    ],
    ids=short,
)
def test_notices_menus_and_adverts_are_left_out(markup, place, rich):
    assert article(**{place: markup}, rich=rich).main_text == f"Syllabus\n{INTRO}\n{OUTRO}"


def test_a_page_about_cookies_keeps_its_text():
    assert (
        NOTICE in parse(f"<title>Cookie policy</title><div id=cookies><p>{NOTICE}</div>").main_text
    )


@both_sorts
@pytest.mark.parametrize("name", ["post", "comment", "message"])
def test_a_thread_keeps_all_its_posts(name, rich):
    posts = [INTRO, "Thanks!", OUTRO, "+1", "Which book do you use for the second half?"]
    markup = "".join(
        f"<div class={name}><div class=author>user{n}</div><div class=body>{post}</div></div>"
        for n, post in enumerate(posts)
    )
    page = parse(
        f"<nav>{MENU}</nav><h1>Help</h1><div>{markup}</div><footer>{FRAME * rich}</footer>",
        "http://a.example/forum/1",
    )
    assert [line for line in page.main_text.splitlines() if line in posts] == posts


@both_sorts
def test_an_article_leaves_out_its_comments(rich):
    comments = "<div class=comment><p>What a fine article this is, thank you.</div>" * 3
    page = article(f"<p>{INTRO}" * 12, after=f"<div id=comments>{comments}</div>", rich=rich)
    assert page.main_text.endswith(OUTRO)


def test_an_old_page_laid_out_by_a_table():
    page = parse(
        f"<table><tr><td><ul>{MENU}</ul><td><h1>CS 1</h1><a name=top>{INTRO}<p>Mo 10-12</table>"
    )
    assert page.markdown == f"# CS 1\n\n{INTRO}\n\nMo 10-12"


def test_an_index_keeps_its_links():
    assert parse(f"<h1>Index</h1><ul>{MENU}</ul>").main_text == "Index\nHome\nNews\nShop\nAbout"


STATE = {"props": {"post": {"title": "Syllabus", "body": f"<p>{INTRO}</p><p>{OUTRO}</p>"}}}
RICH_TEXT = [{"title": "Syllabus"}] + [
    {"children": [{"text": text[:9]}, {"text": text[9:], "bold": True}]} for text in (INTRO, OUTRO)
]


@pytest.mark.parametrize(
    "markup",
    [
        "<script type=application/ld+json>"
        + json.dumps(
            {"@type": "Article", "headline": "Syllabus", "articleBody": f"{INTRO}\n{OUTRO}"}
        )
        + "</script>",
        f"<script type=application/json>{json.dumps(STATE | {'i18n': [NOTICE]})}</script>",
        f"<script>window.__STATE__ = {json.dumps(STATE)};</script>",
        f"<script>window.state = JSON.parse({json.dumps(json.dumps(STATE))})</script>",
        f"<script>self.__next_f.push([1, {json.dumps('5:' + json.dumps(STATE))}])</script>",
        f"<h1>Syllabus</h1><script>window.__NUXT__=(function(a)"
        f"{{return {{b:'{INTRO}',c:\"{OUTRO}\"}}}}(1))</script>",
        f"<script type=application/json>{json.dumps(RICH_TEXT)}</script>",
        f"<div data-page='{json.dumps(STATE)}'></div><script src=app.js></script>",
    ],
    ids=range(8),
)
def test_text_that_is_only_in_data(markup):
    page = parse(f"<nav>{MENU}</nav><div id=app>Loading…</div>{markup}")
    assert page.main_text == page.rough_text == f"Syllabus\n{INTRO}\n{OUTRO}"


def test_data_does_not_replace_text_that_is_shown():
    item = json.dumps({"@type": "Article", "articleBody": f"{INTRO} {OUTRO}"})
    page = article("<h2>Plan</h2>", after=f"<script type=application/ld+json>{item}</script>")
    assert "## Plan" in page.markdown


def test_markdown_keeps_the_structure():
    page = parse(
        "<h1>Joins<a href=#j>¶</a></h1>"
        "<p>Read <a href='a b(1)'>the <b>notes</b></a> on <code>a_b</code>."
        "<ol><li>One<ul><li>Deep</ul><li>Two</ol><blockquote><p>a<p>b</blockquote>"
        "<pre class=language-sql>SELECT ```;</pre>"
        "<table><tr><th>A<th>B<tr><td colspan=2>a|b</table>"
    )
    assert page.markdown.split("\n\n") == [
        "# Joins",
        "Read [the **notes**](http://a.example/d/a%20b%281%29) on `a_b`.",
        "1. One\n   - Deep\n2. Two",
        "> a\n> \n> b",
        "````sql\nSELECT ```;\n````",
        "| A | B |\n| --- | --- |\n| a\\|b |  |",
    ]


PIECES = [*"#*_`[]()!|\\~-+=:.1a $>", "&lt;b>", "&amp;", "amp;", "```", "---", "1. ", "http://x"]
PIECES += ["<br>", "<span>", "</span>", "<!---->", "<b>", "</b>", "<i>", "</i>"]
PIECES += ["<code>", "</code>", "<a href=/x>", "</a>", "<a href=javascript:x>"]


@settings(max_examples=400, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES), max_size=10),
    st.sampled_from(["<p>{}", "<h2>{}", "<ul><li>{}", "<table><tr><td>{}<td>z", "<pre>{}"]),
)
def test_page_text_stays_text_in_markdown(pieces, frame):
    page = parse("<html>" + frame.format("".join(pieces)))
    shown = LexborHTMLParser(RENDER(page.markdown))
    assert re.sub(r"[\s|]", "", shown.text()) == re.sub(r"[\s|]", "", page.main_text)
    assert shown.css_first("img, hr, b, blockquote, ol, h1, s") is None


def test_a_pdf_has_content_and_markdown():
    page = parse_page("http://a.example/", pdf("# 1", "a*b"), {})
    assert (page.main_text, page.markdown) == ("# 1\na*b", "\\# 1\n\na\\*b")


@pytest.mark.parametrize(
    "tag",
    ["<div>", "<b>", "<ul><li>", "<blockquote>", "<table><td>", "<a href=x><sup>", "<math><mrow>"],
)
def test_deep_nesting_keeps_the_text(tag):
    assert "inside" in parse(f"<p>{INTRO}</p>{tag * 2000}inside").main_text


def test_very_many_blocks_are_all_kept():
    assert len(parse("<p>a" * 30_000).main_text.splitlines()) == 30_000


def test_deep_quotations_do_not_swell_the_markdown():
    assert len(parse("<html>" + "<blockquote>a" * 1000).markdown) < 60_000


def test_an_old_page_keeps_the_links_that_end_it():
    notes = "".join(f"<li><a href={n}>Notes of lecture {n}</a>" for n in range(9))
    assert parse(f"<h1>CS 1</h1><p>Autumn 1996<ul>{notes}</ul>").main_text.endswith("lecture 8")


@pytest.mark.parametrize("end", ["</div>", ""], ids=["closed", "unclosed"])
def test_a_thread_keeps_every_post_that_it_declares(end):
    posts = [f"{(INTRO, 'Thanks', OUTRO)[n % 3]} {n}" for n in range(50)]
    markup = "".join(
        "<div class='post comment' itemscope itemtype=https://schema.org/Comment>"
        f"<span class=author>user{n}</span><div class=post-content>{post}</div>{end}"
        for n, post in enumerate(posts)
    )
    page = parse(
        "<main itemscope itemtype=https://schema.org/DiscussionForumPosting><h1>Help</h1>"
        f"<p>{INTRO * 12}</p>{markup}</main><footer>{FRAME}</footer>"
    )
    assert [line for line in page.main_text.splitlines() if line in posts] == posts


@pytest.mark.parametrize(
    "markup",
    [
        f"<a href=/{'a' * 50_000}>" + "<p>word" * 2000,
        f"<a href=/{'(' * 2000}>" + "<p>word" * 2000,
        f"<base href=/{'a' * 50_000}/>" + "<p>a <a href=b>word</a> in it" * 2000,
        f"<base href=/{'a' * 2000}/>" + "<p>a <a href=b>word</a> in it" * 2000,
        "<ol start=99999999><li>" * 12 + "<pre>word" + "\n" * 20_000 + "word",
        "<table><tr><td colspan=49 rowspan=9999>word" + "<td>a" + "<tr><td>word" * 2000,
    ],
    ids=["long link", "escaped link", "very long base", "long base", "indents", "spans"],
)
def test_markdown_stays_within_a_multiple_of_its_page(markup):
    page = parse(f"<html>{markup}")
    assert len(page.markdown) <= MAX_MARKDOWN_GROWTH * len(markup) + MAX_URL_LENGTH
    assert page.main_text.count("word") == markup.count("word")
