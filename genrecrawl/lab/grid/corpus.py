"""A log's pages as arrays of word numbers, so that many topics can be scored from one reading."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from genrecrawl.page.record import Page
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.evidence import page_text, url_text
from genrecrawl.published.genre.cosine import URL_WEIGHT, dimensions, genre_share
from genrecrawl.text.plurals import singular
from genrecrawl.text.tokens import words
from genrecrawl.want.topic import PLN_STEPS, Topic

Phrase = tuple[str, ...]

_END = 0  # the number that closes each text, so that no phrase runs on into the next
_DROPPED = -1  # a stopword, where those are removed
_OTHER = 1  # a word that is in no term
_SHORT = 5  # letters, as in "dying" and "geese"
_DECIMALS = 12  # sums in another order differ beyond this, and must not break a tie


class Corpus:
    """Four bytes a word. Page i's text is text 2i, and its URL is text 2i + 1."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self.urls: list[str] = []
        numbers: dict[str, int] = defaultdict(count(_END + 1).__next__)
        stream = array("i")
        for page in pages:
            self.urls.append(page.url)
            for text in page_text(page), url_text(page.url):
                stream.extend(map(numbers.__getitem__, words(text)))
                stream.append(_END)
        self._vocabulary = ["", *numbers]
        self._stream = np.frombuffer(stream, dtype=np.intc)
        self._ends = np.flatnonzero(self._stream == _END)
        self._token_cache: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)

    def words(self, index: int) -> list[str]:
        start = self._ends[2 * index - 1] + 1 if index else 0
        return [self._vocabulary[number] for number in self._stream[start : self._ends[2 * index]]]

    def scores(self, topics: Sequence[Topic]) -> Iterable[NDArray[np.float64]]:
        """Every page's classic score under each of some topics that share one analysis."""
        analyzer = Analyzer.of(topics[0])
        spaces = [_Dimensions.of(topic, analyzer) for topic in topics]
        columns = {p: None for space in spaces for p in (*space.genre, *space.content)}
        column_of = {phrase: column for column, phrase in enumerate(columns)}
        weights = self._counts(list(column_of), analyzer)
        weights.data = 1 + np.log(weights.data)
        in_text, in_url = weights[0::2], weights[1::2]
        for space in spaces:
            genre = [column_of[phrase] for phrase in space.genre]
            content = [column_of[phrase] for phrase in space.content]
            share = genre_share(bool(genre), bool(content))
            text = share * _cosines(in_text, genre) + (1 - share) * _cosines(in_text, content)
            url = _cosines(in_url, sorted({*genre, *content}))
            yield ((1 - URL_WEIGHT) * text + URL_WEIGHT * url).round(_DECIMALS)

    def _counts(self, phrases: list[Phrase], analyzer: Analyzer) -> csc_array:
        """A row a text and a column a phrase."""
        numbers = {token: n for n, token in enumerate({t for p in phrases for t in p}, _OTHER + 1)}
        tokens = self._analysed_vocabulary(analyzer, numbers)[1:]
        renumbered = [_END, *(numbers.get(t, _OTHER) if t else _DROPPED for t in tokens)]
        stream = np.array(renumbered, dtype=np.intc)[self._stream]
        stream = stream[stream != _DROPPED]
        ends = np.flatnonzero(stream == _END)
        places = np.flatnonzero(stream > _OTHER)
        places = places[np.argsort(stream[places], kind="stable")]
        bounds = np.searchsorted(stream[places], np.arange(len(numbers) + _OTHER + 2))
        rows = []
        for first, *others in phrases:
            starts = places[bounds[numbers[first]] : bounds[numbers[first] + 1]]
            for offset, token in enumerate(others, 1):
                starts = starts[stream[starts + offset] == numbers[token]]
            rows.append(np.searchsorted(ends, starts))
        columns = np.repeat(np.arange(len(phrases)), [len(found) for found in rows])
        cells = np.ones(len(columns)), (np.concatenate([np.empty(0, int), *rows]), columns)
        return csc_array(cells, shape=(len(ends), len(phrases)))

    def _analysed_vocabulary(self, analyzer: Analyzer, wanted: Iterable[str]) -> list[str]:
        """Each word's token, or "" if it is dropped. PLN steps take one word at a time, so each
        need see a word only once, whatever the topics and the combinations."""
        tokens = self._vocabulary
        # Stems and plurals change a word's end, so only short words and those that begin like
        # a wanted token can become one. The others are left as they are.
        starts = {
            form[:2] for token in wanted for form in (token, singular(token, analyzer.language))
        }
        for step in (step for step in analyzer.steps if step in PLN_STEPS):
            known = self._token_cache[analyzer.language, step]
            alone = Analyzer.with_pln(analyzer.language, [step])
            new = {*tokens} - known.keys()
            if step != "stopwords":
                new = {word for word in new if len(word) <= _SHORT or word[:2] in starts}
            known.update({word: "".join(alone.tokens(word)) for word in new})
            tokens = list(map(known.get, tokens, tokens))
        return tokens


class _Dimensions(NamedTuple):
    genre: list[Phrase]
    content: list[Phrase]

    @classmethod
    def of(cls, topic: Topic, analyzer: Analyzer) -> "_Dimensions":
        return cls([*dimensions(topic.genre, analyzer)], [*dimensions(topic.content, analyzer)])


def _cosines(weights: csc_array, columns: list[int]) -> NDArray[np.float64]:
    """`published.genre.cosine.cosine` for every row at once."""
    chosen = weights[:, columns]
    sums = np.bincount(chosen.indices, chosen.data, chosen.shape[0])
    squares = np.bincount(chosen.indices, chosen.data**2, chosen.shape[0])
    return np.asarray(sums / np.sqrt(len(columns) * squares).clip(min=1), dtype=np.float64)
