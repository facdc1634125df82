"""The link policy that learns, while it crawls, which links are alive and worth a request."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from genrecrawl.core.frontier import Candidate, Frontier
from genrecrawl.core.policy import Policy, Step
from genrecrawl.core.topic import Topic
from genrecrawl.learning.links import SLOTS, LinkReader, unpack


class AdaptivePolicy(Policy):
    patience = 0.5

    def __init__(self, topic: Topic) -> None:
        self.reader = LinkReader(topic)
        self._weights = np.zeros(SLOTS)
        self._steps = 0

    def priorities(self, hints: Sequence[bytes]) -> list[float]:
        prior, slots = unpack(hints)
        odds = np.clip(prior - 3 + self._weights[slots].sum(axis=1), -20, 20)
        return list((1 / (1 + np.exp(-odds))).tolist())

    def follow(self, step: Step, frontier: Frontier) -> None:
        worth = step.score.total if step.score else 0.0
        if step.lease.hint:
            error = worth - self.priorities([step.lease.hint])[0]
            self._weights[unpack([step.lease.hint])[1]] += 0.3 * error
            self._weights[0] = 0
        if step.page:
            hints = [self.reader.hint(link.url, link.anchor, worth) for link in step.links]
            frontier.add(
                Candidate(
                    link.url,
                    priority,
                    found_on=step.page.url,
                    depth=step.lease.depth + 1,
                    hint=hint,
                )
                for link, hint, priority in zip(
                    step.links, hints, self.priorities(hints), strict=True
                )
            )
        self._steps += 1
        if self._steps % 32 == 0:
            queued = [c for c in frontier.best(100) + frontier.sweep(200) if c.hint]
            priorities = self.priorities([c.hint for c in queued])
            frontier.reprioritise({c.url: p for c, p in zip(queued, priorities, strict=True)})

    def state(self) -> dict[str, Any]:
        known = np.flatnonzero(self._weights)
        return {"slots": known.tolist(), "weights": self._weights[known].tolist()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._weights[state.get("slots", [])] = state.get("weights", [])
