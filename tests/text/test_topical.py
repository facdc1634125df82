from genrecrawl.text.topical import telling


def test_general_words_are_no_part_of_a_subject_unless_it_has_no_other():
    assert telling(["several", "volcanoes", "explained"]) == ["volcanoes"]
    assert telling(["windows", "11"]) == ["windows", "11"]
    assert telling(["stories"]) == ["stories"]
