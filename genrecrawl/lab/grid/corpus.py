"""A log's pages as arrays of word numbers, so that many topics can be scored from one reading."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrecrawl.page.record import Page
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.evidence import page_text, url_text
from genrecrawl.published.genre.cosine import URL_WEIGHT, dimensions, genre_share
from genrecrawl.text.plurals import singular
from genrecrawl.text.tokens import words
from genrecrawl.want.topic import PLN_STEPS, Topic

Phrase = tuple[str, ...]
Postings = tuple[NDArray[np.intp], NDArray[np.float64]]  # the texts that have a phrase; weights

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
        phrases = list({p: None for space in spaces for p in (*space.genre, *space.content)})
        postings = dict(zip(phrases, self._postings(phrases, analyzer), strict=True))
        for space in spaces:
            lists = space.genre, space.content, sorted({*space.genre, *space.content})
            genre, content, both = (self._cosines([postings[p] for p in some]) for some in lists)
            share = genre_share(bool(space.genre), bool(space.content))
            text = share * genre[0::2] + (1 - share) * content[0::2]
            yield ((1 - URL_WEIGHT) * text + URL_WEIGHT * both[1::2]).round(_DECIMALS)

    def _cosines(self, postings: list[Postings]) -> NDArray[np.float64]:
        """`published.genre.cosine.cosine` for every text at once."""
        sums, squares = np.zeros((2, len(self._ends)))
        for texts, weights in postings:
            sums[texts] += weights
            squares[texts] += weights**2
        return np.asarray(sums / np.sqrt(len(postings) * squares).clip(min=1))

    def _postings(self, phrases: list[Phrase], analyzer: Analyzer) -> Iterator[Postings]:
        numbers = {token: n for n, token in enumerate({t for p in phrases for t in p}, _OTHER + 1)}
        tokens = self._analysed_vocabulary(analyzer, numbers)[1:]
        renumbered = [_END, *(numbers.get(t, _OTHER) if t else _DROPPED for t in tokens)]
        stream = np.array(renumbered, dtype=np.intc)[self._stream]
        stream = stream[stream != _DROPPED]
        ends = np.flatnonzero(stream == _END)
        places = np.flatnonzero(stream > _OTHER)
        places = places[np.argsort(stream[places], kind="stable")]
        bounds = np.searchsorted(stream[places], np.arange(len(numbers) + _OTHER + 2))
        for first, *others in phrases:
            starts = places[bounds[numbers[first]] : bounds[numbers[first] + 1]]
            for offset, token in enumerate(others, 1):
                starts = starts[stream[starts + offset] == numbers[token]]
            texts, counts = np.unique(np.searchsorted(ends, starts), return_counts=True)
            yield texts, 1 + np.log(counts)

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
