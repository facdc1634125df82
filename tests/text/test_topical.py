import pytest

from genrecrawl.text.topical import telling
from genrecrawl.want.sentences.understanding import understand


def test_general_words_are_no_part_of_a_subject_unless_it_has_no_other():
    assert telling(["several", "volcanoes", "explained"]) == ["volcanoes"]
    assert telling(["windows", "11"]) == ["windows", "11"]
    assert telling(["stories"]) == ["stories"]


def test_what_only_describes_the_kind_is_reported_and_not_asked_of_pages():
    topic = understand("interviews in which someone answers several questions")
    assert (topic.kind, topic.subject) == (("interview",), ())
    assert "questions" in " ".join(topic.not_applied)


@pytest.mark.parametrize("subject", ["love", "design", "work", "chess"])
def test_an_abstract_subject_stays(subject):
    assert understand(f"articles about {subject}").subject == (subject,)
