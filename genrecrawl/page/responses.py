"""What an HTTP response amounts to: a document, or a cause for which it is none."""

from genrecrawl.limits import MAX_BODY_BYTES, Unreadable
from genrecrawl.page.directives import refresh_target
from genrecrawl.page.document import Document
from genrecrawl.page.parsing import parse_page
from genrecrawl.page.soft404 import is_soft_404
from genrecrawl.page.visit import Drop, Outcome, Response, Visit
from genrecrawl.page.walls import wall_in_headers, wall_in_page
from genrecrawl.text.urls import normalise, resolve, with_route

_REDIRECTS = frozenset({300, 301, 302, 303, 307, 308})


def parse_response(response: Response, *, skim: bool = False) -> Document:
    """Whatever its status. Raises `Unreadable`. To `skim` pays if it may need no parse."""
    url, _, headers, body, _, address, is_cut = response
    if len(body) > MAX_BODY_BYTES:
        raise Unreadable("body too large")
    document = parse_page(url, body, headers, address=address)
    document.truncated |= is_cut
    document.is_skimmed = skim
    return document


def parse_visit(visit: Visit) -> Document:
    """A page that was read before. It may be `Unreadable` now, if it was near a time limit."""
    return parse_page(visit.url, visit.body, visit.headers)


def open_response(
    response: Response, document: Document | None = None, *, skim: bool = False
) -> Document | Drop:
    """Its `document` may be given, if that is at hand."""
    url, status, headers, body, _, address, _ = response
    if wall := wall_in_headers(headers):
        return Drop(Outcome.HTTP_ERROR, wall)
    if status in _REDIRECTS and "location" in headers:
        return _redirect(response, _from_header(headers["location"]))
    unreadable = ""
    if document is None and status not in (404, 410):
        try:
            document = parse_response(response, skim=skim)
        except Unreadable as cause:
            unreadable = str(cause)
    # Before any refresh, since following one is how some bot checks are passed.
    if document and (wall := wall_in_page(document, body, status)):
        return Drop(Outcome.HTTP_ERROR, wall)
    if not 200 <= status < 300:
        return Drop(Outcome.HTTP_ERROR, f"HTTP {status}")
    if target := refresh_target(_from_header(headers.get("refresh", "")), address or url):
        return _redirect(response, target)
    if document is None:
        return Drop(Outcome.UNREADABLE, unreadable)
    if document.refresh is not None:
        return _redirect(response, document.refresh)
    return Drop(Outcome.HTTP_ERROR, "soft 404") if is_soft_404(document) else document


def _redirect(response: Response, target: str) -> Drop:
    base = response.address or response.url
    # A browser carries the route over.
    if location := with_route(normalise(target, base), response.url):
        return Drop(Outcome.REDIRECT, "", location, resolve(target, base))
    return Drop(Outcome.HTTP_ERROR, "redirect to no web address")


def _from_header(value: str) -> str:
    """Headers are read as Latin-1, but a browser sends a target's bytes back as they came."""
    try:
        return value.encode("latin-1").decode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return value
