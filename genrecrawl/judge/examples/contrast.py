"""Which of the examples' terms tell their genre, and which their content.

Content is what sets the examples apart from their kin: other pages of their kind. Genre is what
they share with their kin, but with neither strangers nor other kinds of page on their subject.
"""

from dataclasses import dataclass, field

import numpy as np

from genrecrawl.judge.examples.table import Table, Vector, distinct
from genrecrawl.judge.examples.terms import Term

MOST_GENRE_TERMS = 16
MOST_CONTENT_TERMS = 10

_GENRE_SHARE, _CONTENT_SHARE = 0.1, 0.12  # of the best term's worth, that the others need
_LEAST_CONTENT_WORTH = 1.2  # if no term has this much, the examples share no subject
_CONTENT_EXCESS = 3.5  # a content term is at least this many times as strong as among kin
_PROMINENCE_GAIN = 6.0  # for a content term in the title
_LONE_VOICE = 0.3  # the weight of what one example, or one site, alone says
_LOOKALIKES = 12
_ON_SUBJECT = 0.5  # a page's match with the first content terms
_SMOOTHING = 0.04  # about one mention in twenty pages
_MANY_SITES = 6  # with fewer, a term cannot be asked to turn up on several
_MANY_PAGES = 20


@dataclass
class Groups:
    """The surveyed pages' rows, by what was asked for."""

    kin: list[list[int]] = field(default_factory=list)  # a group for each query of genre terms
    close_kin: list[int] = field(default_factory=list)  # found by the second round's better terms
    strangers: list[int] = field(default_factory=list)
    on_subject: list[int] = field(default_factory=list)
    asked: dict[int, list[Term]] = field(default_factory=dict)  # the query that first found a row


