"""Sitemaps' `lastmod` dates, which spare the monitor revisits where a site's have proved true."""

from collections.abc import Mapping
from functools import cached_property

from genrecrawl.page.record import Entry
from genrecrawl.published.revisit.changelog import DAY
from genrecrawl.store.history import History
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of

MIN_CHECKS = 10  # revisits of pages that the sitemap called unchanged
MAX_ERROR_RATE = 0.05
CHECK_EVERY = 10  # even of a trusted site's pages, so that trust can be lost


class Lastmods:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._checks: dict[str, list[int]] = run.get("lastmod_checks", {})  # made, and failed
        self._says_changed: dict[str, bool] = {}
        self._changed: list[str] = []
        self._spared = 0

    @cached_property
    def _last_seen(self) -> dict[str, float]:
        watched = History(self._run).watched()
        return dict(zip(watched.urls, (watched.last_seen * DAY).tolist(), strict=True))

    def note(self, entries: Mapping[str, Entry]) -> None:
        for url, entry in entries.items():
            if entry.modified and url in self._last_seen:
                self._says_changed[url] = changed = entry.modified > self._last_seen[url]
                if changed and self._is_trusted(url):
                    self._changed.append(url)

    def take_changed(self) -> list[str]:
        """The pages that a trusted site has changed, whether or not they are due."""
        changed, self._changed = self._changed, []
        return changed

    def spares(self, url: str) -> bool:
        if self._says_changed.get(url) is not False or not self._is_trusted(url):
            return False
        self._spared += 1
        return self._spared % CHECK_EVERY != 0

    def check(self, url: str, *, changed: bool) -> None:
        if self._says_changed.get(url) is False:
            made, failed = self._checks.get(host_of(url), (0, 0))
            if made >= 10 * MIN_CHECKS:  # a long record must not outweigh what happens now
                made, failed = made // 2, failed // 2
            self._checks[host_of(url)] = [made + 1, failed + changed]

    def save(self) -> None:
        self._run.put("lastmod_checks", self._checks)

    def _is_trusted(self, url: str) -> bool:
        made, failed = self._checks.get(host_of(url), (0, 0))
        return made >= MIN_CHECKS and failed <= MAX_ERROR_RATE * made
