"""Refusals, retries and redirects. All go through the frontier, so each is checked and counted."""

from genrecrawl.limits import MAX_REDIRECTS
from genrecrawl.page.visit import Source
from genrecrawl.steering.fetch import FetchResult
from genrecrawl.steering.frontier import REDIRECT_PRIORITY, Candidate, Frontier, Hop
from genrecrawl.steering.scope import Scope


def scope_refusal(scope: Scope, lease: Candidate) -> str | None:
    admitted = scope.admits(lease.url, any_path=lease.source is Source.SITEMAP)
    return None if admitted else "out of scope"


def end_if_unanswered(frontier: Frontier, result: FetchResult) -> bool:
    """End the lease of a retry, a redirect or a refusal, from which nothing can be learnt."""
    fetch, lease, url = result.fetch, result.fetch.lease, result.visit.location
    earlier = lease.hop or Hop(0, lease.url)
    if fetch.retry_at is not None:
        frontier.release(lease, sent=fetch.sent, retry_at=fetch.retry_at)
    elif url and earlier.number < MAX_REDIRECTS:
        hop = Hop(earlier.number + 1, result.target or url, fetch.cookie_set or earlier.cookie_set)
        target = lease._replace(url=url, priority=REDIRECT_PRIORITY, hop=hop, failures=0)
        # Coming back to a URL is no loop if a cookie, or its spelling, may change the answer.
        respelt = hop.address != earlier.address and (url == lease.url or hop.address != url)
        frontier.redirect(lease, target, again=hop.cookie_set or respelt)
    elif not fetch.sent:
        frontier.settle(lease, sent=False)
    else:
        return False
    return True
