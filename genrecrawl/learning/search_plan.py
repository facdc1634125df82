"""Search throughout the crawl."""

from collections.abc import Mapping, Sequence
from typing import Any

from genrecrawl.core.frontier import Candidate, Frontier
from genrecrawl.core.policy import Hit, Query
from genrecrawl.core.topic import Topic
from genrecrawl.core.visit import Source
from genrecrawl.learning.links import Clues, Origin
from genrecrawl.learning.policy import AdaptivePolicy


class AdaptiveSearchPlan:
    def __init__(self, topic: Topic, policy: AdaptivePolicy) -> None:
        self._policy = policy
        terms, others = (topic.content, topic.genre) if topic.content else (topic.genre, ())
        texts = [" ".join([term, *others[:n]]) for n in (3, 1) for term in terms]
        self._queries = [Query(text, page) for page in range(1, 9) for text in dict.fromkeys(texts)]
        self._asked = 0

    def next_query(self, frontier: Frontier, calls_left: int) -> Query | None:
        if not calls_left or self._asked >= len(self._queries):
            return None
        if frontier.spent() < 5 * self._asked and (frontier.queued() or frontier.leased()):
            return None
        self._asked += 1
        return self._queries[self._asked - 1]

    def take(self, query: Query, hits: Sequence[Hit], frontier: Frontier) -> None:
        origin = Origin(query.text, Clues(hit=1, hit_standing=1 / query.page))
        hints = [self._policy.reader.hint(hit.url, hit.title, origin) for hit in hits]
        frontier.add(
            Candidate(hit.url, priority, Source.SEARCH, query.text, hint=hint)
            for hit, hint, priority in zip(hits, hints, self._policy.priorities(hints), strict=True)
        )

    def finish(self, frontier: Frontier) -> None:
        """No hit is ever held back."""

    def state(self) -> dict[str, Any]:
        return {"asked": self._asked}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._asked = state.get("asked", 0)
