"""What a visit does to the frontier when a whole site is wanted."""

from collections.abc import Callable, Iterable

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Outcome, Source
from genrecrawl.steering.fetch import FetchResult
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.site.policy import PLAIN, SitePolicy
from genrecrawl.steering.site.roots import listing_root, page_root, seed_root
from genrecrawl.steering.sitemaps import MAX_FEEDS, MAX_FILES, candidates, newest_first
from genrecrawl.steering.steering import Steering
from genrecrawl.text.urls import normalise, origin_of

OUTSIDE = "outside the seeds' folders"
KNOWN = "another spelling of a fetched page"
NO_LISTING = "no sitemap, feed or llms.txt there"
_GUESSES = ("sitemap.xml", "llms.txt")


class SiteSteering(Steering):
    """It confines the scope to the seeds' folders, unless the user gave `allow`."""

    policy: SitePolicy
    scope: Scope
    # The sitemaps that an origin's robots.txt names; None to read no sitemaps, feeds or llms.txt.
    named_by: Callable[[str], list[str]] | None = None
    _feeds: tuple[str, ...] = ()  # the first few: some sites have one for each tag
    _has_dead_feed = False

    def seed(self, urls: Iterable[str]) -> None:
        super().seed(urls := list(urls))
        self._add_roots(map(seed_root, urls))

    def refusal(self, lease: Candidate) -> str | None:
        if lease.source is Source.SEED:  # its redirects say where the site is
            return None if self.scope.allows(lease.url) else "out of scope"
        if not lease.hop and self.policy.spellings.known_as(lease.url):
            return KNOWN
        if not lease.hop and self.policy.is_download(lease.url):
            return "a download"
        if not lease.hop and self.policy.documents.is_lost(lease.url):
            return "a PDF, where all that were tried are missing"
        return super().refusal(lease)

    def settle(self, result: FetchResult) -> bool:
        lease, visit = result.fetch.lease, result.visit
        if result.fetch.sent and result.fetch.retry_at is None:
            is_missing = visit.outcome is Outcome.HTTP_ERROR and visit.status in (404, 410)
            self.policy.documents.learn(lease.url, is_missing=is_missing)
            self._has_dead_feed |= is_missing and lease.url in self._feeds
        if visit.outcome is Outcome.REDIRECT and visit.location:
            self.policy.redirected(lease.url, visit.location, self.frontier)
        elif visit.outcome is Outcome.SITEMAP:
            if lease.source is Source.SEED:
                self._add_roots([listing_root(lease.url, result.listed_pages)])
            self._queue_listings(newest_first(result.listed_sitemaps), lease.url)
        return super().settle(result)

    def arrive(self, lease: Candidate, page: Page, score: Score) -> None:
        self.policy.spellings.add(page.url, page)
        if lease.source is Source.SEED:
            self._add_roots([root := page_root(page)])
            self._find_listings(root)
        if self.named_by and not self._has_dead_feed:  # before the links, which may name them
            feeds = tuple(url for url in page.feeds if url not in self._feeds)
            self._feeds += (feeds := feeds[: MAX_FEEDS - len(self._feeds)])
            self._queue_listings(feeds, page.url)
        for link in page.links:
            if self.scope.is_on_roots_hosts(link.url) and not self.scope.folders_over(link.url):
                self.policy.on_skipped(Candidate(link.url, PLAIN, found_on=page.url), OUTSIDE)
        super().arrive(lease, page, score)

    def _add_roots(self, roots: Iterable[str]) -> None:
        if not self.scope.has_allow_list:
            self.scope.add_roots(roots)

    def _find_listings(self, page_folder: str) -> None:
        if self.named_by is None:
            return
        origin = origin_of(page_folder)
        named = self.named_by(origin)
        own = self.scope.folders_over(page_folder)
        folders = dict.fromkeys(["/", *(own or [page_folder[len(origin) :]])])
        guesses = [origin + folder + name for folder in folders for name in _GUESSES]
        self._queue_listings([*named, *guesses[bool(named) :]], f"{origin}/robots.txt")

    def _queue_listings(self, addresses: Iterable[str], found_on: str) -> None:
        """One folder of a large host is not worth all of that host's sitemaps."""
        urls = [url for address in addresses if (url := normalise(address, found_on))]
        if not (urls := [url for url in urls if self.scope.admits(url, any_path=True)]):
            return
        if not self.scope.admits(f"{origin_of(found_on)}/"):
            names = {name for root in self.scope.roots for name in root.split("/")[3:] if name}
            urls.sort(key=lambda url: not any(name in url for name in names))
            del urls[MAX_FILES:]
        self.frontier.add(file for url in urls for file in candidates([url], found_on))
