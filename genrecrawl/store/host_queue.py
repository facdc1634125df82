"""Which host's turn it is: the one with the best URL among those that are free."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

Head = tuple[float, int]  # a host's first URL: its priority negated, then its id


@dataclass(slots=True)
class Host:
    name: str
    not_before: float = 0.0
    backoff: bool = False
    width: int = 1
    leases: int = 0
    head: Head | None = None


class HostQueue:
    """Two heaps whose outdated entries are dropped when they surface, so no call scans hosts."""

    def __init__(self, find_head: Callable[[str], Head | None]) -> None:
        self.hosts: dict[str, Host] = {}
        self._find_head = find_head
        self._changed: set[str] = set()
        self._by_head: list[tuple[Head, str]] = []
        self._by_time: list[tuple[float, str]] = []

    def touch(self, name: str) -> Host:
        """The host, whose URLs or pace the caller is about to change."""
        self._changed.add(name)
        return self.hosts.get(name) or self.hosts.setdefault(name, Host(name))

    def first(self, now: float, strict: bool) -> Host | None:
        self._refresh(now)
        while self._by_head:
            head, name = self._by_head[0]
            host = self.hosts[name]
            if host.head == head and host.leases < host.width:
                if host.not_before <= now:
                    return host
                if strict and not host.backoff:
                    return None
            heapq.heappop(self._by_head)
        return None

    def next_ready(self, now: float) -> float | None:
        self._refresh(now)
        while self._by_time:
            time, name = self._by_time[0]
            host = self.hosts[name]
            if host.head is not None and host.not_before == time:
                return time
            heapq.heappop(self._by_time)
        return None

    def _refresh(self, now: float) -> None:
        while self._by_time and self._by_time[0][0] <= now:
            self._changed.add(heapq.heappop(self._by_time)[1])
        if len(self._by_head) + len(self._by_time) > 8 * len(self.hosts) + 64:
            self._by_head, self._by_time = [], []
            self._changed.update(self.hosts)
        for name in self._changed:
            host = self.hosts[name]
            host.head = self._find_head(name)
            if host.head is not None:
                heapq.heappush(self._by_head, (host.head, name))
                if host.not_before > now:
                    heapq.heappush(self._by_time, (host.not_before, name))
        self._changed.clear()