class Contrast:
    def __init__(self, table: Table, examples: int, groups: Groups) -> None:
        self._table = table
        self._groups = groups
        self._examples = list(range(examples))
        self._others = list(range(examples, len(table.strength)))
        self._by_site = table.site_count(self._others) >= _MANY_SITES
        voices = table.witnesses(self._examples, by_site=table.site_count(self._examples) > 1)
        self._agreement = np.where(voices >= min(2, examples), 1, _LONE_VOICE).astype(np.float32)
        self._strength = table.mean(self._examples) * self._agreement
        self._prominence = table.mean(self._examples, table.prominence)
        self._support = table.witnesses(self._examples, by_site=False)
        self._usual = self._usual_strength()
        self._spread = self._spread_of_terms()

    def first_guess(self, count: int) -> tuple[list[Term], list[Term]]:
        """Of the examples' own terms: a page names its subject first, and its genre below."""
        table = self._table
        # What nearly every other page has is a site's menu.
        everywhere = table.witnesses(self._others, by_site=False) / (len(self._others) + 2)
        telling = table.rarity * (1 - everywhere**2)
        content = distinct(table.ranked(self._prominence * self._strength * telling), 3)
        share = self._support / len(self._examples)
        in_body = (1 - 0.7 * self._prominence / share.clip(min=1e-6)).clip(0)
        worth = share * in_body * np.sqrt(self._strength * self._agreement * telling)
        return distinct(table.ranked(worth, apart_from=content[:2]), count), content

    def stray_words(self, count: int, apart_from: list[Term]) -> list[Term]:
        """Everyday words that one example uses. They find unrelated pages of the same web."""
        table = self._table
        everyday = (table.rarity > 0.15) & (table.rarity < 0.6) & ~table.is_phrase
        worth = everyday * (self._support == 1) * (1 - table.rarity)
        return list(table.ranked(worth, apart_from=apart_from))[:count]

    def lookalikes(self, genre: list[Term], content: list[Term]) -> list[int]:
        """The surveyed pages that are most like the examples, to stand beside them."""
        table = self._table
        telling = -np.log(3 * self._usual + 0.02).clip(max=0) * table.rarity * self._spread
        telling[table.columns(genre)] = 0
        vectors = (table.strength + table.prominence) * telling
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        likeness = (vectors @ vectors[self._examples].mean(axis=0)) ** 0.7
        if content:
            likeness *= table.match(content, prominence=0.4) ** 0.3
        if genre:
            likeness *= table.match(genre)
        ranked = sorted(self._others, key=lambda row: -likeness[row])
        return ranked[: min(_LOOKALIKES, len(ranked) // 4)]

    def content(self, genre: list[Term], guess: list[Term], lookalikes: list[int]) -> list[Term]:
        table, strength, prominence = self._table, self._strength, self._prominence
        if lookalikes:
            attested = table.witnesses(self._examples + lookalikes, by_site=self._by_site) >= 3
            strength = (strength + table.mean(lookalikes) * attested) / 2
            prominence = (prominence + table.mean(lookalikes, table.prominence)) / 2
        worth = (strength - self._usual).clip(0) * _log_ratio(strength, self._usual) ** 1.5
        worth *= table.rarity**0.75 * self._spread * (1 + _PROMINENCE_GAIN * prominence)
        if lookalikes:
            # One genre term among the content's would let every page of the genre through.
            kin = self._closest_kin(genre, guess[:1], self._groups.kin)
            worth *= strength >= _CONTENT_EXCESS * table.mean(kin)
            if worth.max(initial=0) < _LEAST_CONTENT_WORTH:
                return []
        return table.tidy(table.ranked(worth, share=_CONTENT_SHARE), MOST_CONTENT_TERMS)

    def genre(self, guess: list[Term], content: list[Term], lookalikes: list[int]) -> list[Term]:
        table, groups = self._table, self._groups
        subject = table.match(content[:2])
        # A query that keeps finding the subject was not one of genre terms.
        queries = sorted(groups.kin, key=lambda group: subject[group].mean())
        kin = self._closest_kin(guess, content[:2], queries[: len(queries) - len(queries) // 3])
        if not kin:
            return [term for term in guess if term not in content]
        unlike = self._by_fit(self._others, guess)[: len(self._others) // 3]
        on_subject = self._by_fit(groups.on_subject, guess)
        elsewhere = np.maximum(
            table.mean(sorted({*groups.strangers, *unlike})),
            table.mean(on_subject[: len(on_subject) * 2 // 3]),
        )
        own = (self._strength + table.mean(lookalikes)) / 2 if lookalikes else self._strength
        among_kin = self._unasked_mean(kin)
        # A term that the examples happen to lack can still enter, if nearly all their kin have it.
        shared = np.sqrt((own + _SMOOTHING) * among_kin)
        worth = shared * _log_ratio(shared, elsewhere)
        # A word of the subject is stronger in pages on the subject than among kin.
        near = table.mean([row for row in self._others if subject[row] >= _ON_SUBJECT])
        worth *= ((among_kin + _SMOOTHING) / (near + _SMOOTHING)).clip(max=1) ** 2
        ranked = table.ranked(worth, share=_GENRE_SHARE, apart_from=content[:4])
        return table.tidy(ranked, MOST_GENRE_TERMS)

    def _closest_kin(
        self, genre: list[Term], content: list[Term], queries: list[list[int]]
    ) -> list[int]:
        """The better half of these queries' results that are on other subjects."""
        subject = self._table.match(content)
        rows = [row for group in queries for row in group if subject[row] < _ON_SUBJECT]
        kin = self._by_fit(rows, genre)
        return kin[-max(5, len(kin) // 2) :]

    def _by_fit(self, rows: list[int], terms: list[Term]) -> list[int]:
        fit = self._table.match(terms)
        return sorted(set(rows), key=lambda row: (fit[row], row))

    def _unasked_mean(self, rows: list[int]) -> Vector:
        """A page that was found by a term says nothing of how common that term is."""
        table = self._table
        counted = np.ones_like(table.strength)
        for row in rows:
            counted[row, table.columns(self._groups.asked.get(row, []))] = 0
        share: Vector = table.mean(rows, counted).clip(min=0.1)
        return table.mean(rows, table.strength * counted) / share

    def _usual_strength(self) -> Vector:
        """Of each term outside the subject. Many of the first genre queries may hit the subject
        all the same, so for each term the half of them that found it most are set aside."""
        table, groups = self._table, self._groups
        means = np.sort([table.mean(rows) for rows in groups.kin or [[]]], axis=0)
        among_kin = means[: (len(means) + 1) // 2].mean(axis=0)
        estimates = among_kin, table.mean(groups.close_kin), 0.8 * table.mean(groups.strangers)
        usual: Vector = np.max(estimates, axis=0)
        return usual

    def _spread_of_terms(self) -> Vector:
        """0 for a name that one site alone uses, and 1 for a term that four do."""
        if len(self._others) < _MANY_PAGES:
            return np.ones(len(self._table.terms), np.float32)
        found = self._table.witnesses(self._examples + self._others, by_site=self._by_site)
        return ((found - 1) / 3).clip(0, 1)


def _log_ratio(inside: Vector, outside: Vector) -> Vector:
    ratio: Vector = np.log((inside + _SMOOTHING) / (outside + _SMOOTHING)).clip(0)
    return ratio
