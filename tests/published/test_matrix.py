import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.lab.refine import refine
from genrecrawl.page.record import Page
from genrecrawl.published.refinement.association import dice, jaccard, menor_distancia
from genrecrawl.published.refinement.matrix import METRICS, AssociationMatrix
from genrecrawl.want.topic import Topic

TOPIC = Topic("t", ("exam",), ("sql",))


def row(term, metric, *texts, k=5):
    matrix = AssociationMatrix(Topic("t", (term,), ()), [text.split() for text in texts])
    return dict(matrix.closest(term, metric, 99, k))


def refined(*texts, topic=TOPIC, **options):
    return refine(topic, [Page("http://a.test/", "", [t]) for t in texts], "matrix", **options)


def test_the_formulas():
    assert dice(3, 2, 2) == 0.8
    assert jaccard(3, 2, 2) == 2 / 3
    assert menor_distancia([1, 3, 9], 5) == 3 / 11


def test_the_same_figures_from_pages():
    overlapping = "exam quiz", "quiz exam exam", "exam"
    assert row("exam", "dice", *overlapping)["quiz"] == 0.8
    assert row("exam", "jaccard", *overlapping)["quiz"] == 2 / 3
    spaced = "quiz pad pad exam quiz", "quiz pad pad exam", f"exam {'pad ' * 8} quiz", "quiz"
    assert row("exam", "menor-distancia", *spaced)["quiz"] == 3 / 11


def test_distance_skips_stopwords_and_starts_at_a_phrases_ends():
    found = row("hours of study", "menor-distancia", "far weekly hours of study in the room")
    assert found == {"weekly": 1 / 2, "room": 1 / 2, "far": 1 / 3}


def test_ties_go_by_frequency_then_alphabet_and_numbers_are_no_words():
    assert list(row("exam", "jaccard", "exam zoo zoo bee ant 1997 x")) == ["zoo", "ant", "bee"]


def test_a_word_joins_only_the_list_it_is_closer_to():
    topic, changes, _ = refined("exam joins sql", "joins sql", p=2)
    assert (topic.genre, topic.content) == (("exam",), ("sql", "joins"))
    assert str(changes[0]) == (
        "+ content  joins: MenorDistância 0.667 with 'sql', together in 2 of 2 seed pages"
    )


def test_only_the_first_p_pages_are_read():
    assert refined("exam quiz", "sql joins", p=1).topic.terms == ("exam", "quiz", "sql")


def test_a_stemmed_topic_gains_whole_words_and_no_form_of_its_own():
    topic = Topic("t", ("exam",), (), analysis=("stem",))
    assert refined("exams grading graded", topic=topic, m=5).topic.genre == ("exam", "grading")


def test_pages_without_the_terms_change_nothing():
    topic, changes, note = refined("cats and dogs")
    assert (topic, changes) == (TOPIC, [])
    assert "No seed page" in note


@given(
    st.lists(st.lists(st.sampled_from(["exam", "sql", "the", "ant", "bee", "cat"])).map(" ".join)),
    st.sampled_from(list(METRICS)),
    st.integers(1, 3),
)
def test_terms_are_kept_and_at_most_m_are_added_for_each(texts, metric, m):
    topic = refined(*texts, metric=metric, p=9, m=m).topic
    assert (topic.genre[0], topic.content[0]) == ("exam", "sql")
    assert len(set(topic.terms)) == len(topic.terms) <= 2 + 2 * m
    assert "the" not in topic.terms


@pytest.mark.parametrize(
    ("options", "cure"), [({"m": 0}, "m is 0"), ({"metric": "jacard"}, "'jaccard'")]
)
def test_wrong_options(options, cure):
    with pytest.raises(UserError, match=cure):
        refined("exam", **options)
