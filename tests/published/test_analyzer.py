import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.published.analysis.analyzer import ALL_STEPS, DEFAULT_STEPS, Analyzer
from genrecrawl.published.analysis.switches import build_analyzer

# For each step and language: a text, and its tokens with every default on.
CASES = {
    ("case", "en"): ("Running", ["run"]),
    ("case", "pt"): ("GATOS", ["gat"]),
    ("accents", "en"): ("café", ["cafe"]),
    ("accents", "pt"): ("pão", ["pao"]),
    ("abbreviations", "en"): ("(Dept.)", ["depart"]),
    ("abbreviations", "pt"): ("Dr. Sá", ["doutor", "sa"]),
    ("names", "en"): ("Marks & Spencer, salt & oil", ["marks&spencer", "salt", "oil"]),
    ("names", "pt"): ("Casa & Vídeo", ["casa&video"]),
    ("urls", "en"): ("at https://a.example/x?y=1.", ["https://a.example/x?y=1"]),
    ("urls", "pt"): ("em (www.a.example)", ["www.a.example"]),
    ("emails", "en"): ("to <a.b@c.example>", ["a.b@c.example"]),
    ("emails", "pt"): ("para a@c.example,", ["a@c.example"]),
    ("ips", "en"): ("at 192.0.2.1.", ["192.0.2.1"]),
    ("ips", "pt"): ("em 2001:db8::1", ["2001:db8::1"]),
    ("numbers", "en"): ("two hundred and twenty-one; 1,500.50", ["221", "1500.5"]),
    ("numbers", "pt"): ("um gol, dois mil e vinte e um; 1.500,50", ["gol", "2021", "1500.5"]),
    ("spelling", "en"): ("recieve", ["receiv"]),
    ("spelling", "pt"): ("exemlpo", ["exempl"]),
    ("multiword", "en"): ("Operating Systems", ["operating system"]),
    ("multiword", "pt"): ("bolsas de valores", ["bolsa de valores"]),
    ("stopwords", "en"): ("the course", ["cours"]),
    ("stopwords", "pt"): ("não há sol", ["sol"]),
    ("thesaurus", "en"): ("automobiles", ["car"]),
    ("thesaurus", "pt"): ("cães", ["cachorr"]),
    ("plural", "en"): ("mice", ["mous"]),
    ("plural", "pt"): ("itens", ["item"]),
    ("stem", "en"): ("running", ["run"]),
    ("stem", "pt"): ("normalização", ["normaliz"]),
    ("collection", "en"): ("copyright fish", ["fish"]),
    ("collection", "pt"): ("copyright sol", ["sol"]),
}
COLLECTION = [f"copyright {number}" for number in range(10)]


@pytest.mark.parametrize("language", ["en", "pt"])
@pytest.mark.parametrize("step", ALL_STEPS)
def test_each_step_changes_a_text_by_default_and_has_a_switch(step, language):
    text, tokens = CASES[step, language]
    assert build_analyzer(language, {}).fitted(COLLECTION).tokens(text) == tokens
    assert build_analyzer(language, {"skip": step}).fitted(COLLECTION).tokens(text) != tokens


def only(step, language="en"):
    return Analyzer(language, (*DEFAULT_STEPS, step))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "one two twenty one one twenty", "1 2 21 1 20"),
        ("en", "five and six, zero, a thousand and one", "5 and 6 0 a 1001"),
        ("en", "three million two hundred thousand and", "3200000 and"),
        ("pt", "cento e uma, dois e três ou mil e quinhentos", "101 2 e 3 ou 1500"),
    ],
)
def test_where_a_spelt_number_ends(language, text, expected):
    assert only("numbers", language).tokens(text) == expected.split()


def test_an_abbreviation_needs_its_dot_or_its_capitals():
    assert only("abbreviations").tokens("fig Fig.") == ["fig", "figure"]
    assert only("abbreviations", "pt").tokens("ia IA") == ["ia", "inteligencia", "artificial"]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "mutex tuples struct subquery stemmer kubernetes hashing Recieve get_lenght"),
        ("pt", "planilha registros seções detectar umidade tipado software buffer"),
    ],
)
def test_spelling_spares_jargon_names_and_code(language, text):
    assert only("spelling", language).tokens(text) == Analyzer(language).tokens(text)


def test_a_few_documents_have_no_stopwords_of_their_own():
    assert only("collection").fitted(COLLECTION[:5]).tokens("copyright") == ["copyright"]


@pytest.mark.parametrize(
    ("step", "entry", "own", "bundled"),
    [
        ("abbreviations", "gc.;garbage collector", ("GC.", "garbage|collector"), "dept"),
        ("spelling", "terraform", ("terarform", "terraform"), "recieve"),
        ("multiword", "Red Panda", ("red pandas", "red panda"), "black hole"),
        ("stopwords", "lorem, ipsum", ("lorem cat", "cat"), "the"),
        ("thesaurus", "panda = red cat, firefox", ("red cats firefox", "panda|panda"), "lorry"),
    ],
)
def test_a_file_extends_or_replaces_a_list(tmp_path, step, entry, own, bundled):
    path = tmp_path / "list.txt"
    path.write_text(f"# mine\r\n\r\n{entry}\r\n", encoding="utf-16")
    extended, replaced, off = (
        build_analyzer("en", {step: value, "skip": "stem"})
        for value in (str(path), f"only:{path}", "off")
    )
    stored = Analyzer.from_dict(json.loads(json.dumps(replaced.to_dict())))
    for analyzer in extended, replaced, stored:
        assert "|".join(analyzer.tokens(own[0])) == own[1]
    assert stored.tokens(bundled) == off.tokens(bundled) != extended.tokens(bundled)


def test_wrong_switches_and_lists(tmp_path):
    with pytest.raises(UserError, match="Did you mean 'stem'"):
        build_analyzer("en", {"skip": "stems"})
    (tmp_path / "list").write_text("car = auto\nlonely\n")
    with pytest.raises(UserError, match="line 2: 'lonely'"):
        build_analyzer("en", {"thesaurus": str(tmp_path / "list")})


def test_tokens_are_spelt_as_words_again():
    analyzer = build_analyzer("pt", {})
    assert analyzer.spellings(["Normalizar a normalização. Normalização!"]) == {
        "normaliz": "normalização"
    }


@given(st.text() | st.text("aeA1.,:&@/ -", max_size=400), st.sets(st.sampled_from(ALL_STEPS)))
def test_any_steps_take_any_text(text, steps):
    assert all(token.strip() for token in Analyzer("pt", steps).tokens(text))
