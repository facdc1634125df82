"""Which of the examples' terms tell their genre, and which their content.

Content is what sets the examples apart from other pages of their kind. Genre is what they share
with those pages, and with neither strangers nor other kinds of page on their subject.
"""

from dataclasses import dataclass, field

import numpy as np

from genrecrawl.learning.examples.table import Table, Vector, distinct, tidy
from genrecrawl.learning.examples.terms import Term

K = dict(
    hb=6.0,
    ccut=0.2,
    cs=0.04,
    gs=0.05,
    ng=16,
    nc=10,
    pp=12,
    cpow=1.5,
    ip=0.75,
    sim=0.7,
    pw=0.5,
    weak=0.0,
    ge=0.5,
    gcut=0.1,
    single=0.3,
    kq=0.5,
    trim=0.34,
    gI=0.0,
    dedup=0.8,
    gate=0.0,
)
_MANY_SITES = 6  # with fewer, a term cannot be asked to turn up on several


@dataclass
class Groups:
    """The surveyed pages' rows, by what was asked for."""

    kin: list[list[int]] = field(default_factory=list)  # a group a query for the genre's terms
    strangers: list[int] = field(default_factory=list)
    on_subject: list[int] = field(default_factory=list)


class Contrast:
    def __init__(self, table: Table, examples: int, groups: Groups) -> None:
        self._table = table
        self._groups = groups
        self._examples = list(range(examples))
        self._others = list(range(examples, len(table.strength)))
        self._by_site = table.site_count(self._others) >= _MANY_SITES
        # What one example or one site alone says may be its author's habit.
        by_site = table.site_count(self._examples) > 1
        agreed = table.witnesses(self._examples, by_site=by_site) >= min(2, examples)
        self._strength = table.mean(self._examples) * np.where(agreed, 1, K["single"])
        self._prominence = table.mean(self._examples, table.prominence)
        self._support = table.witnesses(self._examples, by_site=False)
        self._agreement = np.where(agreed, 1, K["single"])
        self._usual = self._usual_strength()
        self._spread = self._spread_of_terms()

    def first_guess(self, count: int) -> tuple[list[Term], list[Term]]:
        """From the examples alone: a page names its subject first, and its genre shows below."""
        table = self._table
        content = distinct(table.ranked(self._prominence * self._strength * table.rarity), 3)
        share = self._support / len(self._examples)
        in_body = 1 - 0.7 * self._prominence / share.clip(min=1e-6)
        worth = share * np.sqrt(self._strength * self._agreement * table.rarity) * in_body.clip(0)
        return distinct(table.ranked(worth, apart_from=content[:2]), count), content

    def stray_words(self, count: int, apart_from: list[Term]) -> list[Term]:
        """Everyday words that few examples use. They find unrelated pages of the same web."""
        table = self._table
        everyday = (table.rarity > 0.15) & (table.rarity < 0.6) & ~table.is_phrase
        worth = everyday * (self._support == 1) * (1 - table.rarity)
        return list(table.ranked(worth, apart_from=apart_from))[:count]

    def lookalikes(self, genre: list[Term], content: list[Term]) -> list[int]:
        """The surveyed pages that are most like the examples, to stand beside them."""
        table = self._table
        telling = np.log(1.02 / (3 * self._usual + 0.02)).clip(0) * table.rarity * self._spread
        telling[[table.columns[term] for term in genre if term in table.columns]] = 0
        vectors = (table.strength + table.prominence) * telling.astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        likeness = (vectors @ vectors[self._examples].mean(axis=0)) ** K["sim"]
        if content:
            likeness *= table.match(content, prominence=0.4) ** (1 - K["sim"])
        if genre:
            likeness *= table.match(genre)
        ranked = sorted(self._others, key=lambda row: -likeness[row])
        return ranked[: min(K["pp"], len(ranked) // 4)]

    def content(self, lookalikes: list[int]) -> list[Term]:
        table, strength, prominence = self._table, self._strength, self._prominence
        if lookalikes:
            attested = table.witnesses(self._examples + lookalikes, by_site=self._by_site) >= 3
            strength = (1 - K["pw"]) * strength + K["pw"] * table.mean(lookalikes) * attested
            prominence = (1 - K["pw"]) * prominence + K["pw"] * table.mean(
                lookalikes, table.prominence
            )
        surplus = (strength - self._usual).clip(0)
        worth = surplus * _log_ratio(strength, self._usual, K["cs"]) ** K["cpow"]
        worth *= table.rarity ** K["ip"] * self._spread * (1 + K["hb"] * prominence)
        self.top = float(worth.max(initial=0))
        return tidy(table.ranked(worth, share=K["ccut"]), K["nc"], K["dedup"])

    def genre(self, guess: list[Term], content: list[Term], lookalikes: list[int]) -> list[Term]:
        table, groups = self._table, self._groups
        fit, subject = table.match(guess), table.match(content[:3])

        def by_fit(rows: list[int]) -> list[int]:
            return sorted(set(rows), key=lambda row: (fit[row], row))

        kin = by_fit([row for group in groups.kin for row in group if subject[row] < 0.5])
        if not kin:
            return [term for term in guess if term not in content]
        kin = kin[-max(5, int(len(kin) * K["kq"])) :]
        unlike = by_fit(self._others)[: len(self._others) // 3]
        other_kinds = by_fit(groups.on_subject)
        elsewhere = np.maximum(
            table.mean(by_fit(groups.strangers + unlike)),
            table.mean(other_kinds[: len(other_kinds) * 2 // 3]),
        )
        own = (self._strength + table.mean(lookalikes)) / 2 if lookalikes else self._strength
        shared = (own + 0.03) ** K["ge"] * table.mean(kin) ** (1 - K["ge"])
        worth = shared * _log_ratio(shared, elsewhere, K["gs"]) * table.rarity ** K["gI"]
        return tidy(
            table.ranked(worth, share=K["gcut"], apart_from=content[:4]), K["ng"], K["dedup"]
        )

    def _usual_strength(self) -> Vector:
        """Of each term in pages of the genre. Some queries hit the subject too, so for each term
        the third of them that found it most count for less."""
        table = self._table
        means = np.sort([table.mean(group) for group in self._groups.kin or [[]]], axis=0)
        lower = means[: max(1, round(len(means) * (1 - K["trim"])))]
        usual = (2 * lower.mean(axis=0) + means.mean(axis=0)) / 3
        return np.maximum(usual, 0.8 * table.mean(self._groups.strangers))

    def _spread_of_terms(self) -> Vector:
        """0 for a name that one site alone uses, and 1 for a term that four do."""
        if len(self._others) < 20:
            return np.ones(len(self._table.terms), np.float32)
        found = self._table.witnesses(self._examples + self._others, by_site=self._by_site)
        return ((found - 1) / 3).clip(0, 1)


def _log_ratio(inside: Vector, outside: Vector, smoothing: float) -> Vector:
    ratio: Vector = np.log((inside + smoothing) / (outside + smoothing)).clip(0)
    return ratio
