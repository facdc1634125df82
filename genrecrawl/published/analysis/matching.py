"""Counting terms, single words and phrases alike, in a page's tokens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count

from genrecrawl.published.analysis.analyzer import Analyzer


class TermMatcher:
    """Each term is counted by itself: "database systems" also counts for "database".

    A term of which the analyzer leaves nothing, such as a stopword, never matches.
    """

    def __init__(self, terms: Iterable[str], analyzer: Analyzer) -> None:
        self.terms = tuple(terms)
        self._by_first_token: dict[str, list[tuple[int, list[str]]]] = {}
        for index, term in enumerate(self.terms):
            if phrase := analyzer.tokens(term):
                self._by_first_token.setdefault(phrase[0], []).append((index, phrase))

    def count(self, tokens: Sequence[str]) -> list[int]:
        """How often each term occurs, in the order of the terms."""
        counts = [0] * len(self.terms)
        for index, _, _ in self.find(tokens):
            counts[index] += 1
        return counts

    def find(self, tokens: Sequence[str]) -> Iterator[tuple[int, int, int]]:
        """Each occurrence as (the term's index, start, end), in order of start."""
        candidates = self._by_first_token
        # Few tokens start a term; this finds them without a Python step for the others.
        for start in compress(count(), map(candidates.__contains__, tokens)):
            for index, phrase in candidates[tokens[start]]:
                end = start + len(phrase)
                if end == start + 1 or list(tokens[start:end]) == phrase:
                    yield index, start, end
