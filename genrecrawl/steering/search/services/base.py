"""What all search services share: their contract, their error and their warnings."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable

from genrecrawl.errors import UserError
from genrecrawl.steering.policy import Hit, Query

TIMEOUT_SECONDS = 20.0
PAUSE_SECONDS = 5.0  # before asking again, when the service does not say how long
MAX_HITS = 100
MAX_FIELD_LENGTH = 1000
OTHER_WAYS = "choose another service with -a search=, or give -a seeds=URL"
# What engines read as syntax: site:x, !bang, a|b, 1..9, and a sign before a word. Quotes and OR
# stay, as only the seed heuristics write them.
_OPERATORS = re.compile(r'[:!|*()]|\.{2,}|(?<![^\s":!|*().])[-+~@#$<>=^\\\u2010-\u2015\u2212]+')


class SearchError(UserError):
    """A search that failed. `retry_after` is None when asking again cannot help."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Refusal(SearchError):
    """The service works, but turns searches down for now."""


class DoubtfulEmpty(Refusal):
    """No hits, from a service that answers so when it is refused too."""


class SearchService(ABC):
    """A search engine is one method, `_ask`. Its caller caches, spaces and counts the calls."""

    name: str
    least_gap: float  # seconds between two calls
    hostname = ""  # of an address that the user gave

    def __init__(self, notify: Callable[[str], None], language: str = "en") -> None:
        self.language = language
        self._notify = notify
        self._told: set[str] = set()
        self._first_page: dict[tuple[str, frozenset[str]], int] = {}

    def search(self, query: Query) -> list[Hit]:
        """One page of results, best first; none past the last page. Blocks."""
        text = " ".join(_OPERATORS.sub(" ", query.text).split())
        hits = self._ask(Query(text, query.page)) if text else []
        if not hits:
            if query.page == 1:
                self._tell_once(
                    "empty",
                    f"{self.name} found nothing for {query.text[:100]!r}. "
                    "If this goes on, put commoner terms first in the topic.",
                )
            return []
        answer = (query.text, frozenset(hit.url for hit in hits))
        if self._first_page.setdefault(answer, query.page) != query.page:
            self._tell_once(
                "repeated",
                f"{self.name} repeated its results as page {query.page} of {query.text[:100]!r}, "
                "so they end there. More terms in the topic give more queries.",
            )
            return []
        return hits

    def caveat(self) -> str:
        """A sentence for the summary, if the answers so far seem to lack an engine's hits."""
        return ""

    @abstractmethod
    def _ask(self, query: Query) -> list[Hit]: ...

    def _tell_once(self, kind: str, message: str) -> None:
        if kind not in self._told:
            self._told.add(kind)
            self._notify(message)


def hits_from(rows: list[object], *, url: str, snippet: str) -> list[Hit]:
    """Hits from a service's rows, given its names for the fields. Odd rows are skipped."""
    return [
        Hit(row[url], _field(row.get("title")), _field(row.get(snippet)))
        for row in rows[:MAX_HITS]
        if isinstance(row, dict) and isinstance(row.get(url), str) and row[url]
    ]


def _field(value: object) -> str:
    if not isinstance(value, str):
        return ""
    # JSON can spell lone surrogates, which no database or terminal accepts.
    return value[:MAX_FIELD_LENGTH].encode(errors="replace").decode()
