"""Refinement by an association matrix over the first seed pages (Costa 2017, section 3.1)."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.page.record import Page
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.evidence import page_text
from genrecrawl.published.refinement.association import dice, jaccard, menor_distancia
from genrecrawl.published.refinement.changes import SIDES, Change, Refinement, apply, terms_of
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import fold, words
from genrecrawl.want.topic import Topic

METRICS = {"dice": "Dice", "jaccard": "Jaccard", "menor-distancia": "MenorDistância"}

# The publication's best case for its short lists of terms.
DEFAULT_METRIC = "menor-distancia"
DEFAULT_P = 2
DEFAULT_M = 1
DEFAULT_K = 5


def refine_by_matrix(
    topic: Topic,
    pages: Iterable[Page],
    *,
    metric: str = DEFAULT_METRIC,
    p: int = DEFAULT_P,
    m: int = DEFAULT_M,
    k: int = DEFAULT_K,
) -> Refinement:
    """Add each term's `m` closest words in the first `p` pages; `k` is the longest distance."""
    for name, value in ("p", p), ("m", m), ("k", k):
        if value < 1:
            raise UserError(f"{name} is {value}. Give a whole number from 1 up.")
    metric = metric_named(metric)
    seed_words = [words(page_text(page)) for page in islice(pages, p)]
    return AssociationMatrix(topic, seed_words).refine(metric, m, k)


def metric_named(name: str) -> str:
    spellings = {metric.replace("-", ""): metric for metric in METRICS}
    if metric := spellings.get("".join(filter(str.isalpha, fold(name)))):
        return metric
    raise unknown_name("metric", name, METRICS)


class AssociationMatrix:
    """Only the rows of the topic's own terms. Stopwords count neither as words nor as distance."""

    def __init__(self, topic: Topic, pages: Iterable[Iterable[str]] = ()) -> None:
        self._topic = topic
        self._page_count = 0
        self._frequency: Counter[str] = Counter()
        self._pages_with: Counter[str] = Counter()
        self._pages_with_term: Counter[str] = Counter()
        # For a term and a word: their least distance in each page that has both.
        self._distances: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._rankings: dict[tuple[str, str, int], list[tuple[str, float]]] = {}
        self._analyse = cache(Analyzer.of(topic).tokens)
        self._spellings: dict[str, str] = {}  # words that the topic reads alike go by the first met
        self._phrases = {term: self._read(words(term)) for term in topic.terms}
        self._known = {phrase[0] for phrase in self._phrases.values() if len(phrase) == 1}
        for page in pages:
            self.add_page(page)

    def add_page(self, page_words: Iterable[str]) -> None:
        page = self._read(page_words)
        self._page_count += 1
        self._rankings.clear()
        places: dict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(page):
            places[word].append(place)
        self._frequency.update(page)
        self._pages_with.update(places.keys())
        candidates = [
            word for word in places if len(word) > 1 and word.isalpha() and word not in self._known
        ]
        for term, phrase in self._phrases.items():
            firsts = places.get(phrase[0], ()) if phrase else ()
            starts = [start for start in firsts if page[start : start + len(phrase)] == phrase]
            if not starts:
                continue
            self._pages_with_term[term] += 1
            for word in candidates:
                if word not in phrase:
                    gap = min(_distance(place, starts, len(phrase)) for place in places[word])
                    self._distances[term][word].append(gap)

    def refine(self, metric: str, m: int, k: int = DEFAULT_K) -> Refinement:
        """A word that both lists want joins the one to which it is closer."""
        chosen: dict[str, tuple[float, Change]] = {}
        for side in SIDES:
            for term in terms_of(self._topic, side):
                for word, strength in self.closest(term, metric, m, k):
                    if word not in chosen or strength > chosen[word][0]:
                        reason = (
                            f"{METRICS[metric]} {strength:.3f} with {term!r}, together in "
                            f"{len(self._distances[term][word])} of {self._page_count} seed pages"
                        )
                        chosen[word] = strength, Change(side, "add", word, reason)
        changes = [change for _, change in chosen.values()]
        return apply(self._topic, changes, "No seed page has a term beside other words.")

    def closest(self, term: str, metric: str, m: int, k: int) -> list[tuple[str, float]]:
        """Ties go to the more frequent word, then by the alphabet."""
        if (term, metric, k) not in self._rankings:
            row = [(word, self._strength(term, word, metric, k)) for word in self._distances[term]]
            row.sort(key=lambda cell: (-cell[1], -self._frequency[cell[0]], cell[0]))
            self._rankings[term, metric, k] = row
        return self._rankings[term, metric, k][:m]

    def _read(self, text: Iterable[str]) -> list[str]:
        skipped = stopwords(self._topic.language)
        return [
            self._spellings.setdefault(token, word)
            for word in text
            if word not in skipped
            for token in self._analyse(word)
        ]

    def _strength(self, term: str, word: str, metric: str, k: int) -> float:
        distances = self._distances[term][word]
        if metric == "menor-distancia":
            return menor_distancia(distances, k)
        overlap = dice if metric == "dice" else jaccard
        return overlap(self._pages_with_term[term], self._pages_with[word], len(distances))


def _distance(place: int, starts: list[int], length: int) -> int:
    """From a word to the nearer end of the nearest occurrence of a phrase; neighbours are at 1."""
    after = bisect_left(starts, place)
    nearest = starts[max(0, after - 1) : after + 1]
    return min(start - place if start > place else place - start - length + 1 for start in nearest)
