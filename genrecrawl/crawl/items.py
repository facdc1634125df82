"""How a request carries its `Fetch`, how a middleware stops one, and headers as text."""

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers

from genrecrawl.steering.fetch import Fetch

FETCH = "genrecrawl_fetch"
CUT = "cut"  # a response's flag: its packed body ended early


def fetch_of(request: Request) -> Fetch | None:
    """None for a request that is not for a page, such as robots.txt."""
    return request.meta.get(FETCH)


def as_text(headers: Headers) -> dict[str, str]:
    """Names in lower case, a repeated header's values on lines of their own, and no cookies."""
    return {
        name.decode("latin-1").lower(): b"\n".join(dict.fromkeys(values)).decode("latin-1")
        for name, values in headers.items()
        if name != b"Set-Cookie"
    }


def header(headers: Headers, name: str) -> str:
    return (headers.get(name) or b"").decode("latin-1")


class Refused(IgnoreRequest):
    """This URL will never be requested. The message is a short cause."""


class Postponed(IgnoreRequest):
    """Nothing was sent; the URL goes back to the queue."""
