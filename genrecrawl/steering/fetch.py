"""A leased URL on its way through the downloader, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Entry, Page
from genrecrawl.page.visit import Visit
from genrecrawl.steering.frontier import Candidate


@dataclass(eq=False, slots=True)
class Fetch:
    lease: Candidate
    sent: bool = False  # only then does it cost a request of the budget
    cookie_set: bool = False
    retry_at: float | None = None


@dataclass(eq=False, repr=False)
class FetchResult:
    """What came of one request."""

    fetch: Fetch
    visit: Visit
    page: Page | None = None
    target: str | None = None  # a redirect's, as the site spelt it
    listed_pages: Mapping[str, Entry] = field(default_factory=dict)  # in a sitemap or a feed
    listed_sitemaps: Mapping[str, Entry] = field(default_factory=dict)
    score: Score | None = None
    relevant: bool = False

    def __repr__(self) -> str:
        return f"<{self.visit.outcome} {self.visit.url}>"
