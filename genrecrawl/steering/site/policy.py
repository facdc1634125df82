"""The order in which a whole site is fetched: breadth-first, with likely copies last."""

import math
import re
from collections import defaultdict
from collections.abc import Callable

from genrecrawl.judge.whole_site import download_extension
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Source
from genrecrawl.steering.adaptive.skipping import LinkFilter
from genrecrawl.steering.frontier import Candidate, Frontier
from genrecrawl.steering.policy import Policy, Step
from genrecrawl.steering.site.documents import Documents
from genrecrawl.steering.site.spellings import Spellings, is_markdown
from genrecrawl.want.topic import Topic

PLAIN, WITH_QUERY, PROBABLE_COPY = 0.5, 0.4, 0.1

_DOWNLOADS_TRIED = 2
_LOG_OUT = re.compile(r"(?i)/(?:log|sign)[-_]?o(?:ut|ff)(?:\.php|\.aspx?)?/?(?:\?|$)")
_ALL_IN_ONE = re.compile(r"/llms-(?:full|small|ctx)[\w-]*\.txt$")


class SitePolicy(Policy):
    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._guessed_from: dict[str, str] = {}
        self._downloads: defaultdict[str, float] = defaultdict(float)  # by extension
        self.spellings, self.documents = Spellings(), Documents()
        self.on_skipped: Callable[[Candidate, str], None] = lambda link, cause: None

    def follow(self, step: Step, frontier: Frontier) -> None:
        lease, page = step.lease, step.page
        original = self._guessed_from.pop(lease.url, None)
        if extension := download_extension(lease.url):
            is_content = step.score is not None and step.score.total > 0
            self._downloads[extension] += -math.inf if is_content else 1
        if page is None:
            if original:
                self.spellings.doubt(original)
            return
        links, link_filter = [], LinkFilter(page, self._topic)
        for url, *_ in step.links:
            link = Candidate(url, PLAIN, Source.LINK, page.url, lease.depth + 1)
            if cause := _skip_cause(url, page, link_filter):
                self.on_skipped(link, cause)
            else:
                links.append(link)
        self.queue(links, frontier)

    def is_download(self, url: str) -> bool:
        """Whether files with its extension, such as `.csv`, have proved to be no pages here."""
        return self._downloads.get(download_extension(url), 0) >= _DOWNLOADS_TRIED

    def queue(self, links: list[Candidate], frontier: Frontier) -> list[Candidate]:
        """A link that the site would redirect is tried at once in its usual spelling."""
        ranked = []
        for link in links:
            if (usual := self.spellings.usual(link.url)) != link.url:
                self._guessed_from[usual] = link.url
                ranked.append(link._replace(priority=PROBABLE_COPY))
            goes_last = is_markdown(usual) or self.documents.can_wait(usual)
            priority = PROBABLE_COPY if goes_last else WITH_QUERY if "?" in usual else PLAIN
            ranked.append(link._replace(url=usual, priority=priority))
        frontier.add(ranked)
        return ranked

    def redirected(self, url: str, target: str, frontier: Frontier) -> None:
        if self.spellings.add_redirect(url, target):
            waiting = [link for link in frontier.best(frontier.queued()) if not link.hop]
            ranked = self.queue([link for link in waiting if link.source is Source.LINK], frontier)
            frontier.reprioritise({link.url: link.priority for link in ranked})


def _skip_cause(url: str, page: Page, link_filter: LinkFilter) -> str | None:
    if _ALL_IN_ONE.search(url):
        return "the whole site in one file"
    # Only a menu's, as a manual may have a page on logging out. It would end the user's session.
    if _LOG_OUT.search(url) and any(link.in_frame for link in page.links if link.url == url):
        return "button"
    return link_filter.query_cause(url) if "?" in url else None
