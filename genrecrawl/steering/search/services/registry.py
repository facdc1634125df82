"""From the `search=` argument to a service."""

from collections.abc import Callable

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.steering.search.services.base import SearchService
from genrecrawl.steering.search.services.brave import Brave
from genrecrawl.steering.search.services.metasearch import Ddgs
from genrecrawl.steering.search.services.searxng import Searxng
from genrecrawl.terminal import warn
from genrecrawl.text.urls import without_secrets

SERVICES: dict[str, Callable[..., SearchService]] = {
    "searxng": Searxng,
    "brave": Brave,
    "ddgs": Ddgs,
}


def open_service(
    argument: str, *, language: str, user_agent: str, notify: Callable[[str], None] = warn
) -> SearchService | None:
    """The service named as NAME or NAME:DETAIL, or None for "none". Nothing is sent yet.

    `notify` hears, once each, of empty and of repeated results, on the thread that searches.
    """
    name, _, detail = argument.partition(":")
    name = name.strip().lower()
    if name == "none":
        return None
    if name in ("http", "https"):
        raise UserError("Put the service's name before its address: -a search=searxng:URL")
    if name not in SERVICES:
        raise unknown_name("search service", name, [*SERVICES, "none"])
    return SERVICES[name](detail.strip(), language=language, user_agent=user_agent, notify=notify)


def public_choice(argument: str) -> str:
    """The same without its password or key, even if the address was given without `http://`."""
    name, _, detail = argument.partition(":")
    address = detail.strip() if "://" in detail else f"http://{detail.strip()}"
    public = without_secrets(address)
    return argument if public == address else f"{name}:{public}"
