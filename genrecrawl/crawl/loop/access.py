"""What may be requested, and how."""

from collections.abc import Callable, Iterable
from typing import Any

from genrecrawl.crawl.loop.secrets import Secrets
from genrecrawl.demo import DEMO_HOSTS, DemoWeb
from genrecrawl.errors import UserError
from genrecrawl.steering.bounds import Bounds
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of, hostname_of, normalise, without_route
from genrecrawl.want.topic import Topic


class Access:
    def __init__(
        self, run: Run, bounds: Bounds, secrets: Secrets, topic: Topic | None, seeds: Iterable[str]
    ) -> None:
        self._run = run
        self._demo: DemoWeb | None = None
        self._named_hosts: set[str] = set(run.get("named_hosts", ()))
        self.secrets = secrets
        self.render = bounds.render
        self.language = topic.language if topic else "en"
        self.untrusted_hosts: set[str] = set()  # whose certificates failed the check
        self.barred_script_hosts: set[str] = set()  # out of scope, though a rendered page asked
        self.result_origins: set[str] = set()  # their tdmrep.json is to be read
        self.name_hosts(map(_with_any_port, bounds.allow))
        self.seeds = self.admit(seeds)
        self.scope = bounds.scope(topic, self._named_hosts, run.purged(), run.get("roots", ()))

    def admit(self, urls: Iterable[str]) -> list[str]:
        """Every URL that the user gives enters here, and goes on without its secrets."""
        public = list(dict.fromkeys(self.as_pages(map(self.secrets.hide, urls))))
        self.name_hosts(public)
        logins = (host for host in self.secrets.login_hosts if self.is_named(f"http://{host}/"))
        for key, hosts in ("login_hosts", set(logins)), ("token_hosts", self.secrets.token_hosts):
            if hosts:
                self._run.put(key, sorted(hosts.union(self._run.get(key, ()))))
        return public

    def as_pages(self, urls: Iterable[str]) -> list[str]:
        """Only a browser can tell one `#/` route from another."""
        return list(map(without_route, urls) if self.render == "never" else urls)

    def name_hosts(self, urls: Iterable[str]) -> None:
        if not self._named_hosts.issuperset(hosts := set(map(host_of, urls))):
            self._named_hosts |= hosts
            self._run.put("named_hosts", sorted(self._named_hosts))

    def is_named(self, url: str) -> bool:
        """The user gave this host, so it may be private, and may be told the user's secrets."""
        return not self._named_hosts.isdisjoint((host_of(url), f"{hostname_of(url)}:*"))

    def require_secrets(self, waiting: Callable[[], Iterable[str]]) -> None:
        """Refuse to spend the waiting URLs on requests that lack what earlier ones had."""
        locked = set(self._run.get("login_hosts", ())) - self.secrets.login_hosts
        signed = set(self._run.get("token_hosts", ()))
        for url in filter(self.scope.admits, waiting() if locked or signed else ()):
            if (host := host_of(url)) in locked:
                what, how = "password", "URL with its USER:PASSWORD@, as in -a seeds="
                how += ", or -s GENRECRAWL_CREDENTIALS=FILE"
            elif host in signed and self.secrets.lacks_token(url):
                what, how = "token", "whole URLs, as in -a seeds="
            else:
                continue
            raise UserError(
                f"{host} needs its {what} again, as a run keeps none. Give the {how}. "
                f"To go on without that host: -a deny={host}"
            )

    def headers(self) -> dict[str, str | bytes]:
        return {} if self.language == "en" else {"Accept-Language": f"{self.language}, en;q=0.5"}

    def meta(self, url: str) -> dict[str, Any]:
        """The downloader's slot and proxy for any request to this URL, robots.txt included."""
        if (host := host_of(url)) not in DEMO_HOSTS:
            return {"download_slot": host}
        self._demo = self._demo or DemoWeb()
        return {"download_slot": host, "proxy": self._demo.address}

    def close(self) -> None:
        if self._demo:
            self._demo.close()


def _with_any_port(rule: str) -> str:
    """A host in `allow` may be private, but its subdomains may not: `allow=edu` names no host."""
    host = host_of(normalise(f"http://{rule.split('://')[-1]}") or "")
    return f"http://{host}/" if host != hostname_of(f"http://{host}/") else f"http://{host}:*/"
