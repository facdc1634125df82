"""The `sitemaps` argument, and reading a response as a sitemap or a feed."""

import time

from genrecrawl.crawl.loop.arguments import Arguments
from genrecrawl.crawl.loop.workers import DEFAULT_MAX_PAGES
from genrecrawl.limits import Unreadable
from genrecrawl.methods import default_policy
from genrecrawl.page.robots import Robots
from genrecrawl.page.site_rights import ROBOTS_PATH
from genrecrawl.page.sitemaps import is_sitemap, read_sitemap
from genrecrawl.page.visit import Outcome, Source, Visit
from genrecrawl.steering.fetch import Fetch, FetchResult
from genrecrawl.steering.frontier import Candidate, Frontier
from genrecrawl.steering.sitemaps import SitemapFinder
from genrecrawl.store.run import Run
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.want.spec import Spec


def chosen_mode(arguments: Arguments) -> str:
    if arguments.text("sitemaps", "auto").lower() == "auto":
        return "auto"
    return "yes" if arguments.switch("sitemaps") else "no"


def is_listing(lease: Candidate, status: int, body: bytes) -> bool:
    if status != 200:
        return False
    if lease.source is Source.SITEMAP:  # it may be plain text, or have led to a page
        return is_sitemap(body) or b"html" not in body[:100].lower()
    return lease.source is Source.SEED and is_sitemap(body)


def read(fetch: Fetch, address: str, body: bytes) -> FetchResult:
    lease = fetch.lease
    visit = Visit(lease.url, Outcome.SITEMAP, time.time(), 200)
    try:
        pages, sitemaps = read_sitemap(body, address)
    except Unreadable as cause:
        visit.outcome, visit.detail = Outcome.UNREADABLE, str(cause)
        return FetchResult(fetch, visit)
    if lease.found_on and not lease.found_on.endswith("/robots.txt"):
        sitemaps = {}  # the protocol allows no index within an index
    return FetchResult(fetch, visit, listed_pages=pages, listed_sitemaps=sitemaps)


def build_finder(run: Run, frontier: Frontier, spec: Spec, arguments: Arguments) -> SitemapFinder:
    """As the crawl has it, and its replay."""
    mode, files = chosen_mode(arguments), SiteFiles(run)
    if mode == "auto" and default_policy(spec) != "adaptive":
        mode = "no"  # the published policies follow links alone

    def named_by(origin: str) -> list[str]:
        return Robots(files.get(origin + ROBOTS_PATH) or b"", "").sitemaps

    budget = arguments.count("max_pages") or DEFAULT_MAX_PAGES
    return SitemapFinder(frontier, spec.topic, mode, named_by, budget)
