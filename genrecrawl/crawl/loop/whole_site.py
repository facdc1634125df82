"""The crawl of a whole site. It has no topic, and tells what it left out."""

from dataclasses import replace
from time import time

from genrecrawl.crawl.loop.focused import FocusedCrawl
from genrecrawl.crawl.loop.scout import Goal
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.errors import UserError
from genrecrawl.page.visit import Outcome, Source, Visit
from genrecrawl.steering.fetch import FetchResult
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.site.policy import PROBABLE_COPY
from genrecrawl.steering.site.roots import seed_root
from genrecrawl.steering.site.spellings import Spellings
from genrecrawl.steering.site.steering import KNOWN, NO_LISTING, SiteSteering
from genrecrawl.steering.steering import Steering
from genrecrawl.store.run import Run
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.want.lists import read_seeds
from genrecrawl.want.spec import WHOLE_SITE, Spec
from genrecrawl.want.topic import Topic

ARGUMENT_NAMES = (
    *("run", "seeds", "allow", "deny", "render", "sitemaps", "search", "workers"),
    *("where", "columns", "max_pages", "max_depth", "max_time"),
)
MAX_PAGES = 50_000  # as many as one sitemap holds


class SiteGoal(Goal):
    def __init__(self, setup: Setup, resumed: Run | None) -> None:
        arguments, values = setup.arguments, setup.arguments.values
        if setup.settings.redis_url:
            raise UserError(
                "A whole site is crawled by one process. Leave out the cluster settings."
            )
        if arguments.text("search", "none").lower() != "none":
            raise UserError("A whole site is crawled without search. Leave out search=.")
        if resumed and resumed.spec:
            self.spec = resumed.spec
        elif "seeds" in arguments:
            seeds = tuple(map(setup.secrets.hide, read_seeds(arguments.text("seeds"))))
            name = seed_root(seeds[0]).partition("//")[2].rstrip("/")
            self.spec = Spec(Topic(name, seeds=seeds), WHOLE_SITE)
        else:
            raise UserError("Name the site: -a seeds=https://example.org/docs/")
        self.topic = self.spec.topic
        values["search"] = "none"
        if "max_pages" not in arguments:
            values["max_pages"] = str(MAX_PAGES)


class SiteCrawl(FocusedCrawl):
    def __init__(self, setup: Setup) -> None:
        self._skipped: set[int] = set()
        super().__init__(setup, SiteGoal)

    def may_lease(self) -> bool:
        """A probable copy waits for the requests under way, which may bring its original."""
        frontier = self.parts.frontier
        head = frontier.best(1) if frontier.leased() else []
        return not (head and head[0].priority <= PROBABLE_COPY) and super().may_lease()

    def store(self, result: FetchResult) -> None:
        steering, run, visit = self._site, self.parts.run, result.visit
        if result.fetch.lease.source is Source.SITEMAP and self._is_no_listing(result):
            outcome = Outcome.UNREADABLE if result.page else visit.outcome
            result.visit, result.page = replace(visit, outcome=outcome, detail=NO_LISTING), None
        super().store(result)
        if visit.detail == KNOWN:  # so that links to it lead to that page
            run.add_visit(replace(visit, location=steering.policy.spellings.known_as(visit.url)))
        if visit.source is Source.SEED:
            run.put("roots", steering.scope.roots)

    def _is_no_listing(self, result: FetchResult) -> bool:
        """Many sites answer a guess with their home page."""
        if result.page:
            was_redirected = result.fetch.lease.hop and result.fetch.lease.hop.number
            return not (was_redirected and self.parts.access.scope.admits(result.page.url))
        return result.visit.outcome is Outcome.HTTP_ERROR and result.fetch.retry_at is None

    def _start_steering(self, spec: Spec) -> Steering:
        steering, parts = super()._start_steering(spec), self.parts
        assert isinstance(steering, SiteSteering)
        self._site = steering
        steering.policy.on_skipped = self._note_skipped
        steering.named_by = parts.bounds.site_listings(SiteFiles(parts.run).get)
        steering.policy.spellings = Spellings(parts.run.page_urls())
        parts.run.put("roots", steering.scope.roots)
        return steering

    def _note_skipped(self, link: Candidate, cause: str) -> None:
        """As a visit, so that the summary, the report and `explain` all know of it."""
        if hash(link.url) not in self._skipped and not self.parts.run.visit(link.url, body=False):
            visit = Visit(link.url, Outcome.REFUSED, time(), detail=cause, source=link.source)
            self.parts.run.add_visit(replace(visit, found_on=link.found_on, depth=link.depth))
        self._skipped.add(hash(link.url))
