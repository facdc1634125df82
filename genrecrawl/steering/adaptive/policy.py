"""The link policy that learns, while it crawls, which links to fetch first."""

import math
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Link, Page
from genrecrawl.page.visit import Source
from genrecrawl.steering.adaptive.constants import Parameters, parameters_for
from genrecrawl.steering.adaptive.features import LinkReader
from genrecrawl.steering.adaptive.hints import COLUMNS, Origin, Rows, is_hint, unpack
from genrecrawl.steering.adaptive.liveness import Liveness
from genrecrawl.steering.adaptive.model import LinkModel
from genrecrawl.steering.adaptive.rescoring import Rescoring
from genrecrawl.steering.adaptive.shapes import link_direction
from genrecrawl.steering.adaptive.skipping import LinkFilter
from genrecrawl.steering.frontier import Candidate, Frontier
from genrecrawl.steering.policy import Policy, Step
from genrecrawl.steering.scope import Scope
from genrecrawl.want.topic import Topic

_HIT = COLUMNS.index("hit")
_MAX_LINKS_REMEMBERED = 100_000
_MAX_PARENTS = 10_000
_MAX_TITLES = 40
_FULL_HUB = 4.0  # anchors that match the topic fully
_SATURATION = 0.7  # a genre or content score that leaves no doubt
_BETTER_PARENT = 0.1  # the gain in reward for which a link that was offered is looked at again
_NEVER_AGAIN = math.inf


@dataclass(slots=True)
class _Parent:
    """A fetched page, kept so that it can be credited with what its links earn."""

    hint: bytes
    found_on: str | None
    genre: float
    reward: float


class AdaptivePolicy(Policy):
    """A link's priority is the reward expected of its page, times a factor for being alive."""

    min_priority_ratio = 0.5

    def __init__(self, topic: Topic, params: Parameters | None = None) -> None:
        self.params = params = params or parameters_for(topic)
        self._topic = topic
        self.reader = LinkReader(topic, params.listing_share)
        self.best_titles: list[tuple[float, str]] = []  # with their scores, for making queries
        self._reward = LinkModel(params.prior_means(), params.prior_variances())
        self._liveness = Liveness(params)
        self._rescoring = Rescoring(self.priorities)
        self._best_parent: dict[int, float] = {}  # a link's hash: the reward of its best parent
        # A page that names a link's subject earns its credit, though a sitemap listed it first.
        self._named_by: dict[str, str] = {}
        self._parents: OrderedDict[str, _Parent] = OrderedDict()
        self.attach(None, lambda cause, count: None)

    def attach(self, scope: Scope | None, on_dropped_links: Callable[[str, int], None]) -> None:
        self._is_confined = scope is not None and scope.has_allow_list
        self._on_dropped_links = on_dropped_links

    def priorities(self, hints: Sequence[bytes]) -> list[float]:
        rows = unpack(hints)
        weight = np.where(rows.values[:, _HIT] > 0, 1.0, self.params.link_weight)
        return list((self._reward.predict(rows) * self._liveness.factors(rows) * weight).tolist())

    def follow(self, step: Step, frontier: Frontier) -> None:
        hint = step.lease.hint if is_hint(step.lease.hint) else b""  # a seed has none
        row = unpack([hint] if hint else self.reader.hints([Link(step.lease.url)], Origin("")))
        self._liveness.learn(row, alive=step.page is not None)
        if step.page and step.score:
            reward = self._learn(step.lease, step.page.url, row if hint else None, step.score)
            self._arrive(step, step.page, step.score, reward, frontier)
        self._rescoring.step(frontier, dead_end=step.page is None)

    def _arrive(
        self, step: Step, page: Page, score: Score, reward: float, frontier: Frontier
    ) -> None:
        if step.relevant and page.title:
            titles = {*self.best_titles, (score.total, page.title[:200])}
            self.best_titles = sorted(titles, reverse=True)[:_MAX_TITLES]

        # Most links on a page are menu items, which were queued from as good a page before.
        seen = self._best_parent
        if len(seen) > _MAX_LINKS_REMEMBERED:
            seen.clear()
            self._named_by.clear()
        quality = max(reward, self.params.subject_parent * score.content)
        least = quality - _BETTER_PARENT
        links = [link for link in step.links if seen.get(hash(link), -1.0) < least]
        if not (links := self._without_skipped(links, page)):
            return
        anchors = self.reader.read_anchors(links)
        named = 0.0
        for link, text in zip(links, anchors, strict=True):
            if (key := hash(link)) not in seen:
                named += text.genre + text.content
            seen[key] = _NEVER_AGAIN if link.in_frame else quality
            if self.params.subject_parent and text.content and not link.in_frame:
                self._named_by[link.url] = page.url
        depth, hub = step.lease.depth, 1 - math.exp(-named / _FULL_HUB)
        scores = _saturate(score.genre), _saturate(score.content)
        origin = Origin(page.url, *scores, _backed_score(score), hub, depth / (depth + 4))
        hints = self.reader.hints(links, origin, anchors)
        frontier.add(
            Candidate(link.url, priority, Source.LINK, page.url, depth + 1, hint)
            for link, hint, priority in zip(links, hints, self.priorities(hints), strict=True)
        )

    def _without_skipped(self, links: list[Link], page: Page) -> list[Link]:
        cause_of = LinkFilter(page, self._topic, keep_platforms=self._is_confined).cause
        kept, causes = [], []
        for link in links:
            if cause := cause_of(link):
                self._best_parent[hash(link)] = _NEVER_AGAIN
                causes.append(cause)
            else:
                kept.append(link)
        for cause in dict.fromkeys(causes):
            self._on_dropped_links(cause, causes.count(cause))
        return kept

    def _learn(self, lease: Candidate, url: str, row: Rows | None, score: Score) -> float:
        """Teach the model a page's reward, and share it with the pages that led there."""
        params = self.params
        genre, content = _saturate(score.genre), _saturate(score.content)
        found_on = self._named_by.pop(lease.url, lease.found_on)
        parent = self._parents.get(found_on or "")
        inherited = 0.0  # a sub-page repeats its parent's words, and is seldom a result itself
        if parent and link_direction(found_on or "", url) in ("beside", "down"):
            inherited = params.sub_page_discount * parent.genre
        # Relevant pages may be too rare to learn from, so being half right earns something too.
        partial = params.genre_reward * genre**1.5 + params.content_reward * content**1.5
        reward = gain = max(_backed_score(score) * (1 - inherited / 2), partial * (1 - inherited))
        if row:
            self._reward.learn(row, reward, params.visit_weight)
        for _ in range(params.credit_hops):
            if parent is None:
                break
            gain *= params.credit
            if parent.hint and gain > 1.2 * parent.reward:
                parent.reward = gain
                self._reward.learn(unpack([parent.hint]), gain, params.visit_weight)
            parent = self._parents.get(parent.found_on or "")
        self._parents[url] = _Parent(lease.hint if row else b"", found_on, genre, reward)
        if len(self._parents) > _MAX_PARENTS:
            self._parents.popitem(last=False)
        return reward

    def state(self) -> dict[str, Any]:
        return {
            "worth": self._reward.state(),
            "places": self._liveness.state(),
            "titles": self.best_titles,
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        if "places" not in state:  # the run began under another policy
            return
        self._reward.restore(state["worth"])
        self._liveness.restore(state["places"])
        self.best_titles = [(score, title) for score, title in state["titles"]]


def _saturate(score: float) -> float:
    return min(1.0, score / _SATURATION)


def _backed_score(score: Score) -> float:
    """The page's score, less where few terms back it."""
    return score.total * _saturate(max(score.genre, score.content))
