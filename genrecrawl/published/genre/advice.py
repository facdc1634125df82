"""What is allowed in a topic but is likely to disappoint."""

import re
from collections.abc import Iterator, Sequence

from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import words
from genrecrawl.want.topic import Topic

_FEW_TERMS = 4
_LONG_PHRASE = 5  # words
_MOST_NAMED = 5
_PORTUGUESE = re.compile(r"[ãõ]|\w (?:de|do|da|dos|das) \w|c(?:ao|oes)\b")


def advise(topic: Topic) -> list[str]:
    """One sentence or two for each finding; none for a sound topic."""
    return [*_on_lists(topic), *_on_terms(topic)]


def _on_lists(topic: Topic) -> Iterator[str]:
    for key, terms, effect in (
        ("genre", topic.genre, "pages of every kind will match"),
        ("content", topic.content, "pages on every subject will match"),
    ):
        if topic.kind if key == "genre" else topic.subject:
            continue
        if not terms:
            yield f"There are no {key} terms, so {effect}."
        elif len(terms) < _FEW_TERMS:
            yield f"There are few {key} terms. With 5 to 20, pages that lack one are still found."
    if topic.language == "en" and sum(bool(_PORTUGUESE.search(t)) for t in topic.terms) > 1:
        yield 'The terms look Portuguese. If they are, set language = "pt".'


def _on_terms(topic: Topic) -> Iterator[str]:
    analyzer, common = Analyzer.of(topic), stopwords(topic.language)
    tokens = {term: tuple(analyzer.tokens(term)) for term in topic.terms}
    spelt = {term: words(term) for term in topic.terms}
    in_genre = {tokens[term] for term in topic.genre}
    findings = {
        "In both lists; keep each where it fits best": [
            term for term in topic.content if tokens[term] and tokens[term] in in_genre
        ],
        "The same as an earlier term after analysis, so counted twice": [
            *_repeats(topic.genre, tokens),
            *_repeats(topic.content, tokens),
        ],
        "Dropped as stopwords, so never matched": [term for term in tokens if not tokens[term]],
        "Found on almost any page; make each part of a phrase": [
            term
            for term, (first, *rest) in spelt.items()
            if tokens[term] and not rest and (first in common or re.fullmatch("[a-z0-9]", first))
        ],
        "Matched only word for word, which is rare for so long a phrase; split": [
            term for term in spelt if len(term.split()) >= _LONG_PHRASE
        ],
        "Read as one phrase, as there are no wildcards or operators; list each form": [
            term for term in spelt if re.search(r"[*?|,;]|\b(?:OR|AND|NOT)\b", term)
        ],
        "Matched without the leading sign; add a word if that is too broad": [
            term for term in spelt if re.fullmatch(r"[.#@$-]\w+", term)
        ],
        "Not matched when written as one word, as in PhD or email; add that form if it is used": [
            term
            for term, parts in spelt.items()
            if re.fullmatch(r"[A-Za-z][-.]\w+\.?|[A-Za-z]{2}[-. ][A-Za-z]\.?", term)
            and ["".join(parts)] not in spelt.values()
        ],
    }
    for finding, terms in findings.items():
        if terms:
            more = f" and {len(terms) - _MOST_NAMED} more" if terms[_MOST_NAMED:] else ""
            yield f"{finding}: {', '.join(map(repr, terms[:_MOST_NAMED]))}{more}."


def _repeats(terms: Sequence[str], tokens: dict[str, tuple[str, ...]]) -> list[str]:
    first: dict[tuple[str, ...], str] = {}
    return [term for term in terms if tokens[term] and first.setdefault(tokens[term], term) != term]
