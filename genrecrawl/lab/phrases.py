"""Document frequencies of words and word pairs, within any group of pages."""

from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from genrecrawl.page.record import Page
from genrecrawl.text.plurals import singular
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import words
from genrecrawl.text.urls import host_of

MOST_PHRASES = 500  # of one page, from its top
_CHARACTERS = 10_000
WORD_LENGTHS = range(3, 30)

# They fill timetables and date lines, and say nothing of a page's kind or subject.
_WEEKDAYS = {
    "en": "monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri",
    "pt": "segunda terca quarta quinta sexta sabado domingo feira",
}

Flags = NDArray[np.bool_]  # one a page
Counts = NDArray[np.intp]  # one a phrase


class PhraseIndex:
    """Only the main text counts, and each block once a host, so copies prove nothing."""

    def __init__(self, language: str) -> None:
        self.numbers: dict[str, int] = {}  # of the phrases, each word in the singular
        self.hosts: list[str] = []
        self._language = language
        self._stopwords = stopwords(language).union(_WEEKDAYS.get(language, "").split())
        self._seen_blocks: set[int] = set()
        self._uses = array("i")  # the numbers of each page's phrases, page after page
        self._sizes = array("i")
        self._plurals: dict[str, str] = {}
        self._plural_lead: Counter[str] = Counter()

    def add(self, page: Page) -> None:
        host = host_of(page.url)
        phrases = chain.from_iterable(map(self._phrases, self._new_blocks(page, host)))
        found = dict(islice(phrases, MOST_PHRASES))
        for phrase, spelling in found.items():
            self._uses.append(self.numbers.setdefault(phrase, len(self.numbers)))
            if spelling != phrase:
                self._plurals[phrase] = spelling
                self._plural_lead[phrase] += 1
            elif phrase in self._plurals:
                self._plural_lead[phrase] -= 1
        self._sizes.append(len(found))
        self.hosts.append(host)

    def spelling(self, phrase: str) -> str:
        """In the number that most pages use."""
        return self._plurals[phrase] if self._plural_lead[phrase] > 0 else phrase

    def pages_with(self, group: Flags) -> Counts:
        uses = np.asarray(self._uses)[group.repeat(self._sizes)]
        return np.bincount(uses, minlength=len(self.numbers))

    def hosts_with(self, group: Flags) -> Counts:
        hosts = np.unique(self.hosts, return_inverse=True)[1].repeat(self._sizes)
        pairs = np.unique((hosts << 32 | np.asarray(self._uses))[group.repeat(self._sizes)])
        return np.bincount(pairs & 0xFFFFFFFF, minlength=len(self.numbers))

    def _new_blocks(self, page: Page, host: str) -> Iterator[str]:
        for block in [page.title, *page.main_text[:_CHARACTERS].split("\n")]:
            if (mark := hash((host, block))) not in self._seen_blocks:
                self._seen_blocks.add(mark)
                yield block

    def _phrases(self, block: str) -> Iterator[tuple[str, str]]:
        """Each word and pair of neighbours: in the singular, and as spelt."""
        last_base = last_word = ""
        for word in words(block):
            if len(word) not in WORD_LENGTHS or word in self._stopwords or not word.isalpha():
                last_word = ""
                continue
            base = singular(word, self._language)
            yield base, word
            if last_word:
                yield f"{last_base} {base}", f"{last_word} {word}"
            last_base, last_word = base, word
