"""The link policy that learns, while it crawls, which links to fetch first."""

import math
from collections import Counter, OrderedDict
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Link, Page
from genrecrawl.page.visit import Source
from genrecrawl.steering.adaptive.experience import Experience
from genrecrawl.steering.adaptive.features import LinkReader
from genrecrawl.steering.adaptive.hints import MEASURES, Hints, Origin, is_hint, pack, unpack
from genrecrawl.steering.adaptive.network import Network, shipped
from genrecrawl.steering.adaptive.rescoring import Rescoring
from genrecrawl.steering.adaptive.skipping import LinkFilter
from genrecrawl.steering.adaptive.trust import Trust
from genrecrawl.steering.frontier import Candidate, Frontier, Waiting
from genrecrawl.steering.policy import Policy, Step
from genrecrawl.steering.scope import Scope
from genrecrawl.text.vectors import Vectors
from genrecrawl.want.topic import Topic

_MAX_LINKS_REMEMBERED = 100_000
_MAX_PARENTS = 10_000
_MAX_TITLES = 40
_FULL_BATCH = 64  # links
_BETTER_PARENT = 0.2  # the gain in score for which a link that was offered is looked at again
_NEVER_AGAIN = math.inf
_CREDITS = (0.5, 0.25)  # the shares of a page's score for the one that led to it, and so on
_SURPRISE = 0.3  # by which a page's score must beat its priority to bring on a rescoring
_HIT = MEASURES.index("hit")


class _Arrival(NamedTuple):
    """A page that the policy has yet to learn from."""

    lease: Candidate
    score: Score | None  # a sitemap or a feed has none
    origin: Origin
    links: list[Link]  # those that are worth a look
    is_new: list[bool]  # whether their URLs are


