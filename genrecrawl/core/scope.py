"""The domains to which the user confines a crawl."""

from collections.abc import Iterable
from functools import lru_cache

from genrecrawl.core.urls import host_of, hostname_of, normalise, origin_of
from genrecrawl.errors import UserError

_DEFAULT_PORTS = {"http": "80", "https": "443"}


class Scope:
    """A rule covers a domain and its subdomains, on every port unless it names one.

    A pasted URL stands for its host. `deny` wins over `allow`; an empty `allow` allows all.
    """

    def __init__(self, allow: Iterable[str] = (), deny: Iterable[str] = ()) -> None:
        self._allow = frozenset(_rule(text) for text in allow if text.strip())
        self._deny = frozenset(_rule(text) for text in deny if text.strip())
        self._admits_origin = lru_cache(maxsize=20_000)(self._judge)

    def admits(self, url: str) -> bool:
        if not (self._allow or self._deny):
            return True
        return self._admits_origin(origin_of(url))

    def _judge(self, url: str) -> bool:
        rules = _rules_that_cover(url)
        if not self._deny.isdisjoint(rules):
            return False
        return not self._allow or not self._allow.isdisjoint(rules)


def _rules_that_cover(url: str) -> list[str]:
    hostname = hostname_of(url)
    port = host_of(url)[len(hostname) + 1 :] or _DEFAULT_PORTS.get(url.partition(":")[0])
    labels = hostname.rstrip(".").split(".")
    domains = [".".join(labels[start:]) for start in range(len(labels))]
    return domains + [f"{domain}:{port}" for domain in domains]


def _rule(text: str) -> str:
    authority = text.strip().split("://", 1)[-1].lstrip("*./").partition("/")[0]
    url = normalise(f"http://{authority}/")
    if url is None or "*" in authority or "," in authority:
        raise UserError(f"{text!r} is not a domain. Write it like example.org or example.org:8080.")
    hostname = hostname_of(url).rstrip(".")
    _, colon, port = authority.rpartition(":")
    return f"{hostname}:{int(port)}" if colon and port.isdecimal() else hostname
