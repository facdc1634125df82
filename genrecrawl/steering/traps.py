"""Crawler traps: calendars, growing paths, session ids and facets that never run out of URLs.

No form of URL proves a trap, since `/page/99999` may be as good as `/page/1`. A page is stale if
it has no new text. A URL is refused when it matches a suspect pattern, that pattern's latest pages
were all stale, and the page that links to it is stale too. So a real page's links are always
fetched.
"""

import re
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from genrecrawl.page.record import Page
from genrecrawl.steering.novelty import CALENDAR_NAMES, SeenHashes
from genrecrawl.text.urls import host_of

_VERSION = 1
_MAX_ENTRIES = 30_000
_MAX_SAVED = 1000

# Stale pages in a row after which a pattern is blocked.
_MAX_STALE = {"calendar": 15, "future": 15, "growth": 10, "facets": 25, "session": 3, "copies": 15}
_MAX_CHAIN = 1000  # the same along a bare chain of "next" links, where only numbers differ
_MAX_SEGMENTS, _MAX_REPEATS = 40, 8
_YEARS_AHEAD = 3

_DIGITS = re.compile(r"\d+")
_NUMBER_OR_QUERY = re.compile(r"[\d?]")
_TOKEN = re.compile(
    r"(?<![\w-])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-z]*\d)[0-9a-z]{8,}"
    r"|(?<==)(?:[\w.-]{16,}|[0-9a-f]{6,}|[\d.]{6,}))(?![\w=-])",
    re.IGNORECASE,
)
_DATE = re.compile(
    r"(?<!\d)((?:19|2[01])\d\d)(?:[-/_.](?:0[1-9]|1[0-2])|(?:0[1-9]|1[0-2])[0-3]\d)(?!\d)"
    r"|[?&](?:year|yr|y|ano)=(\d{4})(?!\d)"
)
_CALENDAR_URL = re.compile(
    r"[ck]alend|agenda|(?<![a-z])(?:cal|date|day|week|month|year|dia|mes|ano)(?![a-z])", re.I
)
_CALENDAR_TITLE = re.compile(
    rf"[ck]alend|agenda|\bevent|\b\d{{4}}[-/]\d\d?\b|\b(?:{'|'.join(CALENDAR_NAMES)}),? (?:de )?\d"
)


class _StalePath(NamedTuple):
    """How a stale page was reached, counted from the last page that was not."""

    chain: int = 0  # steps along "next" links
    repeats_parent: bool = False  # the same text and anchors, at another URL
    growth: int = 0  # steps in a row that each lengthened the URL
    dated: bool = False  # its title is a calendar's


