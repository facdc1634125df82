"""The folders that a site's seeds stand for. A root is a URL that ends in a slash."""

import re
from collections.abc import Iterable
from os.path import commonprefix

from genrecrawl.page.record import Page
from genrecrawl.text.urls import host_of, origin_of

_FILE = re.compile(r"//.*/.*\.[A-Za-z]{2,5}$")


def seed_root(url: str) -> str:
    """As far as the URL tells. `/docs` may be a folder or a page, so it gets the narrower root."""
    address = _address(url)
    return _folder(address) if _FILE.search(address) else address.rstrip("/") + "/"


def page_root(page: Page) -> str:
    """A seed's page stands for its own folder if it links to anything below itself."""
    address = _address(page.url)
    is_folder = any(link.url.startswith(f"{address}/") for link in page.links)
    return f"{address}/" if is_folder else _folder(address)


def listing_root(url: str, listed: Iterable[str]) -> str:
    """A sitemap or a feed stands for the folder that holds its pages."""
    origin = origin_of(url)
    paths = [_address(page)[len(origin_of(page)) :] for page in listed if _same_host(page, url)]
    return origin + _folder(commonprefix(paths) or "/")  # noqa: RUF071 (cut at a slash)


def _same_host(one: str, other: str) -> bool:
    return host_of(one).removeprefix("www.") == host_of(other).removeprefix("www.")


def _address(url: str) -> str:
    return re.split("[?#]", url, maxsplit=1)[0]


def _folder(address: str) -> str:
    return address[: address.rfind("/") + 1]
