"""Setting up a replay from what a run remembers: its seeds, scope, searches and settings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from genrecrawl.errors import UserError
from genrecrawl.lab.replay import Arrival, Searches, replay
from genrecrawl.limits import Unreadable
from genrecrawl.methods import (
    build_policy,
    build_scorer,
    build_search_plan,
    default_policy,
    steering_class,
)
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Outcome, Source
from genrecrawl.steering.bounds import Bounds
from genrecrawl.steering.policy import usable_hits
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.site.steering import SiteSteering
from genrecrawl.steering.steering import Steering
from genrecrawl.store.listings import Listings
from genrecrawl.store.run import Run
from genrecrawl.store.searches import SearchCache
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.spec import Spec

STAND_IN_SEEDS = 10


def replay_run(run: Run, spec: Spec, policy: str, seeds: Sequence[str] | None) -> Iterator[Arrival]:
    """With no seeds given, start as the run did."""
    stored = run.get("arguments", {})
    bounds = Bounds(Arguments(stored, stored))
    scope = bounds.scope(spec.topic, run.get("named_hosts", ()))
    scorer = build_scorer(spec)
    frontier = SqliteFrontier.in_memory()
    finder = bounds.sitemap_finder(frontier, spec.topic, policy, SiteFiles(run).get)
    links = build_policy(policy, spec, scorer)
    steering = steering_class(links)(
        *(frontier, scorer, links),
        scope=scope,
        max_depth=bounds.max_depth,
        routes=bounds.render != "never",
        sitemaps=finder if stored else None,  # no crawl made an archive
    )
    if isinstance(steering, SiteSteering):
        steering.named_by = bounds.site_listings(SiteFiles(run).get)
    searches = read = None
    if seeds is None:
        seeds = run.urls(source=Source.SEED)
        if _is_own_crawl(run, spec, policy):
            searches = _cached_searches(run, spec, steering, scope)
            read = partial(_as_it_arrived, run)
    if not (seeds or searches):
        seeds = run.urls(outcome=Outcome.PAGE, source=Source.SEARCH)[:STAND_IN_SEEDS]
        if not seeds:
            raise UserError(f"The run in {run.path} has no seeds. Give some with --seeds.")
    steering.seed(seeds)
    return replay(run, steering, searches, Listings(run).get, read)


def _as_it_arrived(run: Run, url: str) -> Page | None:
    """A glance scores otherwise than a full reading, and is stored without its links."""
    page = run.page(url, full=False)
    if page and page.glanced and (visit := run.visit(url)):
        with suppress(Unreadable):
            document = run.document(visit)
            return page.replace(links=document.links, routes=document.routes)
    return page


def _is_own_crawl(run: Run, spec: Spec, policy: str) -> bool:
    """Only the adaptive crawl that made a run asks the queries whose answers it holds."""
    return run.spec == spec and policy == default_policy(spec) == "adaptive"


def _cached_searches(run: Run, spec: Spec, steering: Steering, scope: Scope) -> Searches | None:
    cached = SearchCache(run).answers()
    answers = {query: usable_hits(hits or (), scope) for query, hits in cached.items()}
    plan = build_search_plan(spec, steering.policy, seeded=True)
    if not (answers and plan):
        return None
    return Searches(plan, lambda query: answers.get(query, []), len(answers))
