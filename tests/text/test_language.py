import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.published.analysis.analyzer import ALL_STEPS, Analyzer
from genrecrawl.published.analysis.stems import stem
from genrecrawl.text.language import LANGUAGES, detect_language, language_code
from genrecrawl.text.stopwords import stopwords

GERMAN = "Der Kurs ist über Datenbanken und wie sie mit dem Netz arbeiten. "


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The course is about databases and how they work.", "en"),
        ("A disciplina trata de bancos de dados e do seu uso, que não é simples.", "pt"),
        ("El curso trata de las bases de datos y del uso que hay en ellas, pero es muy", "es"),
        (GERMAN, "de"),
        ("Kurs dotyczy baz danych i tego, jak z nich korzystać.", "pl"),
        ("かぼちゃのスープを作ります。", "ja"),
        ("這門課程介紹資料庫的設計與應用。", "zh"),
        ("הקורס עוסק במסדי נתונים ובאופן פעולתם", "he"),
        ("12345", None),
        ("", None),
    ],
)
def test_detection(text, language):
    assert detect_language(text) == language


def test_the_declared_language_counts_only_for_a_short_text():
    assert detect_language("Pizza Margherita", declared="de-AT") == "de"
    assert detect_language(GERMAN * 5, declared="en-US") == "de"
    assert detect_language(GERMAN, declared="{{ lang }}") == "de"


def test_a_notice_at_the_top_does_not_decide():
    notice = "We use cookies to give you the best experience of our website. " * 8
    assert detect_language(notice + GERMAN * 80) == "de"


@settings(max_examples=200, derandomize=True)
@given(st.text(st.characters(exclude_categories=())), st.none() | st.text())
def test_any_text_gives_a_known_code_or_none(text, declared):
    assert detect_language(text, declared) in {*LANGUAGES, None}


def test_names_of_languages():
    names = ["pt-BR", "Português", "GERMAN", "Deutsch", "nb_NO", "zh-Hant", "Japanese", "he"]
    assert list(map(language_code, names)) == ["pt", "pt", "de", "de", "no", "zh", "ja", "he"]
    with pytest.raises(UserError, match="Did you mean 'german'"):
        language_code("Germn")


@pytest.mark.parametrize(
    "language",
    ["en", "pt", "es", "fr", "de", "it", "nl", "sv", "da", "no", "fi", "hu", "ro", "ru", "ar"],
)
def test_stopwords_and_a_stemmer(language):
    assert len(stopwords(language)) > 50
    assert stem("Information", language).startswith("inform")


def test_a_language_without_a_stemmer_is_still_analysed():
    steps = set(ALL_STEPS) - {"spelling"}
    assert Analyzer("sw", steps).tokens("Mapishi ya supu") == ["mapishi", "ya", "supu"]
