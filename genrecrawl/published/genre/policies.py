"""The published ways to order links."""

from collections.abc import Callable

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Link
from genrecrawl.page.visit import Source
from genrecrawl.published.evidence import url_text
from genrecrawl.steering.frontier import Candidate, Frontier
from genrecrawl.steering.policy import Policy, Step

Similarity = Callable[[str], float]


class BreadthFirst(Policy):
    def priority(self, link: Link, step: Step) -> float:
        return 0.0

    def follow(self, step: Step, frontier: Frontier) -> None:
        parent, depth = step.lease.url, step.lease.depth + 1
        frontier.add(
            Candidate(link.url, self.priority(link, step), Source.LINK, parent, depth)
            for link in step.links
        )


class Sibling(BreadthFirst):
    """De Assis et al. 2009: a relevant page's unvisited siblings get its score."""

    def __init__(self, *, replace: bool = False) -> None:
        self._replace = replace

    def follow(self, step: Step, frontier: Frontier) -> None:
        super().follow(step, frontier)
        frontier.add_family(step.lease.url, [link.url for link in step.links])

    def reward(self, url: str, score: Score, frontier: Frontier) -> None:
        frontier.boost_siblings(url, score.total, replace=self._replace)


class LinkContext(Sibling):
    """Mangaravite 2012: links also enter at the similarity of their anchor, title and URL."""

    def __init__(self, similarity: Similarity, *, replace: bool = False) -> None:
        super().__init__(replace=replace)
        self._similarity = similarity

    def priority(self, link: Link, step: Step) -> float:
        return self._similarity(_context(link))


class ParentLink(BreadthFirst):
    """The crawl from examples: the mean of the linking page's score and the link's own."""

    def __init__(self, similarity: Similarity) -> None:
        self._similarity = similarity

    def priority(self, link: Link, step: Step) -> float:
        parent = step.score.total if step.score else 0.0
        return (parent + self._similarity(_context(link))) / 2


def _context(link: Link) -> str:
    return f"{link.anchor}\n{link.title}\n{url_text(link.url)}"
