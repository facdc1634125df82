"""How likely each page is to be of one of the kinds that a request names."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from heapq import nlargest
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.kind import network
from genrecrawl.judge.kind.evidence import Columns, Name, Pages, evidence, read_name, sigmoid
from genrecrawl.judge.kind.features import ZONES
from genrecrawl.judge.kind.pooling import Places, Pool, parts
from genrecrawl.page.kinds.names import JUNK, KINDS
from genrecrawl.page.record import Page
from genrecrawl.text.vectors import Vectors

# The kinds that a glance tells well, and the share under which it is not worth reading on.
_TOLD_AT_A_GLANCE = frozenset(
    {"article", "recipe", "product", "collection", "documentation", "forum", "service", *JUNK}
)
_TRUST = ("sure", "narrowed", "learnt", "junk", "listing", "around")
_FEWEST_POOLED = 6  # pages; fewer say nothing of a template
_HOPELESS = 0.02
_MOST_GROUPS = 2000  # folders and hosts in the frozen form
_MENTION = 0.5  # the likeness of a word that is worth naming


@dataclass(frozen=True)
class KindJudge:
    """`KindJudge(names)` has seen no page, and already judges. It can be pickled.

    With no names, it gives the probability that a page has content of its own, as a home, login,
    search or error page has not.
    """

    names: tuple[str, ...]
    pools: Mapping[str, Pool] = field(default_factory=dict)  # by name

    @classmethod
    def fit(
        cls, names: Sequence[str], urls: Sequence[str], features: Sequence[bytes]
    ) -> tuple[Self, NDArray[np.float64]]:
        """The judge that these pages make, and each one's probability."""
        if not names or len(urls) < _FEWEST_POOLED:
            return (judge := cls(tuple(names))), judge.probabilities(urls, features)
        places, pools, found = Places(urls), {}, []
        for name in map(read_name, names):
            alone = [_alone(name, urls[part], features[part]) for part in parts(urls)]
            pool = Pool.of(places, features, np.hstack([own["odds"] for own in alone]))
            both = zip(parts(urls), alone, strict=True)
            found.append(np.hstack([_in_run(name, pool, urls[p], features[p], o) for p, o in both]))
            pools[name.text] = pool
        return cls(tuple(names), pools), sigmoid(np.max(found, axis=0)).astype(float)

    def probabilities(self, urls: Sequence[str], features: Sequence[bytes]) -> NDArray[np.float64]:
        """Of pages that came later, each by itself."""
        found = np.zeros(len(urls))
        for part in parts(urls):
            if self.names:
                odds = [self._log_odds(name, urls[part], features[part]) for name in self.names]
                found[part] = sigmoid(np.max(odds, axis=0))
            else:  # a slight doubt costs nothing
                junk = Pages(features[part]).share(*JUNK).astype(float)
                found[part] = (1 - junk) ** 2 / ((1 - junk) ** 2 + junk**2)
        return found

    def may_fit(self, page: Page) -> bool:
        """Whether a page that was glanced at could turn out to be of one of the kinds."""
        kinds = [read_name(name).known or "" for name in self.names]
        if not kinds or not page.kinds or not _TOLD_AT_A_GLANCE.issuperset(kinds):
            return True
        return sum(page.kinds.get(kind, 0.0) for kind in kinds) >= _HOPELESS

    def explain(self, url: str, features: bytes) -> str:
        pages = Pages([features])
        if not self.names:
            kind = max(JUNK, key=lambda kind: pages.share(kind)[0])
            return f"It is {pages.share(kind)[0]:.0%} likely to be a site's {kind} page."
        odds = {name: self._log_odds(name, [url], [features]) for name in self.names}
        name = read_name(max(odds, key=lambda name: odds[name][0]))
        reasons = ["its layout and wording"] if name.shares else ["its text"]
        terms = [term for wording in name.wordings for term in wording.terms]
        mentions = np.array([pages.mentions(term)[0] for term in terms])
        term, zone = np.unravel_index(mentions.argmax(), mentions.shape)
        if mentions[term, zone] >= _MENTION:
            word = pages.words[pages.likeness(terms[term]).argmax()]
            reasons.append(f"“{word}” in its {list(ZONES)[zone]}")
        pool, folder = self.pools.get(name.text), Places([url]).folders[0]
        if pool and folder in pool.folders:
            reasons.append(f"the {pool.folders[folder][0]:.0f} pages of its folder")
        share = sigmoid(odds[name.text])[0]
        return f"It is {share:.0%} likely to be of the kind “{name.text}”, by {'; '.join(reasons)}."

    def to_dict(self) -> dict[str, Any]:
        def largest(groups: dict[str, list[float]]) -> dict[str, list[float]]:
            return dict(nlargest(_MOST_GROUPS, groups.items(), key=lambda group: group[1][0]))

        pools = {
            name: asdict(replace(pool, folders=largest(pool.folders), hosts=largest(pool.hosts)))
            for name, pool in self.pools.items()
        }
        return {"names": list(self.names), "pools": pools}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(tuple(data["names"]), {name: Pool(**p) for name, p in data["pools"].items()})

    def _log_odds(self, text: str, urls: Sequence[str], features: Sequence[bytes]) -> Vectors:
        name = read_name(text)
        return _in_run(name, self.pools.get(text), urls, features, _alone(name, urls, features))


def pooled_evidence(own: Columns, others: Columns) -> Columns:
    """Some of a page's own evidence tells how far to trust its template."""
    return others | {name: own[name] for name in _TRUST}


def _alone(name: Name, urls: Sequence[str], features: Sequence[bytes]) -> Columns:
    own = evidence(name, Pages(features))
    return pooled_evidence(own, {"odds": network.log_odds("alone", own, urls)})


def _in_run(
    name: Name, pool: Pool | None, urls: Sequence[str], features: Sequence[bytes], own: Columns
) -> Vectors:
    odds = own["odds"]
    if pool:
        others = pool.evidence(Places(urls), features, odds)
        odds = network.log_odds("pooled", pooled_evidence(own, others), urls)
        # A name cannot tell a page from the one that lists its like, but their addresses can.
        odds += 0 if name.known else np.log1p(-others["children share"])
    if name.known not in KINDS:
        return odds
    # A page whose row will have this kind is no less likely to be a result than to have it.
    markup = Pages(features).kinds[:, KINDS.index(name.known)]
    return np.where(markup > 0, np.maximum(markup, odds), odds)
