"""The way to Redis: a clear message at the start, and retries through a restart later."""

import math
import re
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

from genrecrawl.errors import UserError, import_extra

OUTAGE_SECONDS = 60.0
_T = TypeVar("_T")


class Connection:
    def __init__(self, url: str, crawl: str) -> None:
        self._redis = redis = import_extra("redis", "redis", "A shared frontier")
        self.crawl = crawl
        self.prefix = f"genrecrawl:{{{crawl}}}:"
        self.was_lost = False
        try:
            self.address = urlsplit(url).netloc.rpartition("@")[2] or "its socket"  # no password
            self.client = redis.Redis.from_url(
                url,
                socket_timeout=20,
                socket_connect_timeout=5,
                retry=redis.retry.Retry(redis.backoff.NoBackoff(), 0),
            )
        except ValueError:
            raise UserError("Write GENRECRAWL_REDIS_URL like redis://host:6379/0") from None
        self.attempt(self.client.ping, max_wait=0)
        # Workers keep delays by the server's clock, as their own may differ.
        before = time.time()
        seconds, microseconds = self.attempt(self.client.time)
        server = seconds + microseconds / 1e6
        self.clock_offset = server - min(max(server, before), time.time())

    def attempt(self, action: Callable[[], _T], max_wait: float = OUTAGE_SECONDS) -> _T:
        """The action may run more than once."""
        redis, deadline = self._redis, math.inf
        while True:
            try:
                return action()
            except (redis.ConnectionError, redis.TimeoutError) as error:
                self.was_lost = True
                deadline = min(deadline, time.monotonic() + max_wait)
                if time.monotonic() >= deadline:
                    raise UserError(
                        f"Cannot reach Redis at {self.address} ({str(error).rstrip('.')}). "
                        "Start it, or name another with -s GENRECRAWL_REDIS_URL=redis://HOST:PORT"
                    ) from None
                time.sleep(0.1)
            except redis.RedisError as error:
                raise UserError(self._refusal(error)) from None

    def __call__(self, command: str, key: str, *arguments: Any) -> Any:
        """One command on one of this crawl's keys."""
        return self.attempt(
            lambda: self.client.execute_command(command, self.prefix + key, *arguments)
        )

    def _refusal(self, error: Exception) -> str:
        kinds = self._redis.exceptions
        # MovedError is an AskError. Some versions of redis-py leave the code in the text.
        is_cluster = isinstance(
            error, kinds.AskError | kinds.ClusterDownError | kinds.TryAgainError
        )
        if is_cluster or re.search(r"^(MOVED|ASK|CLUSTERDOWN|CROSSSLOT) |cluster mode", str(error)):
            return (
                f"Redis at {self.address} is a node of a Redis Cluster (it answers MOVED or the "
                "like), which is not supported. Name a single server in GENRECRAWL_REDIS_URL."
            )
        if isinstance(error, kinds.ReadOnlyError):
            return f"Redis at {self.address} is a read-only replica. Name its primary."
        if "GONE" in str(error):
            return (
                f"Redis at {self.address} no longer has the crawl {self.crawl!r}. "
                "Run it with `appendonly yes`, so that it outlives a restart."
            )
        return (
            f"Redis at {self.address} refused a command: {error}. "
            "It must be version 6.2 or newer, with memory to spare."
        )
