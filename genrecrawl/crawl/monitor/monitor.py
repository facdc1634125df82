"""The crawl that keeps a run fresh: it looks for new pages, revisits those due, and ends."""

import shlex
import time
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from genrecrawl.crawl.loop import run_folder
from genrecrawl.crawl.loop.items import entry_items
from genrecrawl.crawl.loop.job import Job, Parts
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.loop.summary import untrusted
from genrecrawl.crawl.monitor.discovery import Discovery
from genrecrawl.crawl.monitor.lastmod import Lastmods
from genrecrawl.crawl.monitor.plan import MonitorOptions, due_urls
from genrecrawl.crawl.monitor.recorder import Recorder
from genrecrawl.errors import UserError
from genrecrawl.limits import MAX_REDIRECTS
from genrecrawl.page.record import Page
from genrecrawl.page.robots import Robots
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.published.revisit.comparison import COMPARISONS
from genrecrawl.results.collection import Collection
from genrecrawl.steering.bounds import Bounds
from genrecrawl.steering.fetch import FetchResult
from genrecrawl.steering.frontier import REDIRECT_PRIORITY, Candidate, Hop
from genrecrawl.store.history import Event, History
from genrecrawl.store.run import Run
from genrecrawl.store.shared_state import SharedCrawlState
from genrecrawl.store.sqlite_frontier import MonitorFrontier
from genrecrawl.terminal import counted, program
from genrecrawl.text.urls import host_of
from genrecrawl.want.lists import read_seeds

CONFIRM_AFTER_SECONDS = 2.0


ARGUMENT_NAMES = (
    *("run", "max_pages", "mode", "policy", "compare", "due", "pages", "now"),
    *("discover", "sitemaps", "allow", "deny", "render", "seeds"),
)


