"""A crawl's frontier: its own, or with the `cluster` settings the one that workers share."""

from genrecrawl.crawl.loop.setup import CrawlSettings
from genrecrawl.errors import UserError
from genrecrawl.steering.frontier import Frontier
from genrecrawl.store.run import Run
from genrecrawl.store.shared_state import SharedCrawlState
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.spec import Spec


def open_frontier(
    run: Run, spec: Spec | None, arguments: Arguments, settings: CrawlSettings, budget: int
) -> tuple[Frontier, SharedCrawlState]:
    """`spec` is None if it must first be learnt from pages."""
    url, was_worker = settings.redis_url, bool(run.get("worker"))
    if not url:
        if was_worker or "crawl" in arguments:
            raise UserError(
                "A worker of a shared crawl needs the cluster settings: "
                "set SCRAPY_PROJECT=cluster, or -s GENRECRAWL_REDIS_URL=redis://HOST:PORT"
            )
        return SqliteFrontier.of(run, budget), SharedCrawlState(run)
    if run.spec and not was_worker:
        raise UserError(f"{run.path} was crawled alone. Resume it without the cluster settings.")
    if spec is None:
        raise UserError(
            "Workers must agree on a topic before they start. Run this once without the cluster "
            "settings, and give them the topic.toml that it writes."
        )
    from genrecrawl.store.redis.connection import Connection
    from genrecrawl.store.redis.shared_state import RedisCrawlState

    topic = spec.topic
    gates = [topic.kind, topic.result_languages] if topic.kind or topic.result_languages else []
    purpose = [topic.genre, topic.content, topic.language, topic.analysis, spec.method]
    shared = RedisCrawlState(
        run,
        Connection(url, arguments.values.setdefault("crawl", topic.name)),
        [*purpose, spec.threshold, *gates],
        budget=budget,
        budget_given="max_pages" in arguments.given,
        lease_seconds=settings.lease_seconds,
    )
    return shared.frontier, shared
