"""Query expansion: a word joins a list only if two keyness tests agree that it belongs.

Pages fall into four groups, by whether they show the genre, the content, both or neither. A content
word is one that marks the wanted pages off from the others *of their genre*, and that also marks
the pages on the subject *outside* the genre. A genre word does the reverse. A word of the other
list fails the first comparison, and the name of one author or site fails the second.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.contract import Score, ScoredPage, Verdict
from genrecrawl.judge.features import page_features
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.lab.phrases import Counts, Flags, PhraseIndex
from genrecrawl.page.record import Page
from genrecrawl.published.refinement.changes import SIDES, Change, Refinement, Side, apply, terms_of
from genrecrawl.text.plurals import singular
from genrecrawl.text.tokens import words
from genrecrawl.want.topic import Topic

MOST_PAGES = 10_000  # read from the start of a run, to bound time and memory
SEEDS_A_QUERY = 30  # before a crawl, from each of three searches: both lists, genre, and content
SHORT_LIST = 5  # a longer list has little to gain, and was seen to lose
FULL_LIST = 10
_Judge = Callable[[Topic], list[Verdict]]


@dataclass(frozen=True)
class Limits:
    """What a word needs in order to be added."""

    pages: int = 4  # wanted pages that use it
    share: float = 0.1  # of the wanted pages
    hosts: int = 3  # or all that the wanted pages have
    least_lift: float = 3.0  # how many times more often than in the pages compared, in each case
    mean_lift: float = 6.0  # and in the geometric mean of the two
    g_statistic: float = 20.0  # of both comparisons together; high, as thousands of words are tried


_SHOWS, _LACKS = 0.7, 0.4  # a list's score, as a share of the wanted pages' median
_FEWEST_WANTED = 8  # fewer pages share many words by chance
_LEAST_KEPT, _MOST_KEPT = 0.8, 1.6
_MOST_SURE_LOST = 0.1
_BOUND = 0.6  # a word stands for a pair when this share of its uses are in that pair


class _Contrast(NamedTuple):
    inside: Counts
    outside: Counts
    lift: NDArray[np.float64]
    g_statistic: NDArray[np.float64]


def refine_automatically(topic: Topic, pages: Iterable[Page]) -> Refinement:
    if not any(_free_places(topic, side) for side in SIDES):
        note = f"The topic is left alone: only a list of 1 to {SHORT_LIST} terms is extended."
        return Refinement(topic, [], note)
    stored, index = [], PhraseIndex(topic.language)
    for page in islice(pages, 0 if _is_by_meaning(topic) else MOST_PAGES):
        stored.append(ScoredPage(page.url, page.title, Score(0.0, features=page_features(page))))
        index.add(page)
    return refine_from(topic, index, lambda tried: AdaptiveScorer(tried).judge(stored, {}).verdicts)


def refine_from(topic: Topic, index: PhraseIndex, judge: _Judge) -> Refinement:
    """Try the new terms on the same pages. If they shrink, swell or shift the result, they ask
    another question than the user did, and are given up."""
    if _is_by_meaning(topic):
        note = "The topic is left alone: with a kind or a subject, related words count already."
        return Refinement(topic, [], note)
    verdicts = judge(topic)
    proposal = _propose(topic, index, verdicts, Limits())
    if not proposal.changes:
        return proposal
    tried = judge(proposal.topic)
    before, after = (sum(page.relevant for page in some) for some in (verdicts, tried))
    sure = [new.relevant for old, new in zip(verdicts, tried, strict=True) if old.band == "sure"]
    if not _LEAST_KEPT * before <= after <= _MOST_KEPT * before:
        harm = f"keep {after:,} pages in place of {before:,}"
    elif sure.count(False) > _MOST_SURE_LOST * len(sure):
        harm = f"drop {sure.count(False):,} of the {len(sure):,} sure results"
    else:
        return proposal
    return Refinement(topic, [], f"The topic is left alone: new terms would {harm}.")


def _propose(
    topic: Topic, index: PhraseIndex, verdicts: Sequence[Verdict], limits: Limits
) -> Refinement:
    wanted = np.array([page.relevant for page in verdicts], dtype=bool)
    if wanted.sum() < _FEWEST_WANTED:
        note = f"The evidence is too weak: {wanted.sum()} of {len(wanted):,} pages match the topic."
        return Refinement(topic, [], note)
    scores = {
        "genre": np.array([page.genre_score for page in verdicts]),
        "content": np.array([page.content_score for page in verdicts]),
    }
    shows = {side: own >= _SHOWS * np.median(own[wanted]) for side, own in scores.items()}
    lacks = {side: own < _LACKS * np.median(own[wanted]) for side, own in scores.items()}

    changes: list[Change] = []
    taken = [_base(term, topic.language) for term in topic.terms]
    for side, other in SIDES[::-1], SIDES:
        if not (places := _free_places(topic, side)):
            continue
        peers = lacks[side] & shows[other] & ~wanted
        main = _contrast(index, wanted, peers)
        second = main  # a topic of one list has only two groups
        if terms_of(topic, other):
            second = _contrast(index, shows[side] & lacks[other], lacks[side])
        for phrase in _candidates(index, wanted, main, second, limits):
            if places and not any(_overlap(phrase, term) for term in taken):
                taken.append(phrase)
                places -= 1
                reason = _reason(side, main, index.numbers[phrase], wanted, peers)
                changes.append(Change(side, "add", index.spelling(phrase), reason))
    return apply(topic, changes, "The evidence is too weak: no word clearly belongs to one list.")


def _is_by_meaning(topic: Topic) -> bool:
    """More terms were seen only to lose there, so no page need be read."""
    return bool(topic.kind or topic.subject)


def _free_places(topic: Topic, side: Side) -> int:
    length = len(terms_of(topic, side))
    return FULL_LIST - length if 0 < length <= SHORT_LIST else 0


def _contrast(index: PhraseIndex, group: Flags, others: Flags) -> _Contrast:
    """Rates are per phrase of text, not per page, or long pages would favour every word."""
    inside, outside = index.pages_with(group), index.pages_with(others)
    size, other_size = inside.sum() + 1, outside.sum() + 1
    rate = (inside + outside) / (size + other_size)
    g_statistic = np.zeros(len(rate))
    for found, total in (inside, size), (outside, other_size):
        seen = found > 0
        g_statistic[seen] += 2 * found[seen] * np.log(found[seen] / (rate[seen] * total))
    return _Contrast(inside, outside, inside / size / ((outside + 0.5) / other_size), g_statistic)


def _candidates(
    index: PhraseIndex, wanted: Flags, main: _Contrast, second: _Contrast, limits: Limits
) -> Iterator[str]:
    """The phrases that pass the limits, the most telling first."""
    hosts = min(limits.hosts, len(set(compress(index.hosts, wanted))))
    lift = np.sqrt(main.lift * second.lift)
    passed = (
        (main.inside >= max(limits.pages, limits.share * wanted.sum()))
        & (index.hosts_with(wanted) >= hosts)
        & (main.g_statistic + second.g_statistic >= limits.g_statistic)
        & (np.minimum(main.lift, second.lift) >= limits.least_lift)
        & (lift >= limits.mean_lift)
    )
    found = dict(compress(index.numbers.items(), passed))
    for pair, number in list(found.items()):
        for word in pair.split() if " " in pair else ():
            if word in found and main.inside[number] >= _BOUND * main.inside[found[word]]:
                del found[word]
    rank_score = np.sqrt(main.inside * second.inside) * np.log1p(lift)
    yield from sorted(found, key=lambda phrase: (-rank_score[found[phrase]], phrase))


def _base(term: str, language: str) -> str:
    return " ".join(singular(word, language) for word in words(term))


def _overlap(one: str, other: str) -> bool:
    """Whether one phrase holds the other or runs into it, as "a b" does into "b c"."""
    return any(
        f" {first} " in f" {second} " or first.split()[-1:] == second.split()[:1]
        for first, second in ((one, other), (other, one))
    )


def _reason(side: Side, main: _Contrast, number: int, wanted: Flags, peers: Flags) -> str:
    kind = "of another kind" if side == "genre" else "on another subject"
    return (
        f"on {main.inside[number]:,} of {wanted.sum():,} matching pages, "
        f"but {main.outside[number]:,} of {peers.sum():,} comparable pages {kind}"
    )
