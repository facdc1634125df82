"""The ddgs library, which reads the result pages of public engines and needs no key."""

import os
import re
import urllib.request
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from urllib.parse import parse_qs, urlsplit

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.services.base import (
    OTHER_WAYS,
    PAUSE_SECONDS,
    TIMEOUT_SECONDS,
    DoubtfulEmpty,
    SearchError,
    SearchService,
    hits_from,
)

# Named, because "auto" asks encyclopaedias first, and their pages are all of one genre.
BACKENDS = ("duckduckgo", "brave", "mojeek", "startpage", "yahoo")
REGIONS = {"en": "us-en", "pt": "br-pt"} | {
    code: f"{code}-{code}" for code in ("de", "es", "fr", "it", "nl", "ru")
}


class Ddgs(SearchService):
    name = "ddgs"
    least_gap = 2.0

    def __init__(
        self, backends: str, *, language: str, user_agent: str, notify: Callable[[str], None]
    ) -> None:
        """`user_agent` is not used: ddgs chooses its own."""
        super().__init__(notify)
        self._backends = _usable(re.findall(r"[^,\s]+", backends.lower()))
        self._region = REGIONS.get(language, "wt-wt")

    def _ask(self, query: Query) -> list[Hit]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException
        from ddgs.results import TextResult

        # ddgs would unquote each URL and turn its spaces into "+", and has no option not to.
        TextResult._normalizers = {**TextResult._normalizers, "href": _true_url}
        # ddgs asks DuckDuckGo for later pages without the token it wants, which risks a block.
        backends = [name for name in self._backends if query.page == 1 or name != "duckduckgo"]
        errors = []

        def ask(backend: str) -> list[Hit]:
            client = DDGS(proxy=_proxy(), timeout=int(TIMEOUT_SECONDS))
            try:
                rows = client.text(
                    query.text,
                    region=self._region,
                    backend=backend,
                    page=query.page,
                    max_results=None,
                )
            except DDGSException as error:
                errors.append(error)
                return []
            return hits_from(list(rows), url="href", snippet="body")

        # One engine a call: given several, ddgs drops a slow one's hits when others fail.
        with ThreadPoolExecutor() as threads:
            hits = [hit for rank in zip_longest(*threads.map(ask, backends)) for hit in rank if hit]
        if errors and not hits:
            raise _explained(errors)
        return hits


def _true_url(href: str) -> str:
    """Google's links are redirects, which ddgs would cut at the target's first "&"."""
    return parse_qs(urlsplit(href).query).get("q", [""])[0] if href.startswith("/url?") else href


def _usable(chosen: list[str]) -> list[str]:
    """ddgs switches engines off from one release to the next, and then falls back on "auto"."""
    from ddgs.engines import ENGINES

    known = ENGINES["text"]
    for name in chosen:
        if name not in known:
            raise unknown_name("ddgs back end", name, known)
    usable = chosen or [name for name in BACKENDS if name in known]
    if not usable:
        raise UserError(
            f"Name a back end, as in -a search=ddgs:NAME. ddgs has: {', '.join(known)}."
        )
    return usable


def _proxy() -> str | None:
    if "DDGS_PROXY" in os.environ or urllib.request.proxy_bypass("duckduckgo.com"):
        return None
    return urllib.request.getproxies().get("https")


def _explained(errors: Sequence[Exception]) -> SearchError:
    """The library's own text is left out, as it may quote the proxy's password."""
    said = " ".join(map(str, errors)).lower()
    if "no results" in said:
        return DoubtfulEmpty(
            "ddgs found nothing, as it does when its engines have refused this address "
            f"(403 or 429). Wait, or {OTHER_WAYS}.",
            retry_after=0.0,
        )
    if "timed out" in said:
        return SearchError(f"ddgs timed out. Try later, or {OTHER_WAYS}.", PAUSE_SECONDS)
    return SearchError(
        f"ddgs cannot reach its engines. Check the network and https_proxy; or {OTHER_WAYS}.",
        retry_after=1.0,
    )
