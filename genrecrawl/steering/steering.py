"""What a visit does to the frontier. A live crawl and a replay both go through here."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from genrecrawl.judge.contract import Score, Scorer, passes
from genrecrawl.page.fingerprints import FINGERPRINT_BYTES
from genrecrawl.page.record import Link, Page
from genrecrawl.page.visit import Log, Outcome, Source
from genrecrawl.steering.fetch import FetchResult
from genrecrawl.steering.frontier import SEED_PRIORITY, Candidate, Frontier
from genrecrawl.steering.leases import end_if_unanswered, scope_refusal
from genrecrawl.steering.policy import Policy, Step
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.sitemaps import SitemapFinder
from genrecrawl.steering.traps import TrapGuard


class Steering:
    """Joins a frontier, a scorer and a link policy. Ask `refusal` before a fetch, then `settle`."""

    def __init__(
        self,
        frontier: Frontier,
        scorer: Scorer,
        policy: Policy,
        *,
        scope: Scope | None = None,
        max_depth: int | None = None,
        routes: bool = False,
        sitemaps: SitemapFinder | None = None,
        pool: Callable[[dict[str, float]], list[float]] = lambda own: list(own.values()),
        on_dropped_links: Callable[[str, int], None] = lambda cause, count: None,
    ) -> None:
        """`pool` takes seeds' scores and gives them back with those of any other workers."""
        self._pool = pool
        self._on_dropped_links = on_dropped_links
        self.frontier = frontier
        self.scorer = scorer
        self.policy = policy
        policy.attach(scope, on_dropped_links)
        self.scope = scope
        self.sitemaps = sitemaps
        self.traps = TrapGuard()
        self.labels: Mapping[str, bool] = {}
        self._max_depth = max_depth
        self._follows_routes = routes
        self._undecided: dict[str, tuple[Score, Source]] = {}  # came before the threshold

    def seed(self, urls: Iterable[str]) -> None:
        self.frontier.add(Candidate(url, SEED_PRIORITY, Source.SEED) for url in urls)

    def is_relevant(self, page: Page, score: Score) -> bool:
        threshold = self.scorer.threshold
        if threshold is None or page.noindex:
            return False
        return self.labels.get(page.url, passes(score.total, threshold))

    def refusal(self, lease: Candidate) -> str | None:
        """Why this URL must not be requested, if it must not."""
        if self.scope and (cause := scope_refusal(self.scope, lease)):
            return cause
        is_new_link = lease.source is Source.LINK and not lease.failures
        if is_new_link and not self.traps.admits(lease.url, lease.found_on):
            return "crawler trap"
        return None

    def may_go_below(self, depth: int) -> bool:
        return self._max_depth is None or depth < self._max_depth

    def settle(self, result: FetchResult) -> bool:
        """End a lease by what came of it. True if the policy learnt from that."""
        if end_if_unanswered(self.frontier, result):
            return False
        lease = result.fetch.lease
        if result.page and result.score:
            self.arrive(lease, result.page, result.score)
            return True
        if result.visit.outcome is Outcome.SITEMAP:
            entries = self.sitemaps.on_listing(result) if self.sitemaps else result.listed_pages
            if dropped := len(result.listed_pages) - len(entries):
                self._on_dropped_links("outside the dates", dropped)
            self.offer(lease, [Link(url, entry.title) for url, entry in entries.items()])
        else:
            self.policy.follow(Step(lease), self.frontier)
        self.frontier.settle(lease)
        return True

    def offer(self, lease: Candidate, links: list[Link]) -> None:
        """Queue what a sitemap or a feed lists, as links on an empty page."""
        page = Page(lease.url, links=links)
        step = Step(lease, page, Score(0.0), links=self._links(lease, page))
        self.policy.follow(step, self.frontier)

    def arrive(self, lease: Candidate, page: Page, score: Score) -> None:
        relevant = self.is_relevant(page, score)
        self.traps.observe(page, page.fingerprint[:FINGERPRINT_BYTES])
        self.policy.follow(
            Step(lease, page, score, relevant, self._links(lease, page)), self.frontier
        )
        if relevant:
            self.policy.reward(page.url, score, self.frontier)
            self._queue_sitemaps(page, lease.depth)
        elif self.scorer.threshold is None and not page.noindex:
            self.await_threshold(page.url, score, lease.source)
        self.frontier.settle(lease)

    def queue_sitemaps_of(self, urls: Iterable[str], log: Log) -> None:
        """For the pages that `calibrate` proved relevant."""
        for url in urls if self.sitemaps else ():
            if (visit := log.visit(url)) and (page := log.page(url)):
                self._queue_sitemaps(page, visit.depth)

    def _queue_sitemaps(self, result: Page, depth: int) -> None:
        """A site that gives results has earned a look at its sitemaps and feeds."""
        if self.sitemaps and self.may_go_below(depth):
            self.sitemaps.on_result(result, depth)

    def await_threshold(self, url: str, score: Score, source: Source) -> None:
        self._undecided[url] = (score, source)
        if source is Source.SEED:
            self._pool({url: score.total})

    def calibrate(self, *, now: bool = False) -> dict[str, Score]:
        """Set a threshold that waits for the seeds, once they are in. Call it after each lease.

        Gives the earlier pages that prove relevant.
        """
        if not self._undecided or (not now and self.frontier.open_seeds()):
            return {}
        undecided, self._undecided = self._undecided, {}
        seeds = self._pool(
            {
                url: score.total
                for url, (score, source) in undecided.items()
                if source is Source.SEED
            }
        )
        self.scorer.calibrate(seeds or [score.total for score, _ in undecided.values()])
        threshold = self.scorer.threshold or 0.0
        relevant = {
            url: score for url, (score, _) in undecided.items() if passes(score.total, threshold)
        }
        for url, score in relevant.items():
            self.policy.reward(url, score, self.frontier)
        return relevant

    def state(self) -> dict[str, Any]:
        return {name: part.state() for name, part in self._learners().items()}

    def restore(self, state: Mapping[str, Any]) -> None:
        for name, part in self._learners().items():
            if name in state:
                part.restore(state[name])

    def _learners(self) -> dict[str, Scorer | Policy | TrapGuard]:
        return {"scorer": self.scorer, "policy": self.policy, "traps": self.traps}

    def _links(self, lease: Candidate, page: Page) -> list[Link]:
        if not self.may_go_below(lease.depth):
            self._on_dropped_links("too deep", len(page.links))
            return []
        found = links = [*page.links, *page.routes] if self._follows_routes else page.links
        if self.scope is not None:
            links = [link for link in links if self.scope.admits(link.url)]
            if dropped := len(found) - len(links):
                self._on_dropped_links("out of scope", dropped)
        wanted = set(self.frontier.unvisited([link.url for link in links]))
        return [link for link in links if link.url in wanted]
