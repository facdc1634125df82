"""The domains and paths to which the user confines a crawl."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.text.urls import host_of, hostname_of, normalise, origin_of

PURGED_URL = "http://purged.invalid/"  # stands where a purged URL stood, and is never fetched

_DEFAULT_PORTS = {"http": "80", "https": "443"}
_RULE = re.compile(r"(?:(?:https?:)?//)?[*.]*([^/?#]*)([^#]*)", re.IGNORECASE)


class Scope:
    """A rule covers a domain and its subdomains, on every port and path unless it names one.

    `deny` wins over `allow`; an empty `allow` allows all. Roots confine the crawl of a whole
    site further: each is a folder on just one host, with or without `www.`.
    """

    def __init__(
        self, allow: Iterable[str] = (), deny: Iterable[str] = (), purged: "Purged | None" = None
    ) -> None:
        self._purged = purged
        self._allow, self._deny = _by_host(allow), _by_host(deny)
        self.dropped_hosts: frozenset[str] = frozenset()  # may change during a crawl
        self.roots: list[str] = []
        self._folders: dict[str, tuple[str, ...]] = {}  # of the roots, by host
        self._prefixes = lru_cache(maxsize=20_000)(self._find_prefixes)

    @property
    def has_allow_list(self) -> bool:
        return bool(self._allow)

    def add_roots(self, roots: Iterable[str]) -> None:
        for root in roots:
            if not self.folders_over(root):
                self.roots.append(root)
                host = _bare_host(root)
                self._folders[host] = (*self._folders.get(host, ()), root[len(origin_of(root)) :])

    def folders_over(self, url: str) -> list[str]:
        """The paths of the roots that hold this URL."""
        path = url[len(origin_of(url)) :].partition("?")[0] + "/"
        return list(filter(path.startswith, self._folders.get(_bare_host(url), ())))

    def is_on_roots_hosts(self, url: str) -> bool:
        return _bare_host(url) in self._folders

    def admits(self, url: str, *, any_path: bool = False) -> bool:
        """With `any_path`, allowing one folder allows its host's scripts and sitemaps."""
        if self.roots and not (self.is_on_roots_hosts if any_path else self.folders_over)(url):
            return False
        return self.allows(url, any_path=any_path)

    def allows(self, url: str, *, any_path: bool = False) -> bool:
        """By the user's rules alone, whatever the roots."""
        if self._purged and self._purged.covers(url):
            return False
        if self.dropped_hosts and host_of(url) in self.dropped_hosts:
            return False
        if not (self._allow or self._deny):
            return True
        allowed, denied = self._prefixes(origin := origin_of(url))
        if not denied and ("/" in allowed or not allowed):  # whole hosts, as most rules name
            return bool(allowed) or not self._allow
        targets = _targets(url, origin)
        if denied and any(target.startswith(denied) for target in targets):
            return False
        if not self._allow or (any_path and allowed):
            return True
        return any(target.startswith(allowed) for target in targets)

    def _find_prefixes(self, origin: str) -> list[tuple[str, ...]]:
        hosts = _hosts_above(origin)
        return [
            tuple(prefix for host in hosts for prefix in rules.get(host, ()))
            for rules in (self._allow, self._deny)
        ]


@dataclass(frozen=True)
class Purged:
    """What was removed from a run for good. As digests, so that the list itself names nothing."""

    rules: frozenset[tuple[str, int, str]] = frozenset()  # a host, a prefix's length, and both
    pages: frozenset[str] = frozenset()

    @classmethod
    def of(cls, sites: Iterable[str] = (), pages: Iterable[str] = ()) -> "Purged":
        """`sites` are rules as in `deny`."""
        rules = (
            (_digest(host), len(prefix), _digest(host + prefix))
            for host, prefix in map(_parse, sites)
        )
        return cls(frozenset(rules), frozenset(map(_page_digest, pages)))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Purged":
        rules = map(tuple, stored.get("rules", ()))
        return cls(frozenset(rules), frozenset(stored.get("pages", ())))

    def to_dict(self) -> dict[str, Any]:
        return {"rules": sorted(self.rules), "pages": sorted(self.pages)}

    def __bool__(self) -> bool:
        return bool(self.rules or self.pages)

    def __or__(self, other: "Purged") -> "Purged":
        return Purged(self.rules | other.rules, self.pages | other.pages)

    def covers(self, url: str) -> bool:
        if not self:
            return False
        if not self.pages.isdisjoint(map(_page_digest, {url, url.partition("#")[0]})):
            return True
        origin = origin_of(url)
        return hostname_of(origin) == hostname_of(PURGED_URL) or any(
            _digest(host + target[:length]) == digest
            for host, length, digest in self._rules_for(origin)
            for target in _targets(url, origin)
        )

    @cached_property
    def _rules_for(self) -> Callable[[str], list[tuple[str, int, str]]]:
        @lru_cache(maxsize=20_000)
        def find(origin: str) -> list[tuple[str, int, str]]:
            hosts = {_digest(host): host for host in _hosts_above(origin)}
            return [(hosts[key], size, both) for key, size, both in self.rules if key in hosts]

        return find


def _bare_host(url: str) -> str:
    return host_of(url).removeprefix("www.")


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def _page_digest(url: str) -> str:
    return _digest(url.removeprefix("http://").removeprefix("https://"))


def _hosts_above(origin: str) -> list[str]:
    """Each way in which a rule may name this origin."""
    hostname = hostname_of(origin)
    port = host_of(origin)[len(hostname) + 1 :] or _DEFAULT_PORTS.get(origin.partition(":")[0])
    labels = hostname.rstrip(".").split(".")
    domains = [".".join(labels[start:]) for start in range(len(labels) + 1)]
    return domains + [f"{domain}:{port}" for domain in domains]


def _targets(url: str, origin: str) -> tuple[str, str]:
    """The spellings of its path with which a rule's prefix is compared."""
    path, _, query = url[len(origin) :].partition("?")
    return f"{path}/", f"{path}?{query}"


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
