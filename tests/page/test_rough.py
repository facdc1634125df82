import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.page.rough import declarations, declared_language, rough_text, rough_title

PROSE = "We walked along the river to the mill. " * 8


@pytest.mark.parametrize(
    "other",
    [
        "<script>if (a<b) write('<p>secret')</script>",
        "<STYLE>p > secret {}</STYLE>",
        "<!-- <p>secret -->",
        "<nav><ul><li>secret</ul></nav>",
        "<svg><title>secret</title></svg><svg/>",
        '<div class="[&>p]:secret"></div>',
        '<iframe src="secret" />',
    ],
)
def test_only_what_is_shown_as_content_is_kept(other):
    assert rough_text(f"<p>a &lt; b{other}<p>{PROSE}".encode()) == f"a < b\n{PROSE.strip()}"


def test_it_starts_at_the_headline_wherever_that_stands():
    for top in "<div>Menu</div><h1>The mill</h1>", "<header>Menu<h1>The mill</h1></header>":
        assert rough_text(f"{top}<p>{PROSE}".encode()).startswith("The mill\nWe walked")


def test_a_main_element_counts_only_if_it_has_the_content():
    assert "Menu" not in rough_text(f"<p>Menu<main>{PROSE}</main>".encode())
    assert "river" in rough_text(f"<main>Loading</main><div hidden>{PROSE}</div>".encode())


def test_a_menu_that_is_never_closed_loses_no_text():
    assert "river" in rough_text(f"<nav>Home<p>{PROSE}".encode())


def test_the_title_and_the_declared_language():
    markup = b"<html class=a lang='pt-BR'><TITLE>\n P&atilde;o  de queijo</TITLE>"
    assert (rough_title(markup), declared_language(markup)) == ("Pão de queijo", "pt")


def test_declarations_are_cut_whole_and_not_from_code():
    wanted = [
        "<TITLE>a <b> c</TITLE>",
        '<meta name=description content="a > b">',
        '<script type="application/ld+json">{"name": "<b>"}</script>',
        "<input type='search'>",
    ]
    other = "<svg><title>x</title></svg><svg/><script>'<meta a>'</script><!-- <input b> --><p>x"
    assert declarations(other.join(["", *wanted, ""]).encode()) == "".join(wanted).encode()


@pytest.mark.parametrize("piece", ['<meta a="', "<title ", "<script ", "<svg>", "<!-- -"])
def test_unfinished_tags_are_read_once(piece):
    markup = piece.encode() * 200_000
    assert len(declarations(markup)) <= len(markup)


PIECES = [*'<>"/ a\0', "<script>", "</script", "<!--", "<h1>", "<main>", "<nav ", "&#" + "9" * 5000]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_markup_gives_a_text(pieces):
    assert "\0" not in rough_text("".join(pieces).encode())
