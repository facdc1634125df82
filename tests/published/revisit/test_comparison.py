import pytest

from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.published.revisit.comparison import bytes_differ, differences, text_differs

PROSE = "<p>" + "This course teaches SQL and relational algebra to students. " * 3 + "</p>"
BODIES = [
    "<p>A short course.</p>{}",
    PROSE * 4 + "{}",
    f"<article><h1>SQL</h1>{PROSE * 4}{{}}</article>",
]


def visit(markup, media_type="text/html"):
    body = markup if isinstance(markup, bytes) else markup.encode()
    return Visit("http://a.example/", Outcome.PAGE, 0, 200, {"content-type": media_type}, body)


def pair(body, part):
    return [visit(f"<title>Course</title><body>{body.format(part.format(n))}") for n in (1, 2)]


@pytest.mark.parametrize("body", BODIES, ids=["short", "plain", "article"])
@pytest.mark.parametrize(
    "part",
    [
        '<div class="ad">Buy {} pairs of shoes</div>',
        '<div id="ad-slot"><a href="/x">Offer {}</a></div>',
        '<div class="wide sponsored">Offer {}</div>',
        "<p>Advertisement: offer {}</p>",
        '<span id="clock">12:0{}</span>',
        "<p>Mon, {0} Jan 2024 10:00:0{0} GMT</p>",
        "<p>Generated on 2024-01-0{}</p>",
        "<p>You are visitor 10{}</p>",
        "<footer>Build {}</footer>",
        '<script>token = {0}</script><input type="hidden" value="{0}">',
    ],
)
def test_noise_is_a_change_only_by_the_published_rule(body, part):
    assert not text_differs(*pair(body, part))
    assert bytes_differ(*pair(body, part))


@pytest.mark.parametrize("body", BODIES, ids=["short", "plain", "article"])
@pytest.mark.parametrize(
    "part",
    [
        "<p>The exam is on May {}.</p>",
        "<p>Office hours start at 1{}:00.</p>",
        "<p>The deadline is 2024-03-0{} 23:59:59</p>",
        '<div class="address lead">Room {}</div>',
        '<p class="ad">A flat with {0} rooms is for rent.</p>' * 12,
        "<ul><li>Week 1: joins</li><li>Week 2: chapter {}</li></ul>",
        "<table><tr><td>Fee</td><td>{}00</td></tr></table>",
    ],
    ids=range(7),
)
def test_a_small_edit_is_a_change(body, part):
    assert text_differs(*pair(body, part))


def test_an_advert_that_comes_and_goes_and_a_new_encoding_are_no_change():
    latin = visit('<meta charset="latin-1"><p>Introdução</p><p class=ad>Já</p>'.encode("latin-1"))
    assert not text_differs(latin, visit("<p>Introdução</p>"))


def test_whitespace_is_never_a_change():
    assert not bytes_differ(visit("<p>a b</p>"), visit("<p>a\r\n\tb </p>"))


def test_differences_fall_back_on_the_markup():
    lines = differences(visit('<p><a href="/1">a</a></p>'), visit('<p><a href="/2">a</a></p>'))
    assert [line for line in lines if line[0] in "+-"] == [
        '-<a href="/1">a</a>',
        '+<a href="/2">a</a>',
    ]


def test_differences_of_a_very_long_text():
    rows = [f"row {number}" for number in range(20_000)]
    old, new = (visit("\n\n".join([end, *rows, end * 2]), "text/plain") for end in "ab")
    assert differences(old, new) == ["@@", "-a", "-aa", "+b", "+bb"]


def test_a_block_that_only_one_version_chooses_is_no_change():
    old, new = (
        visit(f"{PROSE}<div class={name}>Exam on Friday</div>") for name in ("a", "sidebar")
    )
    assert not text_differs(old, new)


def test_a_change_in_text_that_is_only_in_data():
    script = '<script type=application/ld+json>{{"articleBody": "The exam is on May {}."}}</script>'
    assert text_differs(*pair("{}", script))
