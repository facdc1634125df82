"""Keeping queued priorities near what the model now predicts, at a cost that ignores the queue."""

from collections.abc import Callable, Sequence

from genrecrawl.steering.adaptive.hints import is_hint
from genrecrawl.steering.frontier import Candidate, Frontier

TOP = 48  # URLs from the head of the queue, where a stale priority wastes a request
SWEEP = 500  # URLs from anywhere, where a stale priority hides a good link
LONGEST_GAP = 64  # requests; at first the model changes fast, so the gap is a 25th of all so far
DEAD_ENDS = 4  # that bring on a look at the head, out of turn
MAX_ROUNDS = 4  # at the head, each twice as deep as the last
TOLERANCE = 1.2  # a smaller change is not worth writing


class Rescoring:
    def __init__(self, priorities: Callable[[Sequence[bytes]], list[float]]) -> None:
        self._priorities = priorities
        self._steps = 0
        self._due = 0
        self._dead_ends = 0

    def step(self, frontier: Frontier, *, dead_end: bool) -> None:
        """Call it after each request."""
        self._steps += 1
        self._dead_ends = self._dead_ends + 1 if dead_end else 0
        if self._steps >= self._due:
            self._due = self._steps + self._gap(frontier)
            self._update(frontier, frontier.sweep(SWEEP))
            self._settle_head(frontier, TOP)
        elif self._dead_ends >= DEAD_ENDS:
            self._settle_head(frontier, TOP // 4)

    def _gap(self, frontier: Frontier) -> int:
        """Workers that share a frontier share this work too, or they would swamp it."""
        workers = max(1, round((frontier.spent() - frontier.leased()) / (self._steps + 10)))
        return min(max(3, self._steps // 25) * workers, LONGEST_GAP)

    def _settle_head(self, frontier: Frontier, count: int) -> None:
        """When nearly all of the head falls, more of its kind may lie right under it."""
        self._dead_ends = 0
        for _ in range(MAX_ROUNDS):
            if self._update(frontier, frontier.best(count)) < count * 0.75:
                return
            count *= 2

    def _update(self, frontier: Frontier, queued: Sequence[Candidate]) -> int:
        """Gives how many priorities fell."""
        queued = [link for link in queued if is_hint(link.hint)]
        changes, fallen = {}, 0
        for link, now in zip(queued, self._priorities([link.hint for link in queued]), strict=True):
            if not now / TOLERANCE < link.priority < now * TOLERANCE:
                changes[link.url] = now
                fallen += now < link.priority
        if changes:
            frontier.reprioritise(changes)
        return fallen