class MonitorCrawl(Job):
    def __init__(self, setup: Setup) -> None:
        self._chains: dict[str, list[Visit]] = {}  # the redirects that led to each queued hop
        self._hop_numbers = count()
        self._events: dict[str, Event] = {}
        self._causes: Counter[str] = Counter()
        self._statuses: Counter[int] = Counter()
        self._new_pages = self._new_results = self._spared = 0
        arguments = setup.arguments
        self._options = MonitorOptions.read(arguments)
        folder = run_folder.named_folder(arguments, setup.settings)
        if folder is None:
            raise UserError("Name the run to keep fresh, as in -a run=runs/courses")
        run = self._run = setup.cleanup.enter_context(Run.lock(folder))
        arguments.values = run.get("arguments", {}) | arguments.values
        self._frontier = MonitorFrontier(run, self._options.budget)
        seeds = read_seeds(arguments.text("seeds")) if "seeds" in arguments else ()  # for secrets
        self.parts = Parts.around(
            *(setup, Bounds(arguments), run, self._frontier, SharedCrawlState(run)),
            *(run.topic, seeds),
        )
        self._access = self.parts.access

        self._started = self._now()
        due = due_urls(run, self._options, self._started)
        self._backlog = deque(filter(self._access.scope.admits, due))
        self._access.require_secrets(lambda: self._backlog)
        self._due = len(self._backlog)
        self._history = History(run)
        self._recorder = Recorder(run, COMPARISONS[self._options.compare])
        self._lastmods = Lastmods(run)
        self._discovery = Discovery(self.parts, int(self._options.discovery * self._options.budget))
        if not self._discovery.start():
            self._queue_more()

    def on_robots(self, origin: str, robots: Robots) -> None:
        self._discovery.on_robots(origin, robots)

    def headers(self, lease: Candidate) -> dict[str, str | bytes]:
        headers = super().headers(lease)
        # The validators of a page that scripts fill say nothing of its text.
        if lease.hop is None and self._access.render == "never":
            names = "If-None-Match", "If-Modified-Since"
            for name, value in zip(names, self._history.validators(lease.url), strict=True):
                if value and value.isprintable():
                    headers[name] = value.encode("latin-1", "replace")
        return headers

    def store(self, result: FetchResult) -> None:
        fetch, lease, visit = result.fetch, result.fetch.lease, result.visit
        visit.fetched_at = self._now()
        if visit.status:
            self._statuses[visit.status] += 1
        if lease.failures:  # a second retry would eat the budget
            fetch.retry_at = None
        if fetch.retry_at is not None:
            self._frontier.release(lease, sent=fetch.sent, retry_at=fetch.retry_at)
        elif visit.outcome is Outcome.REDIRECT and self._follow(result):
            self._frontier.settle(lease)
        elif self._first_url(lease) in self._discovery.unstored:
            self._store_new(result)
            self._frontier.settle(lease, sent=fetch.sent)
        elif self._record(lease, visit, result.page) is Event.MISSING and self._doubtful(lease):
            fetch.retry_at = time.time() + CONFIRM_AFTER_SECONDS
            self._frontier.release(lease, sent=True, retry_at=fetch.retry_at)
        else:
            self._frontier.settle(lease, sent=fetch.sent)

    def store_lost(self, visit: Visit) -> None:
        visit.fetched_at = self._now()
        if self._first_url(lease := Candidate(visit.url, 0)) not in self._discovery.unstored:
            self._record(lease, visit, None)

    def _store_new(self, result: FetchResult) -> None:
        lease, visit = result.fetch.lease, result.visit
        self._lastmods.note(result.listed_pages)
        self._discovery.on_answer(self._first_url(lease), result)
        hops = self._chains.get(lease.url, [])
        self._new_pages += bool(result.page) and not self._run.resolve(visit.url)
        self._new_results += self._recorder.record_new(hops, visit, result.page)

    def on_idle(self) -> None:
        """Requests that were refused, or whose hosts must wait, go to the next pages in line."""
        if (self._backlog or self._discovery.has_more()) and self._frontier.remaining():
            self.parts.supervisor.spawn(self._refill())

    def items(self) -> Iterator[dict[str, Any]]:
        """The results that are new, or have a new version."""
        settings, stored = self.parts.setup.settings, self._recorder.stored
        if stored and self._run.spec and settings.full_items:
            entries = [entry for entry in Collection(self._run).results if entry.url in stored]
            yield from entry_items(self._run, entries, settings)

    def progress(self) -> str:
        spent = self._frontier.spent()
        changed = sum(event is Event.CHANGED for event in self._events.values())
        return (
            f"{spent:,}/{self._options.budget:,} requests, "
            f"{len(self._events):,} of {self._due:,} due pages, {changed:,} changed"
        )

    def conclude(self, reason: str) -> str:
        with self.parts.supervisor.transaction():
            self._discovery.save()
            self._lastmods.save()
        causes = [f"{cause} ({pages:,})" for cause, pages in self._causes.most_common(5)]
        for host in self._frontier.waiting_hosts(time.time())[:3]:
            causes.append(f"{host} must wait ({self.parts.pacer.causes.get(host, 'as it asked')})")
        trust = untrusted(self.parts)
        if reason == "finished" and self._due and not self._statuses:
            private = "private address" in self._causes
            cure = "Name it in -s GENRECRAWL_PRIVATE_HOSTS=." if private else "Try again later."
            raise UserError(f"No page could be fetched: {', '.join(causes)}.\n{trust or cure}")
        if not (self._due or self._events or self._new_pages):
            return "No page is due. To revisit regardless, give -a due=0."
        events = Counter(self._events.values())
        found = ", ".join(f"{events[event]:,} {event}" for event in Event if events[event])
        since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._started))
        due = max(self._due, len(self._events))
        lines = [
            f"Revisited {len(self._events):,} of {due:,} due pages with "
            f"{self._frontier.spent():,} requests ({self._statuses[304]:,} answered 304): "
            f"{found or 'none answered'}."
        ]
        if self._new_pages:
            pages, results = counted(self._new_pages, "new page"), self._new_results
            lines.append(f"Found {pages}, with {counted(results, 'result')}.")
        if self._spared:
            lines.append(f"Sitemaps with true dates spared {counted(self._spared, 'revisit')}.")
        if causes:
            lines.append(f"Not observed: {', '.join(causes)}.")
        if trust:
            lines.append(f"Trust: {trust}")
        if self._new_pages or events.keys() - {Event.UNCHANGED, Event.ERROR, Event.MISSING}:
            lines.append(
                f"Next: {program()} diff {shlex.quote(str(self._run.path))} --since {since} -p"
            )
        return "\n".join(lines)

    def _now(self) -> float:
        return time.time() if self._options.now is None else self._options.now

    async def _refill(self) -> None:
        if not self._discovery.queue_more():
            self._queue_more()

    def _queue_more(self) -> None:
        """No more than the budget, or lesser pages on idle hosts would use it up."""
        waiting = set(self._frontier.waiting_hosts(time.time()))
        room = self._frontier.remaining()
        self._backlog.extendleft(filter(self._access.scope.admits, self._lastmods.take_changed()))
        while room and self._backlog:
            url = self._backlog.popleft()
            if self._lastmods.spares(url):
                self._spared += 1
            elif host_of(url) not in waiting and self._frontier.unvisited([url]):
                self._frontier.add([Candidate(url, 1 - 1 / (len(self._backlog) + 1))])
                room -= 1

    def _follow(self, result: FetchResult) -> bool:
        """Queue a redirect's next hop, unless it goes on for ever."""
        lease, visit = result.fetch.lease, result.visit
        hops = [*self._chains.get(lease.url, ()), visit]
        # Once back at a URL may be for a cookie's sake.
        if len(hops) > MAX_REDIRECTS or sum(hop.url == visit.location for hop in hops) > 1:
            visit.detail = "redirect loop"
            return False
        # A fragment keeps this hop apart from any other request for its URL in this call.
        key = f"{visit.location}#{next(self._hop_numbers)}"
        self._chains[key] = hops
        hop = Hop(len(hops), result.target or str(visit.location))
        self._frontier.add(
            [lease._replace(url=key, priority=REDIRECT_PRIORITY, hop=hop, failures=0)]
        )
        return True

    def _record(self, lease: Candidate, visit: Visit, page: Page | None) -> Event:
        hops = self._chains.get(lease.url, [])
        url = self._first_url(lease)
        if page:
            self._discovery.on_revisit(url, page)
        if (
            page
            and page.needs_scripts
            and self._access.render != "never"
            and self._was_rendered(url)
        ):
            visit, page = replace(visit, detail="could not be rendered"), None
        event = self._events[url] = self._recorder.record(url, hops, visit, page)
        if event in (Event.CHANGED, Event.UNCHANGED):
            self._lastmods.check(url, changed=event is Event.CHANGED)
        if event is Event.ERROR:
            self._causes[visit.detail] += 1
        return event

    def _first_url(self, lease: Candidate) -> str:
        """The URL whose redirects led here."""
        return hops[0].url if (hops := self._chains.get(lease.url)) else lease.url

    def _was_rendered(self, url: str) -> bool:
        stored = self._run.page(url)
        return stored is not None and not stored.needs_scripts

    def _doubtful(self, lease: Candidate) -> bool:
        """Whether a second request should confirm that a stored page is gone."""
        url = self._first_url(lease)
        return not lease.failures and self._run.resolve(url) == url
