"""From a spider's arguments to an open run, new or resumed. Mistakes are told before it is made."""

import time

from genrecrawl.crawl.loop import run_folder
from genrecrawl.crawl.loop.job import Parts
from genrecrawl.crawl.loop.scout import Goal
from genrecrawl.crawl.loop.search_driver import SearchDriver
from genrecrawl.crawl.loop.setup import Setup
from genrecrawl.crawl.loop.spec import resumed_spec, with_request
from genrecrawl.crawl.loop.stop_rules import StopRules
from genrecrawl.crawl.loop.workers import open_frontier
from genrecrawl.steering.bounds import Bounds
from genrecrawl.steering.search.services.registry import open_service
from genrecrawl.store.run import Run
from genrecrawl.text.urls import from_user
from genrecrawl.want.lists import read_seeds

ARGUMENT_NAMES = (
    *("run", "seeds", "search", "allow", "deny", "render", "sitemaps", "crawl", "workers"),
    *("method", "threshold", "policy", "exclude", "where", "columns", "llm"),
    *("max_pages", "max_searches", "max_relevant", "max_depth", "max_time", "dry_after"),
)


def open_crawl(
    setup: Setup, goal_class: type[Goal]
) -> tuple[Goal, Parts, SearchDriver | None, StopRules]:
    arguments, settings = setup.arguments, setup.settings
    folder, resumed = run_folder.named_folder(arguments, settings), None
    if folder and Run.exists(folder):
        resumed = setup.cleanup.enter_context(Run.lock(folder))
        run_folder.recall_arguments(resumed, arguments, setup.spider)
    goal = goal_class(setup, resumed)
    if resumed and resumed.spec:
        goal.spec = resumed_spec(resumed, goal.spec or resumed.spec, arguments)
    topic = with_request(goal.topic, arguments)
    bounds, rules = Bounds(arguments, settings.depth_limit), StopRules(arguments, settings)
    seeds = read_seeds(arguments.text("seeds")) if "seeds" in arguments else list(topic.seeds)
    if resumed and not resumed.spec:  # it was stopped before it had queued its seeds
        seeds += resumed.get("pending_seeds", [])
    choice = arguments.values.setdefault("search", "none" if seeds else "ddgs")
    service = open_service(choice, language=topic.language, user_agent=settings.user_agent)
    if not (seeds or (resumed and resumed.page_count())):  # a topic's hosts are a place to start
        seeds = list(filter(None, map(from_user, topic.allowed_hosts)))

    opened: list[Parts] = []
    run = resumed or _new_run(setup, topic.name, opened)
    with run.transaction():
        frontier, shared = open_frontier(run, goal.spec, arguments, settings, bounds.max_pages)
        opened.append(parts := Parts.around(setup, bounds, run, frontier, shared, topic, seeds))
        parts.access.admit(goal.urls)
        if not run.spec:
            run.put("pending_seeds", parts.access.seeds)
        if frontier.remaining():
            parts.access.require_secrets(lambda: (c.url for c in frontier.best(frontier.queued())))
        run_folder.remember_arguments(run, arguments, setup.spider)
        return goal, parts, SearchDriver(parts, service) if service else None, rules


def _new_run(setup: Setup, name: str, opened: list[Parts]) -> Run:
    """If it fails without a page it is removed, lest it stand in the next try's way."""

    def close(error_type: type[BaseException] | None, *_: object) -> None:
        failed = error_type or any(parts.supervisor.failure for parts in opened)
        # A run that holds a host's Retry-After must stay, or the next try would not wait.
        waits = any(parts.pacer.was_asked_to_wait(time.time()) for parts in opened)
        unused = failed and not waits and not run.page_count()
        run.close()
        if unused:
            run_folder.discard(run.path)

    folder = run_folder.named_folder(setup.arguments, setup.settings)
    run = Run.create(folder or run_folder.new_folder(name, setup.settings), None)
    setup.cleanup.push(close)
    return run
