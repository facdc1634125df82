"""The monitor's arguments, and the pages that they make due."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from genrecrawl.errors import UserError
from genrecrawl.published.revisit import planning
from genrecrawl.published.revisit.changelog import DAY, Floats
from genrecrawl.published.revisit.comparison import COMPARISONS
from genrecrawl.published.revisit.policies import POLICIES
from genrecrawl.results.judgement import judgement
from genrecrawl.store.history import History
from genrecrawl.store.run import Run
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.dates import parse_moment
from genrecrawl.want.lists import parse_answer

DEFAULT_BUDGET = 5000
DEFAULT_DISCOVERY = 0.7  # at most; it is spent only while there are new pages


@dataclass(frozen=True)
class MonitorOptions:
    budget: int
    published: bool
    policy: str
    compare: str
    min_chance: float
    only_relevant: bool
    discovery: float  # the share of the budget that may go to new pages
    now: float | None  # an injected clock, which stands still

    @classmethod
    def read(cls, arguments: Arguments) -> Self:
        published = arguments.choice("mode", ("fresh", "published"), "fresh") == "published"
        given = [name for name in ("policy", "due", "discover") if name in arguments]
        if published and given:
            raise UserError(f"mode=published visits its sample daily. Leave out {given[0]}=.")
        return cls(
            arguments.count("max_pages") or DEFAULT_BUDGET,
            published,
            arguments.choice("policy", POLICIES, "default"),
            arguments.choice("compare", COMPARISONS, "bytes" if published else "text"),
            _chance(arguments.text("due", str(planning.DUE_CHANCE))),
            arguments.choice("pages", ("all", "relevant"), "all") == "relevant",
            0.0 if published else _share(arguments.text("discover", str(DEFAULT_DISCOVERY))),
            parse_moment("now", arguments.text("now")).timestamp() if "now" in arguments else None,
        )


def due_urls(run: Run, options: MonitorOptions, at: float) -> list[str]:
    """The pages that are due, the most deserving first."""
    history, now = History(run), at / DAY
    watched = history.watched()
    if not watched.urls:
        raise UserError(f"{run.path} holds no page to monitor. Crawl into it first.")
    if options.published:
        due, priorities = planning.published_sample(watched, now), now - watched.last_seen
        importance = _importance(run, watched) if options.only_relevant else np.ones(len(due))
    else:
        importance = _importance(run, watched)
        policy = planning.fitted_policy(watched, history.rounds(), importance)
        due = planning.due_pages(watched, policy.chance_of_change(now), now, options.min_chance)
        priorities = policy.priorities(now)
        if options.policy != "default":
            priorities = planning.fixed_policy(
                options.policy, watched, history.change_log(), importance, options.budget, now
            ).priorities(now)
    if options.only_relevant:
        due &= (importance == 1) | (watched.failures > 0)  # a page that is gone has no verdict
    return planning.in_order(watched, due, priorities)


def _importance(run: Run, watched: planning.Watched) -> Floats:
    if run.spec is None:
        return np.ones(len(watched.urls))
    results = {page.url for page in judgement(run).verdicts if page.relevant or page.part_of}
    return np.where([url in results for url in watched.urls], 1, planning.IRRELEVANT_IMPORTANCE)


def _chance(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise UserError(
        f"due={text} is not a chance. Give 0 to 1, such as 0.02; 0 makes all pages due."
    )


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (share := float(text.removesuffix("%")) / (100 if "%" in text else 1)) <= 1:
            return share
    if (answer := parse_answer(text)) is not None:
        return DEFAULT_DISCOVERY * answer
    raise UserError(f"discover={text} is not a share of the budget. Give 0 to 1, such as 0.3.")
