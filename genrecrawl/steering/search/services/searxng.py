"""SearXNG, the metasearch engine that anyone can host."""

from collections.abc import Callable

from genrecrawl.errors import UserError
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.services.base import (
    DoubtfulEmpty,
    Refusal,
    SearchError,
    SearchService,
    hits_from,
)
from genrecrawl.steering.search.services.endpoint import Endpoint


class Searxng(SearchService):
    name = "SearXNG"
    # The instance is the user's own to load, so the crawl's DOWNLOAD_DELAY alone sets the pace.
    least_gap = 0.0

    def __init__(
        self, base: str, *, language: str, user_agent: str, notify: Callable[[str], None]
    ) -> None:
        super().__init__(notify, language)
        if not base:
            raise UserError(
                "SearXNG needs the address of an instance, "
                "as in: -a search=searxng:http://localhost:8888"
            )
        self.endpoint = Endpoint(self.name, base, "/search", {"User-Agent": user_agent})
        self.hostname = self.endpoint.hostname

    def _ask(self, query: Query) -> list[Hit]:
        answer = self.endpoint.get(
            {"q": query.text, "format": "json", "pageno": query.page, "language": self.language}
        )
        if answer.status == 401:
            raise SearchError(
                f"{self.endpoint.label} wants a login (401). "
                "Give it as in: -a search=searxng:https://USER:PASSWORD@HOST"
            )
        if answer.status == 403:
            raise SearchError(
                f"{self.endpoint.label} refused the search (403), as it does while JSON output is "
                'off. Add "json" under search.formats in its settings.yml.'
            )
        if answer.status == 429:
            raise Refusal(
                f"{self.endpoint.label} refused the search (429: too many requests). Its limiter "
                "allows four JSON calls an hour: set `limiter: false` in its settings.yml, or add "
                "your address to `pass_ip` in its limiter.toml.",
                answer.retry_after,
            )
        data = self.endpoint.data(answer)
        rows = data.get("results")
        if not isinstance(rows, list):
            raise self.endpoint.not_understood()
        if not rows and (engines := data.get("unresponsive_engines")):
            raise DoubtfulEmpty(
                f"Engines behind {self.endpoint.label} refused the search or did not answer "
                f"({_listed(engines)}). Wait, or enable others in its settings.yml.",
                retry_after=0.0,
            )
        return hits_from(rows, url="url", snippet="content")


def _listed(engines: object) -> str:
    pairs = engines if isinstance(engines, list) else [engines]
    named = (": ".join(map(str, pair)) if isinstance(pair, list) else str(pair) for pair in pairs)
    return "; ".join(named)[:200]
