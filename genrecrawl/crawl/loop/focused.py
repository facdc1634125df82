"""The crawl that builds a collection: it scores pages, follows links and searches."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from genrecrawl.crawl.loop import summary
from genrecrawl.crawl.loop.items import result_items
from genrecrawl.crawl.loop.job import Job
from genrecrawl.crawl.loop.model_driver import ModelDriver
from genrecrawl.crawl.loop.opening import open_crawl
from genrecrawl.crawl.loop.scout import Goal, Scout
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.loop.spec import with_request
from genrecrawl.judge.contract import Score
from genrecrawl.memory import forget_words_and_urls
from genrecrawl.methods import (
    build_policy,
    build_scorer,
    build_search_plan,
    default_policy,
    steering_class,
)
from genrecrawl.page.record import Page
from genrecrawl.page.robots import Robots
from genrecrawl.page.visit import Outcome
from genrecrawl.results.collection import Collection
from genrecrawl.results.judgement import teach
from genrecrawl.results.stored_features import note_first_look
from genrecrawl.steering.fetch import FetchResult
from genrecrawl.steering.frontier import SEED_PRIORITY, Candidate
from genrecrawl.steering.leases import end_if_unanswered
from genrecrawl.steering.steering import Steering
from genrecrawl.store.answers import Answers
from genrecrawl.store.listings import Listings
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.text.urls import origin_of
from genrecrawl.want.spec import Spec

CHECKPOINT_EVERY = 500  # visits; a crash loses no page, but what was learnt from this many


class FocusedCrawl(Job):
    def __init__(self, setup: Setup, goal_class: type[Goal]) -> None:
        service = setup.language_model  # a mistake in its address is told before a run is made
        self._goal, self.parts, self._search, self._rules = open_crawl(setup, goal_class)
        self._model = service and ModelDriver(self.parts, service)
        self._scout = Scout(self.parts, self._search)
        self._steering: Steering | None = None  # None while the goal prepares
        self._early_listings: list[FetchResult] = []  # came before the topic
        self._visits = 0
        if self.parts.run.spec and self._goal.spec and not self.parts.run.get("topic_is_new"):
            with self.parts.run.transaction():
                self._resume(self._start_steering(self._goal.spec))

    def start(self) -> None:
        if self._model:  # before the steps that need the final verdicts
            self.parts.supervisor.last_steps.insert(0, self._model.finish)
        if self._steering is None:
            self.parts.supervisor.spawn(self._begin())

    def may_lease(self) -> bool:
        if self._steering is None:
            return self._scout.may_lease()
        self._calibrate(self._steering)
        if self._rules.stop() or (self._model and not self._model.may_lease(self._steering.scorer)):
            return False
        if self._search:
            self._search.step()
        return not (self._search and self._search.is_busy)

    def on_idle(self) -> None:
        self._scout.on_idle()
        if self._steering and not (self._search and self._search.is_busy):
            self._calibrate(self._steering, now=True)

    def refusal(self, lease: Candidate) -> str | None:
        if self._steering:
            return self._steering.refusal(lease)
        return None if self._scout.ignores_scope else super().refusal(lease)

    def on_robots(self, origin: str, robots: Robots) -> None:
        if self._steering and self._steering.sitemaps:
            self._steering.sitemaps.on_site(origin)

    def score(self, result: FetchResult) -> None:
        if self._steering and result.page:
            result.score = self._steering.scorer.score(result.page)

    def store(self, result: FetchResult) -> None:
        parts, steering, lease = self.parts, self._steering, result.fetch.lease
        if steering and result.page and result.score:
            result.relevant = self._is_relevant(steering, result.page, result.score)
        parts.run.add_visit(result.visit, result.page, result.score, result.relevant)
        self._rules.count(requests=result.fetch.sent, relevant=result.relevant)
        if result.visit.outcome is Outcome.SITEMAP:
            Listings(parts.run).put(lease.url, result.listed_pages, result.listed_sitemaps)
        if steering is None:
            if result.visit.outcome is Outcome.SITEMAP:
                self._early_listings.append(result)
            if not end_if_unanswered(parts.frontier, result):
                parts.frontier.settle(lease)
        elif steering.settle(result):
            parts.priority_floor.harvest.add(lease.url, result.relevant)
            self._visits += 1
            if self._visits % CHECKPOINT_EVERY == 0:
                self._checkpoint()

    def result_urls(self) -> list[str]:
        return [entry.url for entry in self._collection.results] if self._steering else []

    def items(self) -> Iterator[dict[str, Any]]:
        if self._steering:
            yield from result_items(self.parts.run, self._collection, self.parts.setup.settings)

    def progress(self) -> str:
        line = summary.progress_line(self.parts, self._rules, self._scout.searcher)
        return f"{line}, {self._model.progress()}" if self._model else line

    def conclude(self, reason: str) -> str:
        with self.parts.supervisor.transaction():
            self._checkpoint()
        # Whoever interrupts does not want to wait for the count.
        found = self._collection if self._steering and reason != "shutdown" else None
        searcher, model = self._scout.searcher, self._model.summary() if self._model else ""
        return summary.conclusion(self.parts, self._rules, searcher, found, reason, model)

    @cached_property
    def _collection(self) -> Collection:
        """The final verdicts. Ask only once no more pages come."""
        with self.parts.supervisor.transaction():
            self._checkpoint()
        forget_words_and_urls()
        return Collection(self.parts.run)

    def _start_steering(self, spec: Spec) -> Steering:
        parts, run = self.parts, self.parts.run
        spec = replace(spec, topic=with_request(spec.topic, parts.setup.arguments))
        run.set_spec(spec)
        scorer, policy_name = build_scorer(spec), default_policy(spec)
        policy, site_file = build_policy(policy_name, spec, scorer), SiteFiles(run).get
        self._steering = steering_class(policy)(
            *(parts.frontier, scorer, policy),
            scope=parts.access.scope,
            max_depth=parts.bounds.max_depth,
            routes=parts.access.render != "never",
            sitemaps=parts.bounds.sitemap_finder(
                parts.frontier, spec.topic, policy_name, site_file
            ),
            pool=parts.shared.seed_scores,
            on_dropped_links=partial(parts.stats.count_drop, "link"),
        )
        if self._search:
            self._search.plan = build_search_plan(spec, policy, seeded=run.get("seeded", False))
        parts.priority_floor.ratio = policy.min_priority_ratio
        parts.reader.needs_reading = scorer.first_look()
        note_first_look(run, parts.reader.needs_reading)
        parts.reader.max_depth = parts.bounds.max_depth
        self._steering.seed(parts.access.seeds)
        return self._steering

    def _resume(self, steering: Steering) -> None:
        run = self.parts.run
        steering.restore(run.get("steering", {}))
        if self._search and self._search.plan:
            self._search.plan.restore(run.get("search_plan", {}))
            self._search.plan.reopen(self._search.searcher.answered())
        steering.labels = run.labels()
        learnt = run.get("steering", {}).get("scorer", {})
        has_answers = steering.labels or Answers(run).questions()
        if has_answers or learnt.get("version") != steering.scorer.state().get("version"):
            teach(run, steering.scorer)  # it also learns again what an earlier version had
        if steering.scorer.threshold is None:
            for page in run.scored_pages():
                steering.await_threshold(page.url, page.score, page.source)
        self._rules.resume(run.relevant_count())

    async def _begin(self) -> None:
        """Settle on a topic, then score and follow the pages that came before it."""
        spec, run = self._goal.spec or await self._goal.prepare(self._scout), self.parts.run
        with self.parts.supervisor.transaction():
            steering = self._start_steering(spec)
            steering.labels = run.labels()
            run.put("pending_seeds", [])
            run.put("topic_is_new", False)
            for url in run.page_urls():
                if (visit := run.visit(url)) and (page := run.page(url)):
                    score = steering.scorer.score(page)
                    relevant = self._is_relevant(steering, page, score)
                    run.add_visit(visit, page, score, relevant)
                    self._rules.count(relevant=relevant)
                    lease = Candidate(url, SEED_PRIORITY, visit.source, visit.found_on, visit.depth)
                    steering.arrive(lease, page, score)
            for listing in self._early_listings:
                steering.settle(listing)
            self._checkpoint()

    def _is_relevant(self, steering: Steering, page: Page, score: Score) -> bool:
        if relevant := steering.is_relevant(page, score):
            self.parts.stats.count("relevant")
            self.parts.access.result_origins.add(origin_of(page.url))
        elif page.noindex or steering.scorer.threshold is not None:
            self.parts.stats.count_drop("page", "noindex" if page.noindex else "not relevant")
        return relevant

    def _calibrate(self, steering: Steering, *, now: bool = False) -> None:
        """Set a threshold that waits for the seeds, if they are in."""
        if steering.scorer.threshold is not None:
            return
        relevant = steering.calibrate(now=now)
        for url in relevant:
            self.parts.run.mark_relevant(url)
        steering.queue_sitemaps_of(relevant, self.parts.run)
        self.parts.stats.count("relevant", len(relevant))
        self._rules.count(relevant=len(relevant))
        if steering.scorer.threshold is not None:
            self._checkpoint()

    def _checkpoint(self) -> None:
        if self._steering:
            self.parts.run.put("steering", self._steering.state())
        if self._search:
            self._search.save()
