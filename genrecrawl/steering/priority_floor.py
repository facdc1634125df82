"""Keeps politeness from spending the budget on poor links.

While the hosts with the good links sit out their delay, any other host is free. Near the end
of the budget its links would take the requests that the good ones need.
"""

import math
from collections import deque
from collections.abc import Collection

from genrecrawl.steering.frontier import Frontier
from genrecrawl.steering.pacing import Pacer
from genrecrawl.text.urls import host_of

BUDGET_SHARE = 0.25  # the good links are those that would take this much of what is left
MOST_GOOD_LINKS = 250  # a larger budget has room for all
RECHECK_SECONDS = 0.5
RECENT_REQUESTS = 200
WORTH_WAITING = 3  # times the harvest rate of the other hosts
_PRIOR_REQUESTS = 10  # so that a lucky page or two make no host good


class RecentHarvest:
    """Which hosts the latest requests went to, and whether they found a relevant page."""

    def __init__(self) -> None:
        self._recent: deque[tuple[str, bool]] = deque(maxlen=RECENT_REQUESTS)

    def add(self, url: str, relevant: bool) -> None:
        self._recent.append((host_of(url), relevant))

    def others_do_as_well(self, hosts: Collection[str]) -> bool:
        own = [found for host, found in self._recent if host in hosts]
        others = [found for host, found in self._recent if host not in hosts]
        if not any(others):
            return False
        usual = sum(others) / len(others)
        rate = (sum(own) + usual * _PRIOR_REQUESTS) / (len(own) + _PRIOR_REQUESTS)
        return rate < WORTH_WAITING * usual


class PriorityFloor:
    def __init__(self, frontier: Frontier, pacer: Pacer) -> None:
        self.ratio = 0.0  # the policy's `min_priority_ratio`
        self.harvest = RecentHarvest()
        self._frontier = frontier
        self._pacer = pacer
        self._value = -math.inf
        self._expires = 0.0
        self._spent = 0

    def at(self, now: float, *, idle: bool) -> float:
        """The least priority worth a request. Nobody waits for a slow host, or for no gain."""
        if not self.ratio:
            return -math.inf
        frontier = self._frontier
        if idle or now >= self._expires or frontier.spent() >= self._spent + 16:
            self._expires, self._spent = now + RECHECK_SECONDS, frontier.spent()
            self._value = self._last_good_priority(now) * self.ratio
        return self._value

    def _last_good_priority(self, now: float) -> float:
        remaining = self._frontier.remaining()
        count = math.ceil(remaining * BUDGET_SHARE)
        if self._frontier.queued() <= remaining or not 0 < count <= MOST_GOOD_LINKS:
            return -math.inf
        good = self._frontier.best(count)
        held = set(self._frontier.waiting_hosts(now))  # perhaps by an earlier process
        hosts = [host_of(link.url) for link in good]
        slow = sum(host in held or self._pacer.is_slow(host, now) for host in hosts)
        if 2 * slow >= len(good) or self.harvest.others_do_as_well(set(hosts)):
            return -math.inf
        return good[-1].priority
