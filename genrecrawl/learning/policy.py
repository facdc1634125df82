"""The link policy that learns, while it crawls, which links are alive and worth a request."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from genrecrawl.core.frontier import Candidate, Frontier
from genrecrawl.core.policy import Policy, Step
from genrecrawl.core.topic import Topic
from genrecrawl.learning.links import HINT_BYTES, TRAITS, Clues, LinkReader, Origin, unpack
from genrecrawl.learning.links_model import LinkModel

K = dict(genre=0.3, content=0.1, hub=0.3, credit=0.5, trait=0.3, word=0.5, clue=1.0, gp=2, b0=-3.0,
         term=2.0, parent=0.5, dist=-1.0, alive=1.0, place=1.0, rel=0.5, hit=0.5, stand=2.0, explore=0.0, hubn=4, weight=1.0, every=25, hops=2)


class AdaptivePolicy(Policy):
    patience = 0.5

    def __init__(self, topic: Topic) -> None:
        self.reader = LinkReader(topic)
        self._topic = topic
        k = K
        self._worth = LinkModel(
            dict(always=k["b0"], anchor_genre=k["term"], anchor_content=k["term"], url_genre=k["term"] / 2,
                 url_content=k["term"] / 2, parent_genre=k["parent"], parent_content=k["parent"],
                 parent_worth=k["parent"], parent_hub=k["parent"], distance=k["dist"], hit=k["hit"], hit_standing=k["stand"]),
            dict.fromkeys(Clues._fields, k["clue"]) | dict.fromkeys(TRAITS, k["trait"])
            | dict(anchor_word=k["word"], url_word=k["word"]) | {n[2:]: v for n, v in k.items() if n.startswith("d_")},
        )
        self._alive = LinkModel(
            dict(always=1.5, hit=2.0),
            dict(always=0.3, hit=1.0, host=2.0, top_folder=0.5, second_folder=0.5, third_folder=0.5, folder=1.0, origin_way=0.5, ending=1.0, way=0.5, name_shape=0.2),
        )
        self._steps = 0
        self._due = 1
        self._offered: dict[int, float] = {}
        self._trail: dict[str, list[Any]] = {}

    def priorities(self, hints: Sequence[bytes]) -> list[float]:
        rows = unpack(hints)
        return list((self._worth.predict(*rows) * self._alive.predict(*rows) ** K["alive"]).tolist())

    def follow(self, step: Step, frontier: Frontier) -> None:
        lease, page, score = step.lease, step.page, step.score
        row = [part[0] for part in unpack([lease.hint])] if len(lease.hint) == HINT_BYTES else None
        if row:
            self._alive.learn(*row, page is not None)
        if page and score:
            own = K["rel"] * step.relevant + (1 - K["rel"]) * score.total
            worth = max(own, K["genre"] * score.genre ** K["gp"] + K["content"] * score.content ** K["gp"])
            fresh = [link for link in step.links if hash((link.url, link.anchor)) not in self._offered]
            said = [self.reader.wording(link.anchor[:300]) for link in fresh]
            hub = 1 - math.exp(-sum(w.genre + w.content for w in said) / K["hubn"])
            value = max(worth, K["hub"] * hub)
            if row:
                self._worth.learn(*row, value, K["weight"])
            self._trail[page.url] = [row, lease.found_on, value]
            up, credit = lease.found_on, worth
            for _ in range(int(K["hops"])):
                credit *= K["credit"]
                entry = self._trail.get(up or "")
                if not entry:
                    break
                if entry[0] and credit > entry[2] * 1.2:
                    entry[2] = credit
                    self._worth.learn(*entry[0], credit, K["weight"])
                up = entry[1]
            origin = Origin(page.url, Clues(parent_genre=score.genre, parent_content=score.content, parent_worth=own, parent_hub=hub, distance=lease.depth / (lease.depth + 4)))
            links = [link for link in step.links if self._offered.get(hash((link.url, link.anchor)), -1) < value - 0.1]
            self._offered.update((hash((link.url, link.anchor)), value) for link in links)
            hints = [self.reader.hint(link.url, link.anchor, origin) for link in links]
            frontier.add(
                Candidate(link.url, priority, found_on=page.url, depth=lease.depth + 1, hint=hint)
                for link, hint, priority in zip(links, hints, self.priorities(hints), strict=True)
            )
        self._steps += 1
        if self._steps >= self._due:
            self._due = self._steps + min(128, max(4, self._steps // K["every"]))
            queued = [c for c in frontier.best(200) + frontier.sweep(400) if c.hint]
            priorities = self.priorities([c.hint for c in queued])
            frontier.reprioritise({c.url: p for c, p in zip(queued, priorities, strict=True) if abs(p - c.priority) > 0.1 * p})

    def state(self) -> dict[str, Any]:
        return {"worth": self._worth.state(), "alive": self._alive.state(), "steps": self._steps}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._worth.restore(state["worth"])
        self._alive.restore(state["alive"])
        self._steps = state["steps"]
