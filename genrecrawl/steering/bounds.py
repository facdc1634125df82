"""Where a crawl may go, and how far: read alike by a crawl, its monitor and its replay."""

from collections.abc import Callable, Iterable
from functools import partial

from genrecrawl.page.robots import Robots
from genrecrawl.page.site_rights import ROBOTS_PATH
from genrecrawl.steering.frontier import Frontier
from genrecrawl.steering.scope import Purged, Scope
from genrecrawl.steering.sitemaps import SitemapFinder
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.spec import WHOLE_SITE
from genrecrawl.want.topic import Topic

DEFAULT_MAX_PAGES = 5000


class Bounds:
    def __init__(self, arguments: Arguments, depth_limit: int = 0) -> None:
        self.allow, self.deny = arguments.words("allow"), arguments.words("deny")
        self.max_pages = arguments.count("max_pages") or DEFAULT_MAX_PAGES
        depth = arguments.count("max_depth", 0)
        self.max_depth = (depth_limit or None) if depth is None else depth
        self.render = arguments.choice("render", ("never", "auto", "always"), "never")
        self.sitemaps = "auto"
        if arguments.text("sitemaps", "auto").lower() != "auto":
            self.sitemaps = "yes" if arguments.switch("sitemaps") else "no"
        Scope(self.allow, self.deny)  # refuses a bad rule

    def scope(
        self,
        topic: Topic | None,
        named_hosts: Iterable[str],
        purged: Purged | None = None,
        roots: Iterable[str] = (),
    ) -> Scope:
        """Without `allow`, a topic's hosts confine the crawl. A seed elsewhere may lead to them."""
        allow, deny = self.allow, [*self.deny, *(topic.denied_hosts if topic else ())]
        if topic and topic.allowed_hosts and not allow:
            allow = [*topic.allowed_hosts, *(host.removesuffix(":*") for host in named_hosts)]
        scope = Scope(allow, deny, purged)
        scope.add_roots(() if allow else roots)
        return scope

    def sitemap_finder(
        self,
        frontier: Frontier,
        topic: Topic,
        policy: str,
        site_file: Callable[[str], bytes | None],
    ) -> SitemapFinder:
        # The published policies follow links alone, and a whole site's crawl finds its own.
        mode = "no" if self.sitemaps == "auto" and policy != "adaptive" else self.sitemaps
        mode = "no" if policy == WHOLE_SITE else mode
        return SitemapFinder(frontier, topic, mode, partial(_named_by, site_file), self.max_pages)

    def site_listings(
        self, site_file: Callable[[str], bytes | None]
    ) -> Callable[[str], list[str]] | None:
        """For `SiteSteering`. A sitemap would put every page within any `max_depth`."""
        mode = "no" if self.sitemaps == "auto" and self.max_depth is not None else self.sitemaps
        return None if mode == "no" else partial(_named_by, site_file)


def _named_by(site_file: Callable[[str], bytes | None], origin: str) -> list[str]:
    return Robots(site_file(origin + ROBOTS_PATH) or b"", "").sitemaps
