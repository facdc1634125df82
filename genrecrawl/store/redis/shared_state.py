"""Joining a shared crawl."""

import json
import uuid

from genrecrawl.errors import UserError
from genrecrawl.store.redis.connection import Connection
from genrecrawl.store.redis.frontier import RedisFrontier
from genrecrawl.store.run import Run
from genrecrawl.store.shared_state import SharedCrawlState

FORMAT_VERSION = 1

# Counts a call if one is left, and gives it the next free moment.
_SPEND_SEARCH = """
local calls = tonumber(redis.call('HGET', KEYS[1], 'search_calls') or 0)
if calls >= tonumber(ARGV[1]) then return {calls, -1} end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local turn = math.max(now, tonumber(redis.call('HGET', KEYS[1], 'next_search') or 0))
redis.call('HSET', KEYS[1], 'search_calls', calls + 1, 'next_search', turn + ARGV[2])
return {calls + 1, turn - now}
"""


class RedisCrawlState(SharedCrawlState):
    def __init__(
        self,
        run: Run,
        redis: Connection,
        purpose: object,
        *,
        budget: int,
        budget_given: bool,
        lease_seconds: int,
    ) -> None:
        """`purpose` is JSON data on which all workers must agree."""
        super().__init__(run)
        self._redis = redis
        redis("HSETNX", "meta", "format", FORMAT_VERSION)
        if int(redis("HGET", "meta", "format")) > FORMAT_VERSION:
            raise UserError(
                f"A newer genrecrawl began the crawl {redis.crawl!r}. Upgrade this one."
            )
        redis("HSETNX", "meta", "purpose", json.dumps(purpose))
        if json.loads(redis("HGET", "meta", "purpose")) != json.loads(json.dumps(purpose)):
            raise UserError(
                f"The shared crawl {redis.crawl!r} has another topic or method. Give this worker "
                "the same ones, or start another crawl with -a crawl=NAME."
            )
        redis("HSET" if budget_given else "HSETNX", "meta", "budget", budget)
        # A worker that comes back with its run takes up its own leases at once.
        run.put("worker", worker := run.get("worker") or uuid.uuid4().hex)
        self.frontier = RedisFrontier(redis, worker, lease_seconds)

    def spend_search(self, most_calls: int, gap: float) -> float | None:
        redis = self._redis
        arguments = (f"{redis.prefix}meta", most_calls, round(gap * 1000))
        self.search_calls, wait = redis.attempt(
            lambda: redis.client.eval(_SPEND_SEARCH, 1, *arguments)
        )
        return None if wait < 0 else wait / 1000

    def claim(self, key: str, seconds: float) -> bool:
        mine = self._run.get("worker")
        self._redis("SET", f"claim:{key}", mine, "NX", "EX", round(seconds))
        return bool(self._redis("GET", f"claim:{key}") == mine.encode())

    def release(self, key: str) -> None:
        self._redis("DEL", f"claim:{key}")

    def recall(self, key: str) -> bytes | None:
        value: bytes | None = self._redis("GET", f"shared:{key}")
        return value

    def share(self, key: str, value: bytes, seconds: float | None = None) -> None:
        self._redis("SET", f"shared:{key}", value, *(("EX", round(seconds)) if seconds else ()))

    def seed_scores(self, own: dict[str, float]) -> list[float]:
        for url, score in own.items():
            self._redis("HSET", "seed_scores", url, score)
        return [float(score) for score in self._redis("HVALS", "seed_scores")]

    def set_busy(self, busy: bool) -> None:
        self.frontier.set_busy(busy)

    def close(self) -> None:
        self.frontier.close()
