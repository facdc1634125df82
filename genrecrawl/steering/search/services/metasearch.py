"""The ddgs library, which reads the result pages of public engines and needs no key."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from urllib.parse import unquote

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
from genrecrawl.steering.search.services.endpoint import proxy_for

# Named, because "auto" asks encyclopaedias first, and their pages are all of one genre.
BACKENDS = ("duckduckgo", "brave", "mojeek", "startpage", "yahoo")
OTHER_BACKENDS = ("bing", "google", "yandex")  # any of either list may be switched off
_SAME_CODE = "bg de es fi fr hr hu it lt lv nl no pl ro ru sk sl th tr"
_OTHER_CODE = "br-pt cn-zh ct-ca cz-cs dk-da ee-et gr-el id-id il-he se-sv ua-uk us-en vn-vi xa-ar"
REGIONS = {code: f"{code}-{code}" for code in _SAME_CODE.split()} | {"ja": "jp-jp", "ko": "kr-kr"}
REGIONS |= {region[3:]: region for region in _OTHER_CODE.split()}

_DUCKDUCKGO_REDIRECT = re.compile(
    r"(?:(?:https?:)?//duckduckgo\.com)?/l/\?.*?uddg=(.*?)(?:&rut=.*)?"
)
_PLUS_BETWEEN_WORDS = re.compile(r"(?<=[^+/])\+(?=[^+/])")


class Ddgs(SearchService):
    name = "ddgs"
    least_gap = 2.0

    def __init__(
        self, backends: str, *, language: str, user_agent: str, notify: Callable[[str], None]
    ) -> None:
        """`user_agent` is not used: ddgs chooses its own."""
        super().__init__(notify, language)
        self._backends = _usable(re.findall(r"[^,\s]+", backends.lower()), notify)
        self._silences: Counter[str] = Counter()  # in a row, while another engine had hits

    def _ask(self, query: Query) -> list[Hit]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException

        # ddgs asks DuckDuckGo for later pages without the token it wants, which risks a block.
        backends = [name for name in self._backends if query.page == 1 or name != "duckduckgo"]
        proxy = None if "DDGS_PROXY" in os.environ else proxy_for("https", "duckduckgo.com")
        errors: list[Exception] = []

        def ask(backend: str) -> list[Hit]:
            try:
                rows = DDGS(proxy, int(TIMEOUT_SECONDS)).text(
                    query.text,
                    region=REGIONS.get(self.language, "wt-wt"),
                    backend=backend,
                    page=query.page,
                    max_results=None,
                )
            except DDGSException as error:
                errors.append(error)
                return []
            found = hits_from(list(rows), url="href", snippet="body")
            if not (hits := [hit._replace(url=url) for hit in found for url in _meant(hit.url)]):
                errors.append(DDGSException("No results found."))
            return hits

        # One engine a call: given several, ddgs drops a slow one's hits when others fail.
        with ThreadPoolExecutor() as threads:
            answers = dict(zip(backends, threads.map(ask, backends), strict=True))
        hits = [hit for rank in zip_longest(*answers.values()) for hit in rank if hit]
        if errors and not hits:
            raise _explained(errors)
        for backend, answer in answers.items():
            if answer:
                del self._silences[backend]
            elif query.page == 1:
                self._silences[backend] += 1
        if caveat := self.caveat():
            self._tell_once("silent", caveat)
        return hits

    def caveat(self) -> str:
        """ddgs does not pass on an engine's status, so a refusal shows only as silence."""
        silent = " and ".join(self._silences)
        return silent and (
            f"{silent} gave no hits where another engine did, as after refusing this address "
            "(403 or 429)."
        )


def _meant(href: str) -> Iterator[str]:
    """The page's address, or both if it is in doubt: ddgs writes a space as "+"."""
    if redirect := _DUCKDUCKGO_REDIRECT.fullmatch(href):
        href = redirect[1] if "://" in redirect[1] else unquote(redirect[1])
    if re.match(r"https?://(?!duckduckgo\.com/y\.js)", href):  # not an advert
        yield href
        path, mark, query = href.partition("?")
        if (spaced := _PLUS_BETWEEN_WORDS.sub("%20", path)) != path:
            yield spaced + mark + query


def _usable(chosen: list[str], notify: Callable[[str], None]) -> list[str]:
    """ddgs switches engines off from one release to the next, and then asks all the others."""
    from ddgs.engines import ENGINES

    working = ENGINES["text"]
    known = {*working, *BACKENDS, *OTHER_BACKENDS}
    for name in chosen:
        if name not in known:
            raise unknown_name("ddgs back end", name, known)
    usable = [name for name in chosen or BACKENDS if name in working]
    off = " and ".join(name for name in chosen or BACKENDS if name not in working)
    if not usable:
        raise UserError(
            f"This version of ddgs has switched off {off}. "
            f"Name another, as in -a search=ddgs:NAME. It has: {', '.join(working)}."
        )
    if chosen and off:
        notify(f"This version of ddgs has switched off {off}, so it asks {' and '.join(usable)}.")
    return usable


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
