"""The monitor's search for new pages: in feeds, in sitemaps, and on the best listing pages."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, islice, zip_longest

from genrecrawl.crawl.loop.job import Parts
from genrecrawl.methods import build_policy, build_scorer, default_policy
from genrecrawl.page.record import Link, Page
from genrecrawl.page.robots import Robots
from genrecrawl.page.visit import Outcome, Source
from genrecrawl.published.revisit.changelog import DAY
from genrecrawl.results.judgement import judgement
from genrecrawl.steering import sitemaps
from genrecrawl.steering.fetch import FetchResult
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.site.spellings import Spellings
from genrecrawl.steering.steering import Steering
from genrecrawl.store.sqlite_frontier import SqliteFrontier, is_in_frontier
from genrecrawl.text.urls import origin_of
from genrecrawl.want.spec import WHOLE_SITE

SOURCES_SHARE = 0.3  # of the discovery's budget; the rest is for the new pages themselves
MAX_PENDING = 5000  # new URLs that wait for the next call
NEW_LINKS_TO_TURN_PAGE = 3

_PAGE_NUMBER = re.compile(r"(?i)\b(?:page|paged|pagina|seite)[/=-]?(\d{1,6})/?")


class Discovery:
    def __init__(self, parts: Parts, budget: int) -> None:
        self._parts, self._run = parts, parts.run
        self._budget = budget if parts.run.spec else 0  # only a topic says what is wanted
        self._sources_left = max(1, int(SOURCES_SHARE * self._budget))
        self._reads_sitemaps = parts.bounds.sitemaps != "no"
        self._results_by_origin: Counter[str] = Counter()
        self._is_whole_site = bool(parts.run.spec and parts.run.spec.method == WHOLE_SITE)
        self._listings: set[str] = set()
        self._pending = SqliteFrontier.in_memory()
        self.unstored: set[str] = set()  # queued URLs that are no revisit of a stored page

    def start(self) -> bool:
        """Queue the sources. False if there is nothing to wait for."""
        if not self._budget:
            return False
        results = {page.url for page in judgement(self._run).verdicts if page.relevant}
        self._results_by_origin.update(map(origin_of, results))
        turns = zip_longest(self._feeds(results), self._listing_pages(results))
        # Half is left for an index's files and for listings' next pages.
        first = islice(filter(None, chain.from_iterable(turns)), (self._sources_left + 1) // 2)
        self._queue_sources(first)
        left = (Candidate(**link) for link in self._run.get("new_links", ()))
        self._pending.add(link for link in left if self._is_unknown(link.url))
        return bool(self._parts.frontier.queued()) or self.queue_more()

    def on_robots(self, origin: str, robots: Robots) -> None:
        if self._reads_sitemaps and origin in self._results_by_origin:
            self._queue_sources(sitemaps.candidates(robots.sitemaps, f"{origin}/robots.txt"))

    def on_answer(self, url: str, result: FetchResult) -> None:
        """For an unstored URL, before its answer is stored."""
        lease = result.fetch.lease
        if result.page and (url in self._listings or self._is_whole_site):
            self._read_listing(url, result.page, lease.depth, result.page.links)
        if result.visit.outcome is not Outcome.SITEMAP or self._run.spec is None:
            return
        files = sitemaps.newest_first(result.listed_sitemaps)
        self._queue_sources(sitemaps.candidates(files[: 2 + self._sources_left // 2], url))
        # Of a list that the crawl never read, only the dates tell what is new.
        since = 0 if self._run.visit(url) else self._run.get("created_at") - DAY
        entries = sitemaps.in_date_range(result.listed_pages, self._run.spec.topic).items()
        links = [
            Link(u, e.title) for u, e in entries if (e.published or e.modified or since) >= since
        ]
        self._offer(url, 0, links)

    def on_revisit(self, url: str, page: Page) -> None:
        """Before the new version replaces the stored one."""
        if self._budget and (visit := self._run.visit(url)) and (stored := self._run.page(url)):
            had = set() if url in self._listings else {link.url for link in stored.links}
            added = [link for link in page.links if link.url not in had]
            self._read_listing(url, page, visit.depth, added)

    def has_more(self) -> bool:
        return self._budget > 0 and bool(self._best(1))

    def queue_more(self) -> bool:
        """Queue the most promising new URLs that the budget allows."""
        chosen = self._best(min(self._budget, self._parts.frontier.remaining()))
        self._queue(list(filter(self._is_no_twin, chosen)) if self._is_whole_site else chosen)
        return bool(chosen)

    def save(self) -> None:
        if self._results_by_origin or self._pending.queued():
            left = [*self._parts.frontier.best(MAX_PENDING), *self._best(MAX_PENDING)]
            new = [c for c in left if c.source is Source.LINK and c.found_on and not c.hop]
            kept = "url", "priority", "found_on", "depth"
            self._run.put("new_links", [{name: getattr(c, name) for name in kept} for c in new])

    def _best(self, count: int) -> list[Candidate]:
        ranked = self._pending.best(count + len(self.unstored))
        return [link for link in ranked if link.url not in self.unstored][:count]

    def _is_no_twin(self, link: Candidate) -> bool:
        """An llms.txt lists pages again, as Markdown."""
        self.unstored.add(link.url)
        is_twin = self._spellings.known_as(link.url)
        self._spellings.add(link.url)
        return not is_twin

    def _feeds(self, results: set[str]) -> Iterable[Candidate]:
        """Feeds and sitemaps, those of the site with the most results first."""
        if not self._reads_sitemaps:
            return
        visits = map(self._run.visit, self._run.urls(outcome=Outcome.SITEMAP))
        known = {visit.url: visit for visit in visits if visit}
        tops = [visit for visit in known.values() if visit.found_on not in known]
        yield from (_feed(visit.url, None) for visit in tops if visit.source is Source.SEED)
        one_result = {origin_of(url): url for url in sorted(results)}
        for origin, _ in self._results_by_origin.most_common():
            yield from (
                _feed(top.url, top.found_on) for top in tops if origin_of(top.url) == origin
            )
            if page := self._run.page(one_result[origin]):
                yield from sitemaps.candidates(page.feeds[:1], page.url)

    def _listing_pages(self, results: set[str]) -> Iterable[Candidate]:
        """The pages that led to the most results. New entries stand on a listing's first page."""
        led_to: Counter[str] = Counter()
        origins = {visit.url: visit.found_on for visit in self._run.visits()}
        for parent in filter(None, map(origins.get, sorted(results))):
            first_page = _PAGE_NUMBER.sub("", parent).rstrip("?&")
            led_to[first_page if first_page in origins else parent] += 1
        fronts = (f"{origin}/" for origin, _ in self._results_by_origin.most_common())
        starts = [url for url in self._run.seed_urls() if origin_of(url) in self._results_by_origin]
        best = (url for url, _ in led_to.most_common())
        turns = chain.from_iterable(zip_longest(best, dict.fromkeys([*starts, *fronts])))
        for url in dict.fromkeys(filter(None, turns)):
            if (self._is_whole_site or url not in results) and self._run.resolve(url) == url:
                yield Candidate(url, sitemaps.PRIORITY)

    def _read_listing(self, url: str, page: Page, depth: int, links: Iterable[Link]) -> None:
        new = self._offer(url, depth, links)
        if url in self._listings and new >= NEW_LINKS_TO_TURN_PAGE and (more := _next_page(page)):
            self._queue_sources([Candidate(more, sitemaps.PRIORITY, found_on=url, depth=depth)])

    def _offer(self, found_on: str, depth: int, links: Iterable[Link]) -> int:
        """Rank the links that neither the crawl nor an earlier call has met, and count them."""
        before = self._pending.queued()
        if new := [link for link in links if self._is_unknown(link.url)]:
            self._steering.offer(Candidate(found_on, 0, depth=depth), new)
        return self._pending.queued() - before

    def _is_unknown(self, url: str) -> bool:
        known = url in self.unstored or is_in_frontier(self._run, url) or self._run.visit(url)
        return not known and self._parts.access.scope.admits(url)

    def _queue_sources(self, sources: Iterable[Candidate]) -> None:
        for source in sources:
            is_new = source.url not in self.unstored and source.url not in self._listings
            admitted = self._parts.access.scope.admits(
                source.url, any_path=source.source is Source.SITEMAP
            )
            if is_new and admitted and self._sources_left and self._budget:
                self._sources_left -= 1
                if source.source is not Source.SITEMAP:
                    self._listings.add(source.url)
                self._queue([source])

    def _queue(self, candidates: list[Candidate]) -> None:
        self._budget -= len(candidates)
        self.unstored.update(c.url for c in candidates if self._run.resolve(c.url) != c.url)
        self._parts.frontier.add(candidates)

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self._run.page_urls())

    @cached_property
    def _steering(self) -> Steering:
        """The crawl's own link policy, with what it had learnt."""
        spec, scope, depth = self._run.spec, self._parts.access.scope, self._parts.bounds.max_depth
        assert spec is not None
        scorer = build_scorer(spec)
        policy = build_policy(default_policy(spec), spec, scorer)
        steering = Steering(self._pending, scorer, policy, scope=scope, max_depth=depth)
        steering.restore(self._run.get("steering", {}))
        return steering


def _feed(url: str, found_on: str | None) -> Candidate:
    return sitemaps.candidates([url], url)[0]._replace(found_on=found_on)


def _next_page(page: Page) -> str | None:
    def number_and_list(url: str) -> tuple[int, str]:
        found = _PAGE_NUMBER.search(url)
        return int(found[1]) if found else 1, _PAGE_NUMBER.sub("", url).rstrip("/?&")

    number, listing = number_and_list(page.url)
    following = (link for link in page.links if number_and_list(link.url) == (number + 1, listing))
    return next((link.url for link in following), None)