class AdaptivePolicy(Policy):
    """A link's priority is its worth, by a shipped network, times its chance of being alive.

    It works in batches, which grow with the crawl. Until then, a new link waits with priority 0.
    """

    min_priority_ratio = 0.5

    def __init__(self, topic: Topic, network: Network | None = None) -> None:
        self._topic, self._network = topic, network or shipped()
        self._has_subject = bool(topic.subject or topic.content)
        self._is_by_terms = bool(topic.genre) and not topic.kind
        self.reader, self.experience = LinkReader(topic), Experience()
        self.best_titles: list[tuple[float, str]] = []  # with their scores, for making queries
        self._rescoring = Rescoring(lambda links: self.priorities(self.hints_of(links)))
        self._offered: dict[int, float] = {}  # by a link's or URL's hash: its best parent's score
        self._parents: OrderedDict[str, tuple[bytes, str | None]] = OrderedDict()
        self._arrivals: list[_Arrival] = []
        self._dead: list[Candidate] = []
        self._is_surprised = False
        self._trust = Trust()
        self.attach(None, lambda cause, count: None)

    def attach(self, scope: Scope | None, on_dropped_links: Callable[[str, int], None]) -> None:
        self._is_confined = scope is not None and scope.has_allow_list
        self.of_run = np.array([not self._is_by_terms, self._has_subject, self._is_confined], "f4")
        self._on_dropped_links = on_dropped_links

    def priorities(self, hints: Hints) -> Vectors:
        return self.predict(hints)[0]  # type: ignore[no-any-return]

    def predict(self, hints: Hints) -> Vectors:
        """Two rows: the links' priorities, and their chances of giving a wanted page."""
        inputs, is_alive = self.experience.inputs(hints)
        trust = np.where(hints["measures"][:, _HIT], *self._trust.factors())
        predicted = self._network.predict(inputs, self.of_run) * is_alive * trust
        if self._is_confined:  # each of the user's sites gets its turn
            predicted[0] *= self.experience.crowding(hints)
        return np.asarray(predicted)

    def hints_of(self, links: Sequence[Waiting]) -> Hints:
        """A link that was queued without one is known by its URL alone."""
        if not (bare := [Link(url) for url, _, hint in links if not is_hint(hint)]):
            return unpack([link[2] for link in links])
        made = iter(pack(self.reader.hints([(Origin(""), bare)])))
        return unpack([hint if is_hint(hint) else next(made) for _, _, hint in links])

    def follow(self, step: Step, frontier: Frontier) -> None:
        arrival = None
        if step.page is None or step.score is None:
            self._dead.append(step.lease)
        else:
            self._arrivals.append(arrival := self._arrive(step, step.page, step.score))
        self._trust.learn(step.lease, arrival and arrival.origin.parent_score)
        is_due = self._rescoring.is_due(frontier)
        if is_due or (arrival and len(arrival.links) >= _FULL_BATCH):
            self._catch_up(frontier)
        elif arrival and any(arrival.is_new):
            new = compress(arrival.links, arrival.is_new)
            frontier.add(_candidate(link, arrival, 0.0, b"") for link in new)
        if is_due:
            self._rescoring.look(frontier, is_surprised=self._is_surprised)
            self._is_surprised = False

    def _arrive(self, step: Step, page: Page, score: Score) -> _Arrival:
        lease, offered = step.lease, self._offered
        if step.relevant and page.title:
            titles = {*self.best_titles, (score.total, page.title[:200])}
            self.best_titles = sorted(titles, reverse=True)[:_MAX_TITLES]
        # Its score in whatever language.
        fit = max(score.total, score.genre * (score.content if self._has_subject else 1))
        self._is_surprised |= fit > _SURPRISE + (0 if lease.hop else lease.priority)

        # Most links on a page are menu items, which were queued from as good a page before.
        if len(offered) > _MAX_LINKS_REMEMBERED:
            offered.clear()
        least = fit - _BETTER_PARENT
        links = [link for link in step.links if offered.get(hash(link), -1.0) < least]
        links = links and self._without_skipped(links, page)
        is_new = [hash(link.url) not in offered for link in links]
        for link in links:
            offered[hash(link)] = offered[hash(link.url)] = _NEVER_AGAIN if link.in_frame else fit
        origin = Origin(page.url, fit, *score[1:3], lease.depth / (lease.depth + 4))
        return _Arrival(
            lease, score if page.main_text or page.title else None, origin, links, is_new
        )

    def _without_skipped(self, links: list[Link], page: Page) -> list[Link]:
        cause_of = LinkFilter(page, self._topic, keep_platforms=self._is_confined).cause
        kept, causes = [], Counter[str]()
        for link in links:
            if cause := cause_of(link):
                self._offered[hash(link)] = _NEVER_AGAIN
                causes[cause] += 1
            else:
                kept.append(link)
        for cause, count in causes.items():
            self._on_dropped_links(cause, count)
        return kept

    def _catch_up(self, frontier: Frontier) -> None:
        if self._dead:
            self.experience.count_dead(self._hints_of_leases(self._dead))
        arrivals, self._arrivals, self._dead = self._arrivals, [], []
        promises = self._queue(arrivals, frontier)
        pages, outcomes = [], []
        for arrival, promise in zip(arrivals, promises, strict=True):
            if arrival.score:
                pages.append(arrival)
                novelty = 1 - (1 + sum(arrival.is_new)) ** -0.3
                outcomes.append((*arrival.score[:3], 1 - math.exp(-promise), novelty))
        if pages:
            hints = self._hints_of_leases([page.lease for page in pages])
            self.experience.learn(hints, np.array(outcomes, np.float32))
            fits = [page.origin.parent_score for page in pages]
            self._credit_parents([page.lease for page in pages], pack(hints), fits)

    def _queue(self, arrivals: Sequence[_Arrival], frontier: Frontier) -> list[float]:
        """Gives for each page the number of wanted pages to be expected of its new links."""
        places = [at for at, arrival in enumerate(arrivals) for _ in arrival.links]
        if not places:
            return [0.0] * len(arrivals)
        hints = self.reader.hints([(each.origin, each.links) for each in arrivals if each.links])
        is_new = np.array([new for arrival in arrivals for new in arrival.is_new])
        self.experience.count_links(hints[is_new])
        priorities, chances = self.predict(hints)
        links = ((link, arrival) for arrival in arrivals for link in arrival.links)
        frontier.add(
            _candidate(*found, priority, hint)
            for found, priority, hint in zip(links, priorities.tolist(), pack(hints), strict=True)
        )
        return list(np.bincount(places, chances * is_new, len(arrivals)).tolist())

    def _credit_parents(
        self, leases: Sequence[Candidate], hints: Sequence[bytes], fits: Sequence[float]
    ) -> None:
        credited, gains = [], []
        for lease, hint, fit in zip(leases, hints, fits, strict=True):
            found_on = lease.found_on
            for share in _CREDITS:
                if fit > 0.05 and found_on and found_on in self._parents:
                    parents_hint, found_on = self._parents[found_on]
                    credited.append(parents_hint)
                    gains.append(share * fit)
            self._parents[lease.url] = hint, lease.found_on
            if len(self._parents) > _MAX_PARENTS:
                self._parents.popitem(last=False)
        if credited:
            self.experience.credit(unpack(credited), np.array(gains, np.float32))

    def _hints_of_leases(self, leases: Sequence[Candidate]) -> Hints:
        return self.hints_of([(lease.url, lease.priority, lease.hint) for lease in leases])

    def state(self) -> dict[str, Any]:
        return {"experience": self.experience.state(), "titles": self.best_titles}

    def restore(self, state: Mapping[str, Any]) -> None:
        if "experience" in state:  # or the run began under another policy
            self.experience.restore(state["experience"])
            self.best_titles = [(score, title) for score, title in state["titles"]]


def _candidate(link: Link, arrival: _Arrival, priority: float, hint: bytes) -> Candidate:
    depth = arrival.lease.depth + 1
    return Candidate(link.url, priority, Source.LINK, arrival.origin.name, depth, hint)
