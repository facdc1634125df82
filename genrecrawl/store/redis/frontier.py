"""The frontier that workers share. Its logic is in data/frontier.lua, where it is atomic.

Changes are sent in a batch by `flush` or with the next question, so a worker settles a lease
only after its own run has the page.
"""

import json
import math
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.page.visit import Source
from genrecrawl.steering.frontier import Candidate, Hop, Waiting
from genrecrawl.store.redis.connection import Connection

POLL_SECONDS = 0.05  # while other workers may add URLs
_FOR_EVER = 1e18
_CACHE_SIZE = 50_000
_DEQUEUED = math.inf
_SOURCES = {source.value: source for source in Source}


class RedisFrontier:
    def __init__(self, redis: Connection, worker: str, lease_seconds: int = 30) -> None:
        """A worker's leases go to the others once it has been silent for `lease_seconds`."""
        self._redis = redis
        self._worker = (worker, lease_seconds)
        source = files("genrecrawl").joinpath("data", "frontier.lua").read_text("utf-8")
        self._script = redis.client.register_script(source)
        self._pending: list[Any] = []
        self._leases: set[str] = set()
        self._priorities: dict[str, float] = {}  # priorities as last seen; _DEQUEUED is for good
        self._paces: dict[str, tuple[float, int, bool]] = {}
        self._cursor = "0"
        self._now = 0.0
        self._queued = self._leased = self._spent = self._budget = 0
        self._call("rejoin", [])
        self._closed = threading.Event()
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def add(self, candidates: Iterable[Candidate]) -> None:
        known = self._priorities
        raised = [new for new in candidates if new.priority > known.get(new.url, -math.inf)]
        if raised:
            self._pending.append(("add", [_record(new) for new in raised]))
            known.update((new.url, new.priority) for new in raised if new.url not in known)

    def unvisited(self, urls: Sequence[str]) -> list[str]:
        known = self._priorities
        if len(known) > _CACHE_SIZE:
            known.clear()
        if unsure := [url for url in urls if known.get(url) != _DEQUEUED]:
            for url, state in zip(unsure, self._call("look_up", unsure), strict=True):
                if state is not None:
                    known[url] = _DEQUEUED if state.isalpha() else float(state)
        return [url for url in unsure if known.get(url) != _DEQUEUED]

    def best(self, count: int) -> list[Candidate]:
        return [_candidate(record) for record in self._call("best", count)] if count > 0 else []

    def sweep(self, count: int) -> list[Waiting]:
        self._cursor, records = self._call("sweep", self._cursor, count)
        return [(link.url, link.priority, link.hint) for link in map(_candidate, records)]

    def reprioritise(self, priorities: Mapping[str, float]) -> None:
        self._pending.append(("reprioritise", {url: _text(new) for url, new in priorities.items()}))
        for url in priorities:
            self._priorities.pop(url, None)

    def add_family(self, parent: str, children: Sequence[str]) -> None:
        if len(children) > 1:
            self._pending.append(("add_family", children))

    def boost_siblings(self, url: str, priority: float, *, replace: bool = False) -> None:
        self._pending.append(("boost_siblings", url, _text(priority), replace))

    def lease(
        self, now: float, *, floor: float = -math.inf, strict: bool = False
    ) -> Candidate | None:
        self._now = now
        record = self._call("lease", max(floor, -_FOR_EVER), strict)
        if record is None:
            return None
        lease = _candidate(record)
        self._leases.add(lease.url)
        return lease

    def settle(self, lease: Candidate, *, sent: bool = True) -> None:
        self._end("settle", lease, sent)

    def release(self, lease: Candidate, *, sent: bool, retry_at: float | None = None) -> None:
        self._priorities.pop(lease.url, None)
        self._end("release", lease, sent, None if retry_at is None else self._time(retry_at))

    def redirect(self, lease: Candidate, target: Candidate, *, again: bool = False) -> None:
        self._end("redirect", lease, _record(target), again)

    def pace(self, host: str, not_before: float, *, width: int, backoff: bool = False) -> None:
        # Another worker may have narrowed the host, so the same pace is sent again now and then.
        if self._paces.get(host) != (not_before, width, backoff) or not self._spent % 16:
            self._paces[host] = (not_before, width, backoff)
            self._pending.append(("pace", host, self._time(not_before), width, backoff))

    def next_ready(self, now: float) -> float | None:
        self._now = now
        ends, others_active = self._call("next_ready")
        times = [float(end) - self._redis.clock_offset for end in ends]
        return min(times + [now + POLL_SECONDS] * others_active, default=None)

    def waiting_hosts(self, now: float) -> list[str]:
        self._now = now
        return list(self._call("waiting_hosts"))

    def queued(self) -> int:
        self.flush()
        return self._queued

    def leased(self) -> int:
        self.flush()
        return self._leased

    def open_seeds(self) -> int:
        return int(self._call("open_seeds"))

    def spent(self) -> int:
        self.flush()
        return self._spent

    def remaining(self) -> int:
        self.flush()
        return max(0, self._budget - self._spent)

    def flush(self) -> None:
        if self._pending:
            self._call()

    def reload(self) -> None:
        self._pending.clear()
        self._priorities.clear()
        self._paces.clear()

    def set_busy(self, busy: bool) -> None:
        """Tell the others not to quit, though this worker holds no lease."""
        self._call("busy", busy)

    def close(self) -> None:
        self._closed.set()
        self.reload()
        with suppress(UserError):  # its leases expire anyway
            self._redis.attempt(lambda: self._run([("leave",)]), max_wait=0)

    def _end(self, operation: str, lease: Candidate, *arguments: Any) -> None:
        self._pending.append((operation, lease.url, *arguments))
        self._leases.discard(lease.url)

    def _time(self, local: float) -> str:
        return _text(min(local + self._redis.clock_offset, _FOR_EVER) if local else 0)

    def _call(self, *question: Any) -> Any:
        changes, self._pending = self._pending, []

        def send() -> Any:
            # A lease may have been granted in an answer that never came.
            rejoin = [("rejoin", list(self._leases))] if self._redis.was_lost else []
            return self._run([*changes, *rejoin, *([question] if question else [])])

        reply = self._redis.attempt(send)
        self._redis.was_lost = False
        answer, self._queued, self._leased, self._spent, self._budget = json.loads(reply)
        return answer

    def _run(self, operations: Sequence[Any]) -> Any:
        arguments = (*self._worker, self._time(self._now), json.dumps(operations))
        return self._script((self._redis.prefix,), arguments)

    def _keep_alive(self) -> None:
        while not self._closed.wait(self._worker[1] / 4):
            with suppress(UserError):  # the crawl's own next call reports it
                self._redis.attempt(lambda: self._run([]), max_wait=0)


def _text(number: float) -> str:
    return repr(float(number))


def _record(candidate: Candidate) -> tuple[Any, ...]:
    url, priority, source, found_on, depth, hint, hop, failures = candidate
    return url, _text(priority), source, found_on, depth, hint.hex(), hop, failures


def _candidate(record: Sequence[Any]) -> Candidate:
    url, priority, source, found_on, depth, hint, hop, failures, _, _ = record
    origin = _SOURCES[source], found_on, depth
    return Candidate(
        url, float(priority), *origin, bytes.fromhex(hint), hop and Hop(*hop), failures
    )
