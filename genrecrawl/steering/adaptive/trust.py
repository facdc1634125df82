"""How far a crawl can trust its search, and its links. The network knows only the usual case."""

import math

from genrecrawl.page.visit import Source
from genrecrawl.steering.frontier import Candidate

# Hits have a debt: the wanted pages that they promised, less a multiple of those that they gave.
_CREDIT, _SAVINGS, _DISTRUST = 3.0, 3.0, 5.0
_RELIEF = 0.1  # of what a link fails to give, so that hits get another try
_LIFE_POWER = 2


class Trust:
    def __init__(self) -> None:
        self._debt = -_SAVINGS
        self._has_hits = False
        self._links = self._live_links = 1

    def factors(self) -> tuple[float, float]:
        """For the priorities of hits, and of links."""
        life = self._live_links / self._links if self._has_hits else 1
        return math.exp(-_DISTRUST * max(self._debt, 0)), life**_LIFE_POWER

    def learn(self, lease: Candidate, fit: float | None) -> None:
        """`fit` is the page's score; None if there was no page."""
        promise = 0 if lease.hop else lease.priority
        if lease.source is Source.SEARCH:
            self._has_hits = True
            self._debt = max(self._debt + promise - _CREDIT * (fit or 0), -_SAVINGS)
        elif lease.source is Source.LINK:
            self._links += 1
            self._live_links += fit is not None
            if self._debt > 0:
                self._debt -= _RELIEF * max(promise - (fit or 0), 0)
