"""What an HTTP response amounts to: the one reading that crawl, ingest and monitor share."""

from collections.abc import Mapping

from genrecrawl.limits import MAX_BODY_BYTES, Unreadable
from genrecrawl.page.directives import refresh_target
from genrecrawl.page.parsing import parse_page
from genrecrawl.page.record import Page
from genrecrawl.page.soft404 import is_soft_404
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.page.walls import wall_in_headers, wall_in_page
from genrecrawl.text.urls import normalise, resolve, with_route

_REDIRECTS = frozenset({300, 301, 302, 303, 307, 308})


def read_response(
    url: str,
    status: int,
    headers: Mapping[str, str],
    body: bytes,
    fetched_at: float,
    *,
    address: str | None = None,
) -> tuple[Visit, Page | None]:
    """Classify a response to the normalised `url`, which was requested as `address`.

    A page comes back for `Outcome.PAGE`, and for a redirect by meta refresh.
    """
    headers = {name.lower(): value for name, value in headers.items()}
    visit = Visit(url, Outcome.PAGE, fetched_at, status, headers)
    base = address or url
    if wall := wall_in_headers(headers):
        return _no_page(visit, Outcome.HTTP_ERROR, wall)
    if status in _REDIRECTS and "location" in headers:
        return _redirect(visit, _from_header(headers["location"]), base), None
    page, unreadable = None, "body too large"
    if len(body) <= MAX_BODY_BYTES and status not in (404, 410):
        try:
            page = parse_page(url, body, headers, address=address)
        except Unreadable as cause:
            unreadable = str(cause)
    # Before any refresh, since following one is how some bot checks are passed.
    if page is not None and (wall := wall_in_page(page, body, status)):
        return _no_page(visit, Outcome.HTTP_ERROR, wall)
    if not 200 <= status < 300:
        return _no_page(visit, Outcome.HTTP_ERROR, f"HTTP {status}")
    if target := refresh_target(_from_header(headers.get("refresh", "")), base):
        return _redirect(visit, target, base), None
    if page is None:
        return _no_page(visit, Outcome.UNREADABLE, unreadable)
    if page.refresh is not None:
        return _redirect(visit, page.refresh, base), page
    if is_soft_404(page):
        return _no_page(visit, Outcome.HTTP_ERROR, "soft 404")
    visit.body, visit.charset = body, page.charset
    return visit, page


def redirect_address(visit: Visit, page: Page | None, address: str | None = None) -> str | None:
    """A redirect's target as the site spelt it, session id and all."""
    if visit.outcome is not Outcome.REDIRECT:
        return None
    if page is not None:
        return page.refresh
    base = address or visit.url
    if visit.status in _REDIRECTS:
        return resolve(_from_header(visit.headers.get("location", "")), base)
    return refresh_target(_from_header(visit.headers.get("refresh", "")), base)


def _redirect(visit: Visit, target: str, base: str) -> Visit:
    # A browser carries the route over.
    visit.location = with_route(normalise(target, base), visit.url)
    if visit.location is None:
        visit.outcome, visit.detail = Outcome.HTTP_ERROR, "redirect to no web address"
    else:
        visit.outcome = Outcome.REDIRECT
    return visit


def _no_page(visit: Visit, outcome: Outcome, detail: str) -> tuple[Visit, None]:
    visit.outcome, visit.detail = outcome, detail
    return visit, None


def _from_header(value: str) -> str:
    """Headers are read as Latin-1, but a browser sends a target's bytes back as they came."""
    try:
        return value.encode("latin-1").decode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return value
