"""What a crawl keeps beside its frontier: search calls, seeds' scores and robots.txt files."""

import time

from genrecrawl.store.run import Run


class SharedCrawlState:
    """For a crawl that works alone. Workers share theirs through a subclass."""

    def __init__(self, run: Run) -> None:
        self.search_calls: int = run.get("search_calls", 0)
        self._run = run
        self._last_search = -float("inf")

    def spend_search(self, most_calls: int, gap: float) -> float | None:
        """Count one call, and say how long to wait before it; None if none is left."""
        if self.search_calls >= most_calls:
            return None
        self.search_calls += 1
        self._run.put("search_calls", self.search_calls)
        return max(0.0, self._last_search + gap - time.monotonic())

    def searched(self) -> None:
        self._last_search = time.monotonic()

    def claim(self, key: str, seconds: float) -> bool:
        """True if nobody else is fetching this."""
        return True

    def release(self, key: str) -> None:
        """End a claim."""

    def recall(self, key: str) -> bytes | None:
        """What another worker has fetched."""
        return None

    def share(self, key: str, value: bytes, seconds: float | None = None) -> None:
        """Spare other workers a request."""

    def seed_scores(self, own: dict[str, float]) -> list[float]:
        """Add these, and give all that are known."""
        return list(own.values())

    def set_busy(self, busy: bool) -> None:
        """While busy, this worker may add URLs without holding a lease."""

    def close(self) -> None:
        pass
