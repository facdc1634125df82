"""Reasons to stop before the budget is spent. All are off unless asked for."""

import time

from genrecrawl.crawl.loop.arguments import Arguments


class StopRules:
    def __init__(self, arguments: Arguments, depth_limit: int) -> None:
        depth = arguments.count("max_depth", 0)
        self.max_depth = (depth_limit or None) if depth is None else depth
        self._most_relevant = arguments.count("max_relevant")
        self._dry_after = arguments.count("dry_after")
        self._deadline = time.monotonic() + arguments.seconds("max_time")
        self.relevant = 0
        self.requests_since_relevant = 0
        self.met: str | None = None

    def count(self, *, requests: int = 0, relevant: int = 0) -> None:
        self.relevant += relevant
        self.requests_since_relevant = 0 if relevant else self.requests_since_relevant + requests

    def stop(self) -> bool:
        """True from the moment that a rule is met; `met` then says which."""
        if self.met:
            return True
        if self._most_relevant and self.relevant >= self._most_relevant:
            self.met = f"it has {self.relevant:,} relevant pages (max_relevant)"
        elif self._dry_after and self.requests_since_relevant >= self._dry_after:
            self.met = f"the last {self._dry_after:,} requests found nothing (dry_after)"
        elif time.monotonic() >= self._deadline:
            self.met = "its time is up (max_time)"
        return self.met is not None
