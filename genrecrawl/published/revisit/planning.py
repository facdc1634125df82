"""Which pages one call of the monitor visits. Times are days since the epoch."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from genrecrawl.published.revisit.adaptive import PRIOR_RATE, AdaptiveRevisits
from genrecrawl.published.revisit.changelog import (
    ChangeLog,
    Flags,
    Floats,
    Ints,
    Observations,
    number_servers,
)
from genrecrawl.published.revisit.policies import ALLOCATIONS, FixedRates
from genrecrawl.published.revisit.rates import MIN_VISITS, planning_rates

DUE_CHANCE = 0.02
LONGEST_WAIT = 30
SAMPLE_A_SERVER = 100
IRRELEVANT_IMPORTANCE = 0.1


class Watched(NamedTuple):
    """The pages that may be revisited, as columns."""

    urls: Sequence[str]
    first_seen: Floats
    last_seen: Floats
    last_tried: Floats  # NaN for a page that was never revisited
    failures: Ints  # tries in a row that gave no page


def fitted_policy(
    watched: Watched, rounds: Iterable[Observations], importance: Floats
) -> AdaptiveRevisits:
    """The simulator's default policy, after it has seen what the earlier calls saw."""
    policy = AdaptiveRevisits(number_servers(watched.urls), watched.first_seen, importance)
    for seen in rounds:
        policy.observe(seen.page, seen.at, seen.changed)
    return policy


def fixed_policy(
    name: str, watched: Watched, log: ChangeLog, importance: Floats, budget: int, now: float
) -> FixedRates:
    """A published policy for one call a day. A page's credit is what it earned since last seen."""
    rates = np.full(len(watched.urls), PRIOR_RATE)
    if (log.visits >= MIN_VISITS).any():
        rates = planning_rates(log, np.random.default_rng(0))
    visit_rates = ALLOCATIONS[name](rates, min(budget, len(rates)), importance)
    return FixedRates(visit_rates, now, visit_rates * (now - watched.last_seen))


def due_pages(watched: Watched, chance: Floats, now: float, least_chance: float) -> Flags:
    """Pages that may well have changed, or were never revisited, or not for long.

    One that keeps failing waits twice as long each time, or it would always come first.
    """
    if least_chance == 0:
        return np.ones(len(watched.urls), bool)
    waited = now - watched.last_tried
    pause = np.minimum(2.0 ** (np.minimum(watched.failures, 10) - 2) - 0.5, LONGEST_WAIT)
    wanted = (chance >= least_chance) | (waited >= LONGEST_WAIT) | (watched.failures > 0)
    # A visit in the future means that the clock was set back.
    due: Flags = np.isnan(waited) | (waited < 0) | (wanted & (waited >= pause))
    return due


def published_sample(watched: Watched, now: float) -> Flags:
    """The study's choice: the same random pages of each server, once a day."""
    servers = number_servers(watched.urls)
    draws = [hashlib.sha256(url.encode()).hexdigest()[:16] for url in watched.urls]
    order = np.lexsort((np.array(draws), servers))
    sampled = np.zeros(len(order), bool)
    ranks = np.arange(len(order)) - np.searchsorted(servers[order], servers[order])
    sampled[order[ranks < SAMPLE_A_SERVER]] = True
    not_today: Flags = np.floor(watched.last_tried) != np.floor(now)
    return sampled & not_today


def in_order(watched: Watched, due: Flags, priorities: Floats) -> list[str]:
    pages = np.flatnonzero(due)
    return [watched.urls[page] for page in pages[np.argsort(-priorities[pages], kind="stable")]]
