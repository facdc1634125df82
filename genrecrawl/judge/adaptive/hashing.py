"""Hashed features that do not depend on the topic: words, title, URL shape and folder."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from zlib import crc32

import numpy as np

from genrecrawl.judge.adaptive.urls import folder_of
from genrecrawl.page.record import Page
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.terms import content_words, word_stem
from genrecrawl.text.tokens import words

COLUMN = np.dtype("<u2")
COLUMNS = 1 << 16
KEYWORD_COLUMNS = slice(0, COLUMNS // 2)
GROUPS = 6
MAX_KEYWORDS = 64
MAX_OPENING_WORDS = 150
MAX_SHORT_WORDS = 12
UNSPACED = ("zh", "ja", "th")  # languages written without spaces

# The first column and the width of each group. Words are kept apart, or they would drown the rest.
_RANGES = [(0, COLUMNS // 2), (COLUMNS // 2, COLUMNS // 4), *[(COLUMNS * 3 // 4, COLUMNS // 4)] * 4]
_CHARACTERS = 5000  # of the main text
_DIGITS_ALIKE = str.maketrans("123456789", "000000000")


def hashed_features(page: Page, language: str | None, front_page: bool) -> list[list[int]]:
    """The columns of each group of features. No group is empty."""
    *folders, name = page.url.split("/")[3:] or [""]
    title = _shapes(page.title)
    outline = f"{front_page} d{min(len(folders), 5)} t{min(len(title) // 2, 5)}"
    address = [*_shapes(name.partition(".")[0]), *(f"{w}/" for w in _shapes("".join(folders[-1:])))]
    text = f"{page.title[:200]}\n{page.main_text[:_CHARACTERS]}"
    tokens = words(text)
    groups = [
        sorted(_keywords(text, tokens, language)),
        list(dict.fromkeys(tokens[: 3 * MAX_OPENING_WORDS]))[:MAX_OPENING_WORDS],
        outline.split(),
        title,
        address,
        [folder_of(page.url)],
    ]
    return [_columns(names, group) for group, names in enumerate(groups)]


def _keywords(text: str, tokens: list[str], language: str | None) -> set[str]:
    """The stems of the text's most frequent words."""
    counts = Counter(content_words(text, language) if language in UNSPACED else tokens)
    for word in counts.keys() & stopwords(language or "en"):
        del counts[word]
    frequent = (word for word, _ in counts.most_common() if len(word) > 1 and word.isalpha())
    return {word_stem(word, language) for word in islice(frequent, MAX_KEYWORDS)}


def _columns(names: Iterable[str], group: int) -> list[int]:
    first, width = _RANGES[group]
    spelt = "\n".join(names).encode(errors="replace").split(b"\n")[:MAX_OPENING_WORDS]
    return [first + crc32(name, group) % width for name in spelt]


def _shapes(text: str) -> list[str]:
    """Words, with all numbers of one length alike: "week 3" and "week 4" are of one kind."""
    return list(dict.fromkeys(words(text[:200].translate(_DIGITS_ALIKE))))[:MAX_SHORT_WORDS]
