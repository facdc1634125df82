"""From arguments and settings to a run's `Spec`, and whether a resumed run may take them."""

from dataclasses import replace

from genrecrawl.crawl.loop.setup import CrawlSettings
from genrecrawl.errors import UserError
from genrecrawl.methods import POLICIES
from genrecrawl.published.genre.heuristics import seed_queries
from genrecrawl.published.thresholds import parse_threshold
from genrecrawl.store.run import Run
from genrecrawl.terminal import program
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.kind_terms import with_genre_terms
from genrecrawl.want.request import overruled
from genrecrawl.want.spec import METHODS, Spec
from genrecrawl.want.topic import Topic


def chosen_spec(topic: Topic, arguments: Arguments, settings: CrawlSettings) -> Spec:
    options = replace(
        settings.options, policy=_policy(arguments), heuristic=arguments.text("heuristic") or None
    )
    if options.heuristic:
        seed_queries(with_genre_terms(topic), options.heuristic)  # refuses an unknown one
    method = arguments.choice("method", METHODS, "adaptive")
    return Spec(topic, method, _threshold(arguments), options)


def resumed_spec(run: Run, spec: Spec, arguments: Arguments) -> Spec:
    """The run's own method, with a new threshold if one is given."""
    if "method" in arguments and arguments.choice("method", METHODS, "") != spec.method:
        raise mismatch(run, f"method={spec.method}")
    if policy := _policy(arguments):
        spec = replace(spec, options=replace(spec.options, policy=policy))
    return replace(spec, threshold=_threshold(arguments)) if "threshold" in arguments else spec


def with_request(topic: Topic, arguments: Arguments) -> Topic:
    return overruled(topic, *map(arguments.text, ("exclude", "where", "columns")))


def mismatch(run: Run, what: str) -> UserError:
    return UserError(
        f"{run.path} was crawled with {what}, and cannot be resumed with another. Name a new "
        f'-a run=, or give it another topic: {program()} topic set {run.path} --want "..."'
    )


def _policy(arguments: Arguments) -> str | None:
    return arguments.choice("policy", POLICIES, "") if "policy" in arguments else None


def _threshold(arguments: Arguments) -> float | str | None:
    return parse_threshold(arguments.text("threshold")) if "threshold" in arguments else None
