"""From examples to a request: their kind, the way in which their meaning leans, and its words."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise
from statistics import fmean

import numpy as np

from genrecrawl.judge.features import HEAD, subject_features
from genrecrawl.judge.learning import Floats, shipped
from genrecrawl.page.kinds.names import KINDS
from genrecrawl.page.record import Page
from genrecrawl.text.terms import content_words, word_stem
from genrecrawl.text.tokens import words
from genrecrawl.text.topical import topicality
from genrecrawl.text.vectors import DIMENSIONS, embed, pieces, table, unit

_LEAST_PROBABILITY = 0.5  # the examples' mean, for their kind
_BROAD_KINDS = ("listing", "course")  # each covers many genres
_BY_CHANCE = 0.035  # the agreement that pages of one kind reach without sharing a subject
_LONE_AGREEMENT = 0.3  # taken for a single example
_TERMS = 10
_CHARACTERS, _HEAD = 5000, 120
_NEARLY_AS_TOPICAL = 0.65  # as the most topical word of their titles
_FEWEST_FOR_A_GENRE = 3  # examples
_FEWEST_GENRE_TERMS, _GENRE_TERMS, _CONTENT_TERMS = 8, 15, 3


def shared_kind(examples: Sequence[Page]) -> str | None:
    """The kind model learnt from today's markup, and takes any bare prose for an article."""
    marked_up = [page for page in examples if page.declared]
    if 2 * len(marked_up) <= len(examples):
        return None
    means = {kind: fmean(page.kinds.get(kind, 0.0) for page in marked_up) for kind in KINDS}
    kind = max(means, key=means.__getitem__)
    return None if means[kind] < _LEAST_PROBABILITY or kind in _BROAD_KINDS else kind


def meanings_of(pages: Sequence[Page]) -> Floats:
    heads = np.frombuffer(b"".join(subject_features(page)[0] for page in pages), HEAD)
    return unit(unit(heads["meanings"]).transpose(0, 2, 1) @ np.array([1.0, 0.5]))


def direction_of(meanings: Floats, kind: str | None) -> Floats:
    """Away from the usual page of the kind. Its length is the examples' mean cosine in pairs."""
    own = unit(meanings - shipped().get(f"usual {kind}", shipped()["usual page"]))
    total, count = own.sum(axis=0), len(own)
    agreement = (total @ total - count) / (count * (count - 1)) if count > 1 else _LONE_AGREEMENT
    return np.asarray((unit(total) * max(agreement, 0.01)).astype(float).round(5))


def has_subject(direction: Floats) -> bool:
    return bool(np.linalg.norm(direction) > _BY_CHANCE)


def genre_and_content(examples: Sequence[Page], language: str) -> tuple[list[str], list[str]]:
    """For a kind that no model knows: the words in most examples, and of those in their titles."""
    if len(examples) < _FEWEST_FOR_A_GENRE:
        return [], []
    heads = _in_most([f"{page.title} {page.main_text[:_HEAD]}" for page in examples], language)
    odds = topicality(heads) if heads else np.zeros(0)
    texts = [f"{page.title} {page.main_text[:_CHARACTERS]}" for page in examples]
    common = _in_most(texts, language)
    phrases = _phrases(texts, [*common, *heads], language)
    terms = (
        next((" ".join(pair) for pair in phrases if word in pair), word)
        for word in compress(heads, odds > _NEARLY_AS_TOPICAL * odds.max(initial=0))
    )
    content = list(dict.fromkeys(terms))[:_CONTENT_TERMS]
    stems = {word_stem(word, language) for term in content for word in term.split()}
    genre = [word for word in common if word_stem(word, language) not in stems]
    return genre[:_GENRE_TERMS] if len(genre) >= _FEWEST_GENRE_TERMS else [], content


def _phrases(texts: Sequence[str], known: Sequence[str], language: str) -> list[tuple[str, str]]:
    """Pairs of these words that most texts have, such as "operating systems", in any form."""
    spellings = {word_stem(word, language): word for word in known}
    pairs: Counter[tuple[str, str]] = Counter()
    for text in texts:
        found = (spellings.get(word_stem(word, language), "") for word in words(text))
        pairs.update(dict.fromkeys(filter(all, pairwise(found)), 1))
    return [pair for pair, count in pairs.most_common() if 2 * count > len(texts)]


def _in_most(texts: Sequence[str], language: str) -> list[str]:
    """The rarest of the language first."""
    counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for text in texts:
        found = (word for word in content_words(text, language) if word.isalpha() and len(word) > 2)
        counts.update({spellings.setdefault(word_stem(word, language), word): 1 for word in found})
    common = [word for word, count in counts.items() if 2 * count > len(texts)]
    return sorted(common, key=lambda w: -counts[w] * table().weights[pieces(w)].max(initial=0))


def shared_words(examples: Sequence[Page], direction: Floats, language: str) -> list[str]:
    """Those that lie that way and that several examples dwell on, the most telling first."""
    weights: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for page in examples:
        text = f"{page.title} {page.title} {page.main_text[:_CHARACTERS]}"
        counts = Counter(content_words(text, page.language or language))
        for word, count in counts.most_common():
            spelling = spellings.setdefault(word_stem(word, language), word)
            weights[spelling] += 1 + np.log(count) / 2
    found = list(weights)
    cosines = (embed(found, DIMENSIONS) @ unit(direction)).clip(0.01)
    worth = cosines * np.array(list(weights.values()))
    return [found[at] for at in np.argsort(-worth, kind="stable")[:_TERMS]]
