import pytest

from genrecrawl.text.topical import only_describes, telling


def test_general_words_are_no_part_of_a_subject_unless_it_has_no_other():
    assert telling(["several", "volcanoes", "explained"]) == ["volcanoes"]
    assert telling(["windows", "11"]) == ["windows", "11"]
    assert telling(["stories"]) == ["stories"]


def test_a_phrase_may_only_describe_a_kind():
    assert only_describes(["someone", "answers", "several", "questions"], ["interview"])
    assert only_describes(["cooking"], ["recipe"])
    assert not only_describes(["several", "questions"], [])


@pytest.mark.parametrize("subject", ["love", "design", "work", "chess"])
def test_an_abstract_subject_is_a_subject(subject):
    assert not only_describes([subject], ["article"])
