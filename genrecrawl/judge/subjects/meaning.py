"""How close words and pages are to a subject, by the embedding model.

It is slow, so it reads only the words and the pages that cheaper signs put in question.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats
from genrecrawl.judge.subjects.embedding import Encoder, unit
from genrecrawl.judge.subjects.table import Passage, WordTable

_MOST_WORDS, _MOST_PAGES = 1200, 100
_PROMINENT = 0.6  # the strength that a word needs in some page: a place in its title will do
_ENOUGH_WORDS, _MOST_USUAL_COSINE = 50, 0.38
_SAME_MEANING, _AS_CLOSE = 0.85, 0.05  # a cosine, and a difference of two
_BASELINE_PAGES, _BASELINE_QUANTILE = 20, 0.3
_OPENING_WORDS, _OPENING_CHARACTERS = 30, 400


class Meaning:
    def __init__(self, encoder: Encoder, subjects: Sequence[str], language: str) -> None:
        subjects = _cased(subjects, language)
        self._encoder = encoder
        self._each = encoder.encode(subjects)
        self._whole = unit(self._each.mean(axis=0))
        self._estimate = unit(encoder.estimate(subjects).mean(axis=0))

    def of_words(self, table: WordTable) -> Floats:
        """A cosine for each word that was read, else 0. All are 0 for an unknown subject."""
        similarity, words = np.zeros(len(table.words)), _cased(table.words, table.language)
        columns = np.flatnonzero(table.strength.max(axis=0) >= _PROMINENT)
        if len(columns) > _MOST_WORDS:
            rough = self._roughly([words[column] for column in columns])
            columns = columns[np.argsort(-rough, kind="stable")[:_MOST_WORDS]]
        vectors = self._encoder.encode([words[column] for column in columns])
        whole, nearest = vectors @ self._whole, (vectors @ self._each.T).max(axis=1)
        # A word that the model does not know lies close to all others.
        if len(columns) < _ENOUGH_WORDS or np.median(whole) < _MOST_USUAL_COSINE:
            similarity[columns] = np.maximum(whole, (whole + nearest) / 2)
        return similarity

    def of_pages(self, passages: Sequence[Passage], evidence: Floats) -> Floats:
        """How far each opening's cosine lies above a usual page's; 0 if it was not read."""
        openings = list(map(_opening, passages))
        promise = evidence + 2 * self._roughly(openings)
        likely = np.argsort(-promise, kind="stable")[:_MOST_PAGES]
        usual = np.arange(0, len(passages), max(1, len(passages) // _BASELINE_PAGES))
        rows, cosines = np.union1d(likely, usual), np.full(len(passages), np.nan)
        cosines[rows] = self._encoder.encode([openings[row] for row in rows]) @ self._whole
        above: Floats = np.nan_to_num(cosines - np.quantile(cosines[usual], _BASELINE_QUANTILE))
        return above

    def _roughly(self, texts: Sequence[str]) -> Floats:
        return np.asarray(self._encoder.estimate(texts) @ self._estimate, float)


def translations(
    encoder: Encoder, words: Sequence[str], language: str, table: WordTable
) -> list[str]:
    """For each word of a language, the pages' usual word for the same thing, if they have one."""
    if not words or not table.words:
        return []
    by_use = np.argsort(-(table.strength**3).sum(axis=0), kind="stable")[:_MOST_WORDS]
    candidates = [table.words[column] for column in by_use]
    vectors = encoder.encode(_cased(candidates, table.language))
    return [
        candidates[np.argmax(cosines >= max(_SAME_MEANING, cosines.max() - _AS_CLOSE))]
        for cosines in encoder.encode(_cased(words, language)) @ vectors.T
        if cosines.max() >= _SAME_MEANING
    ]


def _cased(words: Iterable[str], language: str) -> list[str]:
    """The model knows German nouns only with their capital: "Wahlen", but not "wahlen"."""
    return [word.title() if language == "de" else word for word in words]


def _opening(passage: Passage) -> str:
    text = f"{passage.title}. {passage.text}"[:_OPENING_CHARACTERS]
    return " ".join(text.split()[:_OPENING_WORDS])
