"""Which pages a round visits, given their priorities."""

import numpy as np

from genrecrawl.published.revisit.changelog import Floats, Ints


def highest(priorities: Floats, count: int) -> Ints:
    """The positions of the `count` highest priorities, in no order. Ties go to the first."""
    size = len(priorities)
    if count >= size:
        return np.arange(size)
    if size > 10 * count > 10_000:
        # A sample gives a floor that nearly always keeps enough, and spares partitioning them all.
        sample = np.sort(priorities[:: count // 500 | 1])
        above = np.flatnonzero(priorities >= sample[-int(1.3 * len(sample) * count / size)])
        if len(above) >= count:
            return above[_exactly_highest(priorities[above], count)]
    return _exactly_highest(priorities, count)


def _exactly_highest(priorities: Floats, count: int) -> Ints:
    cut = np.partition(priorities, -count)[-count]
    above = np.flatnonzero(priorities > cut)
    return np.concatenate([above, np.flatnonzero(priorities == cut)[: count - len(above)]])


class Capacity:
    """At most `budget` visits a round, and `per_server` of them to one server."""

    def __init__(self, servers: Ints, budget: int, per_server: int | None = None) -> None:
        self._servers = servers
        self._budget = budget
        self._per_server = min(per_server or budget, budget)
        self._crowded: dict[int, Ints] = {}  # the pages of servers that have gone over their share
        if self._per_server < budget:
            order = np.argsort(servers, kind="stable")
            self._members = np.split(order, np.cumsum(np.bincount(servers))[:-1])

    def choose(self, priorities: Floats) -> Ints:
        """The best pages that fit. It overwrites the priorities of some that do not."""
        if self._per_server == self._budget:
            return highest(priorities, self._budget)
        pending = list(self._crowded.values())
        while True:
            for pages in pending:
                own = priorities[pages]
                best = highest(own, self._per_server)
                priorities[pages] = -np.inf
                priorities[pages[best]] = own[best]
            chosen = highest(priorities, self._budget)
            chosen = chosen[priorities[chosen] > -np.inf]
            over = np.flatnonzero(np.bincount(self._servers[chosen]) > self._per_server).tolist()
            if not over:
                return chosen
            pending = [self._members[server] for server in over]
            self._crowded.update(zip(over, pending, strict=True))