class TrapGuard:
    def __init__(self) -> None:
        self._seen = SeenHashes()
        self._streaks: dict[str, int] = {}
        self._stale_paths: dict[str, _StalePath] = {}  # of stale pages
        self._parents: dict[str, str] = {}  # of URLs admitted and not yet observed
        self._last_year = time.gmtime().tm_year + _YEARS_AHEAD

    def admits(self, url: str, found_on: str | None = None) -> bool:
        """Ask just before a request. A URL that no page offered, such as a seed, always passes."""
        if found_on is None or "://" not in found_on:
            return True
        if _is_too_deep(url) or self._repeats_under_new_session(url, found_on):
            return False
        via = self._stale_paths.get(found_on)
        if (
            via is not None
            and via.chain >= _MAX_CHAIN
            and _url_template(url) == _url_template(found_on)
        ):
            return False
        for kind, name in self._patterns(url, found_on, via):
            if (via is not None or kind == "future") and self._is_blocked(kind, name):
                return False
        _remember(self._parents, url, found_on)
        return True

    def observe(self, page: Page, fingerprint: bytes) -> None:
        url, host = page.url, host_of(page.url)
        parent = self._parents.pop(url, "")
        anchors = "\n".join([link.anchor for link in page.links]).encode(errors="replace")
        same_anchors = self._seen.contains(host + parent, anchors)
        self._seen.check_and_add(host + url, anchors)
        is_plain = url.count("/") < 6 and not _NUMBER_OR_QUERY.search(url.partition(host)[2])
        if is_plain and not same_anchors:
            return
        via = self._stale_paths.get(parent)
        is_copy = self._seen.check_and_add(host, fingerprint)
        is_stale = is_copy or not self._seen.has_new_text(page)
        self._observe_session(page, is_stale)
        for kind, name in self._patterns(url, parent, via):
            counts = is_stale or kind == "future"
            if kind == "facets":
                # `?id=7&lang=en` and `?id=8&lang=en` are a numbering, not a choice of facets.
                is_numbering = self._seen.check_and_add(host, _DIGITS.sub("0", url).encode())
                counts = is_stale and (is_copy or not is_numbering or _numbers_in_query(url) > 2)
            self._count(kind, name, counts)
        if is_stale:
            before, grows = via or _StalePath(), _grows(url, parent)
            via = _StalePath(
                chain=before.chain + 1 if _has_one_next_link(page, parent) else 0,
                repeats_parent=same_anchors and (is_copy or grows),
                growth=before.growth + 1 if grows else 0,
                dated=_CALENDAR_TITLE.search(page.title.lower()) is not None,
            )
            _remember(self._stale_paths, url, via)

    def state(self) -> dict[str, Any]:
        """The latest entries only, so a trap may cost a few more pages after a resume."""
        return {
            "version": _VERSION,
            "streaks": dict(list(self._streaks.items())[-_MAX_SAVED:]),
            "trails": {
                url: list(via) for url, via in list(self._stale_paths.items())[-_MAX_SAVED:]
            },
        }

    def restore(self, state: dict[str, Any]) -> None:
        if state.get("version") == _VERSION:
            self._streaks = dict(state["streaks"])
            self._stale_paths = {url: _StalePath(*via) for url, via in state["trails"].items()}

    def _patterns(self, url: str, parent: str, via: _StalePath | None) -> Iterator[tuple[str, str]]:
        """The kind and name of each suspect pattern that the URL matches."""
        host = host_of(url)
        path, _, query = url.partition(host)[2].partition("?")
        target = f"{path}?{query}"
        date = _DATE.search(target)
        is_calendar = _CALENDAR_URL.search(target) or (via is not None and via.dated)
        if date or (is_calendar and _DIGITS.search(target)):
            yield "calendar", _url_template(url)
        if date and int(date[1] or date[2]) > self._last_year and (is_calendar or "-" in date[0]):
            yield "future", _url_template(url)
        words = [segment for segment in path.split("/") if segment and not segment.isdigit()]
        steps = via.growth + 1 if via is not None and _grows(url, parent) else 0
        if len(words) - len(set(words)) >= 2 or steps >= (4 if len(words) > 4 or query else 12):
            yield "growth", host
        if "&" in query or (query and not _DIGITS.search(query)):
            yield "facets", host + path
        if via is not None and via.repeats_parent:  # one page for every URL
            yield "copies", host

    def _is_blocked(self, kind: str, name: str) -> bool:
        return self._streaks.get(f"{kind} {name}", 0) >= _MAX_STALE[kind]

    def _count(self, kind: str, name: str, is_stale: bool) -> None:
        streak = self._streaks.pop(key := f"{kind} {name}", 0)
        if is_stale:
            _remember(self._streaks, key, streak + 1)

    def _observe_session(self, page: Page, is_stale: bool) -> None:
        """Learn whether URLs that differ in a token alone lead to one page."""
        if (bare := _without_tokens(page.url)) is None:
            return
        host = host_of(bare)
        has_same_title = self._seen.check_and_add(host, f"{bare} {page.title}".encode())
        if self._seen.check_and_add(host, f"fetched {bare}".encode()):
            self._count("session", host, is_stale and has_same_title)
            if not has_same_title:
                self._seen.check_and_add(host, f"varies {bare}".encode())

    def _repeats_under_new_session(self, url: str, found_on: str) -> bool:
        host = host_of(url)
        if not self._is_blocked("session", host) or not _without_tokens(found_on):
            return False
        bare = _without_tokens(url)
        was_fetched = self._seen.contains(host, f"fetched {bare}".encode())
        return was_fetched and not self._seen.contains(host, f"varies {bare}".encode())


def _has_one_next_link(page: Page, parent: str) -> bool:
    """Whether just one link goes on to a URL like the page's own."""
    similar = (link.url for link in page.links[:200] if abs(len(link.url) - len(page.url)) < 3)
    template = _url_template(page.url)
    onward = (url for url in similar if url != parent and _url_template(url) == template)
    return len(list(islice(onward, 2))) == 1


def _url_template(url: str) -> str:
    host = host_of(url)
    return host + _DIGITS.sub("0", url.partition(host)[2])


def _without_tokens(url: str) -> str | None:
    origin, host, target = url.partition(host_of(url))
    bare, tokens = _TOKEN.subn("*", target)
    return origin + host + bare if tokens else None


def _grows(url: str, parent: str) -> bool:
    is_deeper = sum(map(url.count, "/&%,+")) > sum(map(parent.count, "/&%,+"))
    return is_deeper or (url.startswith(parent) and not url[len(parent) :].isdigit())


def _numbers_in_query(url: str) -> int:
    return len(re.findall(r"=\d+(?:&|$)", url))


def _is_too_deep(url: str) -> bool:
    if url.count("/") + url.count("&") < _MAX_REPEATS:
        return False
    segments = re.split(r"[/?&]", url)[3:]
    repeats = Counter(segment for segment in segments if not segment.isdigit())
    return url.count("/") > _MAX_SEGMENTS or max(repeats.values(), default=0) > _MAX_REPEATS


def _remember(memory: dict[str, Any], key: str, value: object) -> None:
    memory[key] = value
    if len(memory) > _MAX_ENTRIES:
        for oldest in list(memory)[: _MAX_ENTRIES // 4]:
            del memory[oldest]
