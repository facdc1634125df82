"""A group's extractive summary: the few sentences of its pages that best cover its terms."""

import re
from collections.abc import Iterable, Mapping
from math import sqrt

from genrecrawl.published.analysis.analyzer import Analyzer

_SENTENCES = 3
_SHORTEST, _LONGEST = 30, 260  # characters
_MAX_CHARACTERS = 20_000  # read of each page
_REDUNDANCY_DISCOUNT = 0.25  # of a term's weight is left once the summary has it
# A full stop ends a sentence unless it follows an initial or a title such as "Prof".
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\bProf\.)\s+(?=[A-ZÀ-ÞА-Я])|(?<=。)|[\n|]"
)


def summarise(texts: Iterable[str], weights: Mapping[str, float], analyzer: Analyzer) -> str:
    """Sentences word for word. Each next one is chosen for the terms that the others lack."""
    pieces = [
        " ".join(piece.split())
        for text in texts
        for piece in _SENTENCE_END.split(text[:_MAX_CHARACTERS])
        if piece.strip()
    ]
    fitting = [piece for piece in pieces if _SHORTEST <= len(piece) <= _LONGEST]
    prose = list(filter(_is_prose, fitting))  # not headings, menus or code
    sentences = prose or fitting or [_clipped(piece) for piece in pieces]
    candidates = {sentence: set(analyzer.tokens(sentence)) for sentence in sentences}
    left = dict(weights)

    def coverage(sentence: str) -> float:
        terms = candidates[sentence]
        return sum(left.get(term, 0.0) for term in sorted(terms)) / sqrt(len(terms) + 10)

    chosen: list[str] = []
    while candidates and len(chosen) < _SENTENCES:
        chosen.append(max(candidates, key=coverage))
        covered = candidates.pop(chosen[-1])
        left |= {term: left[term] * _REDUNDANCY_DISCOUNT for term in covered & left.keys()}
        candidates = {
            s: t for s, t in candidates.items() if 2 * len(t & covered) <= len(t | covered)
        }
    return " ".join(s if s.endswith((*".!?。…",)) else f"{s} …" for s in chosen)


def _is_prose(sentence: str) -> bool:
    parts = sentence.split()
    in_lower_case = sum(part.isalpha() and part.islower() for part in parts)
    return sentence[0].isupper() and sentence[-1] in ".!?" and 2 * in_lower_case >= len(parts)


def _clipped(piece: str) -> str:
    return piece if len(piece) <= _LONGEST else piece[:_LONGEST].rsplit(" ", 1)[0]
