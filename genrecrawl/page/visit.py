"""What came of asking for one URL, and the log of all such visits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol, Self

from genrecrawl.page.record import Page


class Outcome(StrEnum):
    PAGE = "page"
    REDIRECT = "redirect"
    SITEMAP = "sitemap"
    HTTP_ERROR = "http-error"  # also a "not found" page that came with status 200
    UNREADABLE = "unreadable"  # an unsupported type, a broken document, or past a limit
    FAILED = "failed"  # no usable answer: a time-out, a reset, an error of ours
    REFUSED = "refused"  # never requested: robots.txt, scope, the address guard or a trap


class Source(StrEnum):
    """How a URL first became known. A redirect's target inherits it."""

    SEED = "seed"
    LINK = "link"
    SEARCH = "search"
    SITEMAP = "sitemap"  # a sitemap file; the pages that it lists are its links
    ARCHIVE = "archive"


class Response(NamedTuple):
    url: str  # normalised
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes  # without transfer or content encoding
    fetched_at: float = 0.0
    address: str | None = None  # the URL as it was requested, session id and all
    truncated: bool = False


class Drop(NamedTuple):
    """Why a response is no page."""

    outcome: Outcome
    detail: str = ""
    location: str | None = None  # a redirect's target, normalised
    address: str | None = None  # the same, as the site spelt it


@dataclass(slots=True)
class Visit:
    url: str
    outcome: Outcome
    fetched_at: float  # seconds since the epoch
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes = b""  # without transfer or content encoding; kept for pages alone
    location: str | None = None  # a redirect's target, normalised
    detail: str = ""  # a short cause, the same for all visits that share it: "time-out"
    source: Source = Source.ARCHIVE
    found_on: str | None = None  # the linking page's URL, or the search query
    depth: int = 0

    @classmethod
    def of(cls, response: Response, found: Page | Drop) -> Self:
        url, status, headers, body, at, *_ = response
        if isinstance(found, Drop):
            return cls(url, found.outcome, at, status, headers, b"", found.location, found.detail)
        return cls(url, Outcome.PAGE, at, status, headers, body)


class Log(Protocol):
    """A finished or running crawl, as the offline tools read it."""

    def visit(self, url: str) -> Visit | None:
        """The visit to this normalised URL, with its body."""

    def page(self, url: str) -> Page | None:
        """The page stored under exactly this URL."""

    def pages(self, *, full: bool = True) -> Iterator[Page]:
        """Every page, in the order of visit. Unless `full`, a glance without links will do."""

    def resolve(self, url: str) -> str | None:
        """The URL of the page to which this normalised URL leads, through any redirects."""

    def seed_urls(self) -> list[str]:
        """The pages to which the seeds led, in order. An ingested archive has none."""
