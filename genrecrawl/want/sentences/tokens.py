"""A sentence cut into tokens, each with what the tagger is told of it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from genrecrawl.page.kinds.names import PAGE_WORDS, known_kind
from genrecrawl.text.compounds import COMPOUNDING
from genrecrawl.text.segments import UNSPACED, segment
from genrecrawl.text.tokens import fold
from genrecrawl.text.topical import topicality, word_inputs
from genrecrawl.text.vectors import Vectors
from genrecrawl.want.sentences.lexicon import lexicon

SLOTS = 4096  # for the hashed spellings

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])"
_TOKEN = re.compile(
    rf"https?://[!-~]*[\w/]|(?:(?<!\S)\.|[a-zA-Z0-9-]+\.)+[a-zA-Z]{{2,}}|\d+(?:[.,]\d+)*"
    rf"|{_LETTER}+(?:\+\+|#)?|\S"
)
# The classes of the word lists, and the shapes, that a token may belong to.
_CLASSES = (
    *("{units}", "{fields}|{states}", "{languages}", "{not}", "{months}", "{numbers}"),
    *("{less}|{more}|{at_least}|{at_most}", "{since}|{after}|{before}|{last}"),
)
_SHAPES = (r"\d.*", r"(19|20)\d\d", r".*\.[a-z]{2,}.*", r"\W")
_LONGEST_KIND = 4  # tokens
_SHORTEST_PART = 4  # letters, of a compound


class Token(NamedTuple):
    text: str
    start: int
    end: int
    is_attached: bool  # no space comes before it
    kind_length: int  # in tokens, of the longest listed name of a kind that it is part of


def tokenize(sentence: str, language: str) -> list[Token]:
    spans = list(_spans(sentence, language))
    lengths = [0] * len(spans)
    for length in range(1, _LONGEST_KIND + 1):
        for at in range(len(spans) - length + 1):
            if _is_kind(sentence[spans[at][0] : spans[at + length - 1][1]]):
                lengths[at : at + length] = [length] * length
    return [
        Token(sentence[start:end], start, end, bool(sentence[start - 1 : start].strip()), length)
        for (start, end), length in zip(spans, lengths, strict=True)
    ]


def token_inputs(tokens: Sequence[Token], language: str) -> tuple[Vectors, NDArray[np.int64]]:
    """For each token: its meaning and traits, and the slots of its spelling."""
    traits = [
        (
            *(at > 0 and token.text[0].isupper() and language != "de", token.text[1:].isupper()),
            *(token.is_attached, token.kind_length == 1, token.kind_length > 1, language == "en"),
        )
        for at, token in enumerate(tokens)
    ]
    rows, slots = zip(*(_word_inputs(t.text.lower(), language) for t in tokens), strict=True)
    return np.hstack([np.array(rows), np.array(traits, np.float32)]), np.array(slots)


@lru_cache(maxsize=1 << 16)
def _word_inputs(word: str, language: str) -> tuple[Vectors, list[int]]:
    folded, inputs = re.sub(r"\d", "0", fold(word)), word_inputs([word])[0]
    traits = [bool(lexicon(language).pattern(name).fullmatch(fold(word))) for name in _CLASSES]
    traits += [bool(re.fullmatch(shape, word)) for shape in _SHAPES]
    row = np.hstack([inputs[:-2] * 5, inputs[-2], topicality([word]) / 4, traits])
    spellings = f"<{folded}>", f"<{folded[:4]}", f"{folded[-3:]}>", f"{folded[-1:]}>>"
    return row.astype(np.float32), [crc32(part.encode()) % SLOTS for part in spellings]


def _spans(sentence: str, language: str) -> Iterator[tuple[int, int]]:
    for found in _TOKEN.finditer(sentence):
        word, parts = found[0], [found[0]]
        if re.search(f"[{UNSPACED}]", word):
            parts = segment(word)
        elif language in COMPOUNDING and word.isalpha():  # "Suppenrezepte"
            cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART)
            if not _is_kind(word) and (cut := next((c for c in cuts if _is_kind(word[c:])), 0)):
                parts = [word[:cut], word[cut:]]
        yield from pairwise(accumulate(map(len, parts), initial=found.start()))


@lru_cache(maxsize=4096)
def _is_kind(phrase: str) -> bool:
    is_bare = phrase[0].isalpha() and phrase[-1].isalpha() and not re.search("[,.:;(]", phrase)
    return is_bare and bool(known_kind(phrase) or fold(phrase) in PAGE_WORDS)
