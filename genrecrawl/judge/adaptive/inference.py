"""Whether to go by a kind or by genre terms, and by which kind if the topic names none."""

from collections import Counter

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats
from genrecrawl.judge.adaptive.by_terms import top_score
from genrecrawl.judge.adaptive.table import Table
from genrecrawl.judge.adaptive.urls import host_of
from genrecrawl.text.tokens import words
from genrecrawl.want.kind_terms import kind_terms
from genrecrawl.want.topic import Topic

# The kinds that the model tells well enough to replace a user's terms.
KINDS = ("article", "recipe", "product", "collection", "forum", "documentation")

# These it knows only where a page declares them, which many do not.
DECLARED_KINDS = ("job", "event", "course", "faq", "paper")

_FEWEST_TERMS = 4
_FEWEST_HOSTS = 5  # of the best pages; the pages of one site are all of a kind anyway
_BEST = 0.7  # of the top genre score
_MIN_PURITY = 0.6  # the kind's share of the best pages
_MIN_COVERAGE = 0.45  # the median genre score of the kind's pages, as a share of the top score
_LENIENCY = 0.45  # times both, if the first term names the kind
_MIN_LANGUAGE_SHARE = 0.1


def needs_its_terms(topic: Topic) -> bool:
    """Whether a topic's genre terms find pages of its kind that the model cannot."""
    return len(topic.genre) >= _FEWEST_TERMS and set(topic.kind) <= set(DECLARED_KINDS)


def kind_in_terms(topic: Topic) -> str | None:
    """The kind that the first genre term names, as in "recipe" or "add to cart"."""
    if len(topic.genre) < _FEWEST_TERMS:
        return None
    first = words(topic.genre[0])
    for kind in KINDS:
        if first == [kind] or first in map(words, kind_terms(kind, topic.language)):
            return kind
    return None


def infer_kind(
    topic: Topic, table: Table, genre: Floats
) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The kinds and languages to go by, given each page's genre score by terms.

    The best pages must be of the kind, and the kind's usual page must have the terms. Otherwise
    they ask for something narrower, such as interviews among articles.
    """
    top = top_score(genre)
    best = genre >= _BEST * top
    hosts = {host_of(table.urls[page]) for page in np.flatnonzero(best)}
    if len(topic.genre) < _FEWEST_TERMS or len(hosts) < _FEWEST_HOSTS:
        return None
    purity = {kind: table.probability_of([kind])[best].mean() for kind in KINDS}
    named = kind_in_terms(topic)
    kind = named or max(purity, key=purity.__getitem__)
    # The terms kept other languages out, so now the language must.
    counts = Counter(table.records["language"][best].astype(str).tolist())
    common = (code for code, count in counts.items() if count >= _MIN_LANGUAGE_SHARE * best.sum())
    languages = topic.result_languages if topic.languages else tuple(sorted(filter(None, common)))
    of_kind = (table.probability_of([kind]) > 0.5) & table.is_in(languages)
    leniency = _LENIENCY if named else 1.0
    if purity[kind] < leniency * _MIN_PURITY or not of_kind.any():
        return None
    covered = np.median(genre[of_kind]) >= leniency * _MIN_COVERAGE * top
    return ((kind,), languages) if covered else None
