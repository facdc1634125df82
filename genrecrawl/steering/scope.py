"""The domains and paths to which the user confines a crawl."""

import re
from collections.abc import Iterable
from functools import lru_cache

from genrecrawl.errors import UserError
from genrecrawl.text.urls import host_of, hostname_of, normalise, origin_of

_DEFAULT_PORTS = {"http": "80", "https": "443"}
_RULE = re.compile(r"(?:(?:https?:)?//)?[*.]*([^/?#]*)([^#]*)", re.IGNORECASE)


class Scope:
    """A rule covers a domain and its subdomains, on every port and path unless it names one.

    `deny` wins over `allow`; an empty `allow` allows all.
    """

    def __init__(
        self, allow: Iterable[str] = (), deny: Iterable[str] = (), purged: "Purged | None" = None
    ) -> None:
        self._purged = purged
        self._allow, self._deny = _by_host(allow), _by_host(deny)
        self.dropped_hosts: frozenset[str] = frozenset()  # may change during a crawl
        self._prefixes = lru_cache(maxsize=20_000)(self._find_prefixes)

    @property
    def has_allow_list(self) -> bool:
        return bool(self._allow)

    def admits(self, url: str, *, any_path: bool = False) -> bool:
        """With `any_path`, allowing one folder allows its host's scripts and sitemaps."""
        if self._purged and self._purged.covers(url):
            return False
        if self.dropped_hosts and host_of(url) in self.dropped_hosts:
            return False
        if not (self._allow or self._deny):
            return True
        allowed, denied = self._prefixes(origin := origin_of(url))
        path, _, query = url[len(origin) :].partition("?")
        targets = f"{path}/", f"{path}?{query}"
        if denied and any(target.startswith(denied) for target in targets):
            return False
        if not self._allow or (any_path and allowed):
            return True
        return any(target.startswith(allowed) for target in targets)

    def _find_prefixes(self, origin: str) -> list[tuple[str, ...]]:
        hostname = hostname_of(origin)
        port = host_of(origin)[len(hostname) + 1 :] or _DEFAULT_PORTS.get(origin.partition(":")[0])
        labels = hostname.rstrip(".").split(".")
        domains = [".".join(labels[start:]) for start in range(len(labels) + 1)]
        hosts = domains + [f"{domain}:{port}" for domain in domains]
        return [
            tuple(prefix for host in hosts for prefix in rules.get(host, ()))
            for rules in (self._allow, self._deny)
        ]


class Purged:
    """What was removed from a run for good: rules as in `deny`, and single pages."""

    def __init__(self, sites: Iterable[str] = (), pages: Iterable[str] = ()) -> None:
        self._sites = set(sites)
        self._pages = set(map(_without_scheme, pages))
        self._others = Scope(deny=self._sites)

    def __bool__(self) -> bool:
        return bool(self._sites or self._pages)

    def __or__(self, other: "Purged") -> "Purged":
        return Purged(self._sites | other._sites, self._pages | other._pages)

    def covers(self, url: str) -> bool:
        spellings = _without_scheme(url), _without_scheme(url.partition("#")[0])
        return not self._pages.isdisjoint(spellings) or not self._others.admits(url)

    def to_dict(self) -> dict[str, list[str]]:
        return {"sites": sorted(self._sites), "pages": sorted(self._pages)}


def _without_scheme(url: str) -> str:
    return url.removeprefix("http://").removeprefix("https://")


def _by_host(rules: Iterable[str]) -> dict[str, list[str]]:
    prefixes: dict[str, list[str]] = {}
    for host, prefix in map(_parse, filter(None, map(str.strip, rules))):
        prefixes.setdefault(host, []).append(prefix)
    return prefixes


def _parse(rule: str) -> tuple[str, str]:
    """A host, which is empty for all hosts, and a prefix. `/tag` does not cover `/tagine`."""
    authority, path = _RULE.match(rule).groups()  # type: ignore[union-attr]
    url = normalise(f"http://{authority or 'any'}{path.rstrip('*')}")
    if url is None or re.search(r"[*,]|:$", authority) or "*" in url or not (authority or path):
        raise UserError(
            f"{rule!r} is not a domain or path. "
            "Write it like example.org, example.org:8080 or example.org/recipes/."
        )
    prefix = url[len(origin_of(url)) :]
    if not (path.endswith("*") or "?" in prefix):
        prefix = prefix.rstrip("/") + "/"
    hostname = hostname_of(url).rstrip(".") if authority else ""
    _, colon, port = authority.rpartition(":")
    return f"{hostname}:{int(port)}" if colon and port.isdecimal() else hostname, prefix
