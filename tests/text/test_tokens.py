import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.analysis.matching import TermMatcher
from genrecrawl.published.analysis.stems import stem
from genrecrawl.text.plurals import plural, singular
from genrecrawl.text.tokens import fold, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CS101: Intro_to SQL!", "cs 101 intro to sql"),
        ("Pré-requisitos—AÇÃO\xa0“já”", "pre requisitos acao ja"),
        (unicodedata.normalize("NFD", "ação мой"), "acao мой"),
        ("Straße Øre Łódź İstanbul ﬁle ＡＢ", "strasse ore lodz istanbul file ab"),
        ("data\xadbase Java™ a\u200bb \ud800", "database java a b"),
        ("C++17, C#, Ctrl+C, page#top, item#", "c++ 17 c# ctrl c page top item"),
        ("Привет ΟΔΌΣ οδός हिन्दी 한국어", "привет οδοσ οδοσ हिन्दी 한국어"),
        ("SQL数据库", "sql 数 据 库"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_folding_keeps_punctuation():
    assert fold("Ação, JÁ!") == "acao, ja!"


@given(st.text(st.characters(codec="ascii", exclude_characters="+#")) | st.text("a1 2B"))
def test_the_fast_split_is_the_plain_one(text):
    assert words(text) == re.findall("[a-z]+|[0-9]+", text.lower())


@given(st.text(st.characters(max_codepoint=0x52F), max_size=300))
def test_a_word_is_its_own_only_token(text):
    for word in words(text):
        assert words(word) == [word]


def test_many_distinct_characters_fold_like_few():
    letters = [chr(code) for code in range(0xC0, 0x180)]
    assert words(" ".join(letters)) == [word for letter in letters for word in words(letter)]


def test_terms_and_phrases_are_counted_each_by_itself():
    terms = ["database", "database systems", "k-means", "ph d", "c++", "c", "数据", "absent term"]
    text = "Database Systems: K means in C++, by a Ph.D. 数据库. Absent database"
    analyzer = Analyzer()
    assert TermMatcher(terms, analyzer).count(analyzer.tokens(text)) == [2, 1, 1, 1, 1, 0, 1, 0]


@pytest.mark.parametrize(
    ("steps", "counts"),
    [
        ((), [0, 0, 0, 1]),
        (("plural",), [1, 0, 0, 1]),
        (("stopwords",), [0, 1, 0, 0]),
        (("stem",), [1, 0, 1, 1]),
        (("stopwords", "stem", "plural"), [1, 1, 1, 0]),
    ],
)
def test_pln_steps_treat_terms_and_pages_alike(steps, counts):
    analyzer = Analyzer.with_pln("pt", steps)
    matcher = TermMatcher(["banco de dados", "plano de ensino", "normalizacao", "como"], analyzer)
    text = "Bancos de dados no plano do ensino: como normalizar"
    assert matcher.count(analyzer.tokens(text)) == counts


@pytest.mark.parametrize(
    "forms",
    ["normalizacao normalização normalizações", "dependência dependencias", "ação acoes"],
)
def test_accents_do_not_change_a_stem(forms):
    assert len({stem(word, "pt") for word in forms.split()}) == 1


PAIRS = {
    "en": "query/queries class/classes course/courses index/indices day/days thesis/theses",
    "pt": "prova/provas licao/licoes relacional/relacionais item/itens professor/professores "
    "pao/paes mes/meses util/uteis papel/papeis grau/graus luz/luzes lei/leis",
}


@pytest.mark.parametrize("language", PAIRS)
def test_singular_and_plural(language):
    for one, many in (pair.split("/") for pair in PAIRS[language].split()):
        assert (plural(one, language), plural(many, language)) == (many, many)
        assert (singular(one, language), singular(many, language)) == (one, one)
