"""The contracts for choosing what to fetch: links through a policy, queries through a plan."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Link, Page
from genrecrawl.steering.frontier import Candidate, Frontier
from genrecrawl.steering.scope import Scope
from genrecrawl.text.urls import normalise


class Step(NamedTuple):
    """A request that was answered for good, redirects apart. `page` is None for a dead end."""

    lease: Candidate
    page: Page | None = None
    score: Score | None = None
    relevant: bool = False
    links: Sequence[Link] = ()  # the page's links that are in scope and not yet visited


class Policy:
    """Gives links their priority. This base queues nothing and learns nothing."""

    # While the best links' hosts sit out their delay, links with less than this share of their
    # priority wait too (see PriorityFloor). 0 suits priorities that are no estimate of worth.
    min_priority_ratio = 0.0

    def attach(self, scope: Scope | None, on_dropped_links: Callable[[str, int], None]) -> None:
        """Take the crawl's scope, and whom to tell why and how many links are not queued."""

    def follow(self, step: Step, frontier: Frontier) -> None:
        """Queue the step's links, and learn from it."""

    def reward(self, url: str, score: Score, frontier: Frontier) -> None:
        """A page proved relevant: right after `follow`, or later if the threshold came later."""

    def state(self) -> dict[str, Any]:
        """What was learnt so far, as JSON data of bounded size."""
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """Go on from `state()`."""


class Query(NamedTuple):
    text: str
    page: int = 1


class Hit(NamedTuple):
    url: str
    title: str = ""
    snippet: str = ""


def usable_hits(answer: Iterable[Sequence[str]], scope: Scope) -> list[Hit]:
    """Of a service's hits, those in scope: each once, under its normalised URL."""
    usable: dict[str, Hit] = {}
    for address, title, snippet in answer:
        if (url := normalise(address)) and scope.admits(url):
            usable.setdefault(url, Hit(url, title, snippet))
    return list(usable.values())


class SearchPlan(Protocol):
    """Decides what to search for and when. No page is leased while a query is open."""

    def next_query(self, frontier: Frontier, calls_left: int) -> Query | None:
        """The query to send now, if any. Asked before each lease, so None must come cheaply."""

    def take(self, query: Query, hits: Sequence[Hit], frontier: Frontier) -> None:
        """Queue what is worth fetching. The hits' URLs are normalised and in scope."""

    def reopen(self, answered: Container[Query]) -> None:
        """After `restore`: ask again what was taken for empty and is not among the `answered`."""

    def state(self) -> dict[str, Any]: ...

    def restore(self, state: Mapping[str, Any]) -> None: ...
