"""How likely each page is to be of one of the kinds that a request names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.kind.features import records
from genrecrawl.page.kinds.names import KINDS, known_kind
from genrecrawl.page.record import Page
from genrecrawl.text.vectors import embed

_HOPELESS = 0.02


@dataclass(frozen=True)
class KindJudge:
    """`KindJudge(names)` has seen no page, and already judges. It can be pickled.

    With no names, it gives the probability that a page has content of its own, as a home, login,
    search or error page has not.
    """

    names: tuple[str, ...]

    @classmethod
    def fit(
        cls, names: Sequence[str], urls: Sequence[str], features: Sequence[bytes]
    ) -> tuple[Self, NDArray[np.float64]]:
        """The judge that these pages make, and each one's probability."""
        judge = cls(tuple(names))
        return judge, judge.probabilities(urls, features)

    def probabilities(self, urls: Sequence[str], features: Sequence[bytes]) -> NDArray[np.float64]:
        """Of pages that came later, each by itself."""
        pages = records(features)
        found = np.zeros(len(urls)) if self.names else np.ones(len(urls))
        for name in self.names:
            if kind := known_kind(name):
                found += pages["kinds"][:, KINDS.index(kind)]
            else:
                found += 1 / (1 + np.exp(6 - 15 * pages["name"] @ embed([name])[0]))
        return found.clip(0, 1)

    def may_fit(self, page: Page) -> bool:
        """Whether a page that was glanced at could turn out to be of one of the kinds."""
        kinds = list(map(known_kind, self.names))
        if not kinds or None in kinds or not page.kinds:
            return True
        return sum(page.kinds.get(kind or "", 0.0) for kind in kinds) >= _HOPELESS

    def explain(self, url: str, features: bytes) -> str:
        share = self.probabilities([url], [features])[0]
        return f"It is {share:.0%} likely to be of the kind {' or '.join(self.names)}."

    def to_dict(self) -> dict[str, Any]:
        return {"names": list(self.names)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(tuple(data["names"]))
