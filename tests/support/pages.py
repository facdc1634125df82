"""Pages from markup, read as the product reads them."""

import time

from genrecrawl.page.parsing import parse_page
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Response, Visit
from genrecrawl.reading import read, read_document


def read_page(url, body, headers=()):
    return read_document(parse_page(url, body, dict(headers)))


def read_visit(url, status, headers, body, fetched_at=None):
    """The visit, and its page or None."""
    headers = {name.lower(): value for name, value in headers.items()}
    response = Response(
        url, status, headers, body, time.time() if fetched_at is None else fetched_at
    )
    found = read(response)
    return Visit.of(response, found), found if isinstance(found, Page) else None
