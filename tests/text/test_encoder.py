import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.text.encoder import encode, words_in_context


def test_a_description_lies_nearest_to_what_it_describes():
    names = encode(["beekeeping", "mortgages", "volcanoes"])
    described = encode(["keeping hives for honey", "loans to buy a house", "mountains that erupt"])
    assert (described @ names.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_a_word_is_seen_in_its_context():
    sentences = ["book", "a", "table"], ["book", "a", "flight"], ["book", "of", "poems"]
    verb, other_verb, noun = words_in_context(sentences)[::3]
    assert np.linalg.norm(verb - other_verb) < np.linalg.norm(verb - noun)


@settings(max_examples=20)
@given(st.text(max_size=300), st.text(max_size=30))
def test_any_phrase_has_one_vector_whatever_stands_beside_it(phrase, other):
    [alone], (_, beside) = encode([phrase]), encode([other, phrase])
    assert abs(np.linalg.norm(alone) - 1) < 1e-3
    assert np.allclose(alone, beside, atol=1e-4)


@settings(max_examples=20)
@given(st.lists(st.text(max_size=12), max_size=150))
def test_any_word_has_a_row(words):
    rows = words_in_context([words])
    assert len(rows) == len(words) and np.isfinite(rows).all()
