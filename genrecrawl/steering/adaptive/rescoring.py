"""Keeping queued priorities near what is now expected, at a cost that ignores the queue."""

from collections.abc import Callable, Sequence

import numpy as np

from genrecrawl.steering.frontier import SEED_PRIORITY, Frontier, Waiting
from genrecrawl.text.vectors import Vectors

SWEEP = 2000  # URLs from anywhere in the queue, where a stale priority hides a good link
MAX_ROUNDS = 4  # at its head, where one wastes a request; each three times as deep as the last
# A smaller change is not worth writing: among the best links of a sweep, and among the rest.
BEST, TOLERANCE, LOOSE_TOLERANCE = 150, 1.25, 5.0
# At first every page teaches much. The gaps between looks, in requests, grow in a long crawl.
GROWTH, LONGEST_GAP, SWEEP_GAPS = 50, 32, 10


class Rescoring:
    def __init__(self, priorities: Callable[[Sequence[Waiting]], Vectors]) -> None:
        self._priorities = priorities
        self._steps = self._last_look = self._last_sweep = 0

    def is_due(self, frontier: Frontier) -> bool:
        """Ask once after each request."""
        self._steps += 1
        return self._steps - self._last_look >= min(self._gap(frontier), frontier.queued() / 4)

    def look(self, frontier: Frontier, *, is_surprised: bool) -> None:
        """A page that was far better than expected brings on the next sweep."""
        self._last_look, gap = self._steps, self._gap(frontier)
        wait = (gap + 2) * SWEEP_GAPS / (4 if is_surprised else 1)
        if self._steps - self._last_sweep >= wait:
            self._last_sweep = self._steps
            self._update(frontier, frontier.sweep(SWEEP))
        count = 4 + 2 * gap
        # When most of the head falls, more of its kind may lie right under it.
        for _ in range(MAX_ROUNDS):
            head = [(link.url, link.priority, link.hint) for link in frontier.best(count)]
            if self._update(frontier, head) < count / 2:
                break
            count *= 3

    def _gap(self, frontier: Frontier) -> int:
        """Workers that share a frontier share this work too, or they would swamp it."""
        return min(1 + frontier.spent() // GROWTH, LONGEST_GAP)

    def _update(self, frontier: Frontier, queued: Sequence[Waiting]) -> int:
        """Gives how many priorities fell."""
        if not (queued := [link for link in queued if link[1] < SEED_PRIORITY]):
            return 0
        before, now = np.array([link[1] for link in queued]), self._priorities(queued)
        higher, lower = np.maximum(before, now), np.minimum(before, now)
        level = np.sort(now)[-BEST:][0]
        changed = np.flatnonzero(
            higher > lower * np.where(higher < level, LOOSE_TOLERANCE, TOLERANCE)
        )
        if len(changed):
            frontier.reprioritise({queued[at][0]: float(now[at]) for at in changed.tolist()})
        return int((now < before)[changed].sum())
