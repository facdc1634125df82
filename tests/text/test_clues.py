import pytest

from genrecrawl.text.clues import Subject, Terms, Wording


@pytest.mark.parametrize(
    ("term", "language", "text", "count"),
    [
        ("table", "en", "Tables, a TABLE, and a stable.", 2),
        ("office hours", "en", "Office-hours: see my office.", 1),
        ("happy", "en", "Happiness", 1),
        ("go", "en", "Go is good.", 1),
        ("c++", "en", "C++ and C", 1),
        ("kuchen", "de", "Ein Apfelkuchen", 1),
        ("fórmula", "pt", "FORMULAS", 1),
        ("数据库", "zh", "数据库系统", 1),
        ("?", "en", "Why?", 0),
    ],
)
def test_terms_are_counted_in_any_of_their_forms(term, language, text, count):
    assert Terms([term], language).counts(Wording("", text), named=4) == [count]


def test_more_terms_and_a_term_in_the_name_are_more_evidence():
    evidence = Terms(["leek", "soup"], "en").evidence
    pages = ("", "bus"), ("", "leek"), ("", "leek soup"), ("leek", "leek soup")
    found = [evidence(Wording(*page)) for page in pages]
    assert found[0] == 0 and found == sorted(set(found)) and found[-1] < 1


def test_a_subject_is_near_to_a_text_that_has_none_of_its_words():
    nearness = Subject(["seafood"], "en").nearness
    near, far = nearness("Grilled shrimp and mussels"), nearness("The bus leaves the square")
    assert near[0] > far[0] + 0.2 and near[1] > far[1] + 0.2
    assert nearness("") == [0, 0]
