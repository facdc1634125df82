"""Queries from a topic and from good pages. They are short, as real engines want every word."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.vectors import embed
from genrecrawl.want.topic import Topic

MAX_WORDS = 9
MAX_CHARACTERS = 200
_MAX_TERMS = 12
_MIN_TITLES = 5
_MAX_LEARNT, _WORDS_ADDED = 16, 2
_WORD = re.compile(r"[^\W_]{2,30}")  # so no title can bring a search operator into a query


def topic_queries(topic: Topic) -> list[str]:
    """The topic's own, in turn with mixes of its terms; the likeliest first."""
    subjects, kinds = _subjects_and_kinds(topic)
    subjects = subjects[:_MAX_TERMS]
    ranked = [(1.1, [subjects[0]])]
    for place, term in enumerate(subjects):
        ranked.append((place, [term, *kinds[:1]]))
        if place < 4:
            ranked.append((place + 0.5, [term, *_cyclic_slice(kinds, 3 * place, 3)]))
        if place % 3 == 0:
            ranked.append((place / 1.5 + 0.2, [*subjects[place : place + 3], *kinds[:2]]))
    queries = (_join(terms) for _, terms in sorted(ranked))
    given = (_join([query]) for query in topic.queries)
    in_turn = chain.from_iterable(zip_longest(given, queries))
    return list(dict.fromkeys(filter(None, in_turn)))


def learnt_query(topic: Topic, titles: Sequence[str], turn: int) -> str | None:
    """A subject and the kind, with words that the topic lacks but its best pages' titles share.

    Those nearest in meaning to the subject come first, so that the search cannot drift.
    """
    if len(titles) < _MIN_TITLES:
        return None
    known = stopwords(topic.language).union(words(" ".join(topic.terms)))
    counts = Counter(
        word
        for title in titles
        for word in dict.fromkeys(_WORD.findall(title.lower()))
        if fold(word) not in known
    )
    if not (shared := [word for word, count in counts.most_common(100) if count > 1]):
        return None
    subjects, kinds = _subjects_and_kinds(topic)
    group, place = divmod(turn, min(len(subjects), 3))
    cosines = dict(zip(shared, embed(shared) @ embed([subjects[place]])[0], strict=True))
    shared.sort(key=lambda word: -cosines[word] * counts[word] ** 0.5)
    added = _cyclic_slice(shared[:_MAX_LEARNT], _WORDS_ADDED * group, _WORDS_ADDED)
    return _join([subjects[place], *_cyclic_slice(kinds[:3], group, 1), *added])


def plain_words(term: str) -> list[str]:
    """Without the quotes and capital AND, OR and NOT that engines would obey."""
    parts = term.replace('"', " ").split()
    return [word.lower() if word in ("AND", "OR", "NOT") else word for word in parts]


def _subjects_and_kinds(topic: Topic) -> tuple[Sequence[str], Sequence[str]]:
    """A sentence's phrases stay whole: a word of "running servers" is another subject."""
    subjects = topic.subject or topic.content
    return (subjects, topic.genre) if subjects else (topic.genre, ())


def _cyclic_slice(terms: Sequence[str], start: int, count: int) -> list[str]:
    return [terms[place % len(terms)] for place in range(start, start + count)] if terms else []


def _join(terms: Iterable[str]) -> str:
    once = dict.fromkeys(plain_words(" ".join(terms)))
    return " ".join(list(once)[:MAX_WORDS])[:MAX_CHARACTERS]
