"""Brave's Web Search API."""

import html
import os
import re
from collections.abc import Callable, Mapping

from genrecrawl.errors import UserError
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.search.services.base import (
    OTHER_WAYS,
    Refusal,
    SearchError,
    SearchService,
    hits_from,
)
from genrecrawl.steering.search.services.endpoint import Answer, Endpoint

KEY_VARIABLE = "BRAVE_API_KEY"
ADDRESS = "https://api.search.brave.com"
PAGE_SIZE = 20
LAST_PAGE = 10
MAX_QUERY_LENGTH = 400
MAX_QUERY_WORDS = 50
LONGEST_WAIT = 120.0  # a longer one means that the month's quota is spent
# Brave refuses a language code that is not on its list, so others keep its default.
_SAME_CODE = (
    "ar bg bn ca cs da de el en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nb "
    "nl pa pl ro ru sk sl sr sv ta te th tr uk vi"
)
_OTHER_CODE = {"ja": "jp", "nn": "nb", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}
LANGUAGES = {code: code for code in _SAME_CODE.split()} | _OTHER_CODE
# The default is the United States.
COUNTRIES = {code: code.upper() for code in ("de", "es", "fi", "fr", "it", "nl", "pl", "ru", "tr")}
COUNTRIES |= {"da": "DK", "ja": "JP", "ko": "KR", "no": "NO", "pt": "BR", "sv": "SE", "zh": "CN"}


class Brave(SearchService):
    name = "Brave"
    least_gap = 1.1  # the smallest plan allows one call a second

    def __init__(
        self, base: str, *, language: str, user_agent: str, notify: Callable[[str], None]
    ) -> None:
        super().__init__(notify, language)
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not key:
            raise UserError(
                f"Brave needs a key. Put yours in the environment variable {KEY_VARIABLE}, "
                "or use -a search=ddgs, which needs none."
            )
        # The HTTP library would quote a bad header, key and all, in its error.
        if not re.fullmatch(r"[!-~]+", key):
            raise UserError(f"{KEY_VARIABLE} holds characters that no key has. Copy the key again.")
        headers = {"User-Agent": user_agent, "X-Subscription-Token": key}
        self.endpoint = Endpoint(self.name, base or ADDRESS, "/res/v1/web/search", headers)
        self.hostname = self.endpoint.hostname
        self._last_page: dict[str, int] = {}

    def _ask(self, query: Query) -> list[Hit]:
        if query.page > self._last_page.get(query.text, LAST_PAGE):
            return []
        answer = self.endpoint.get(
            {
                "q": shortened(query.text),
                "count": PAGE_SIZE,
                "offset": query.page - 1,
                "text_decorations": "false",
                **_locale(self.language),
            }
        )
        _refuse_bad_key_or_quota(answer)
        data = self.endpoint.data(answer)
        echo, web = data.get("query"), data.get("web")
        if isinstance(echo, dict) and echo.get("more_results_available") is False:
            self._last_page[query.text] = query.page
        if web is None and (echo is not None or data.get("type") == "search"):
            return []  # the section is left out when nothing was found
        if not isinstance(web, dict) or not isinstance(web.get("results"), list):
            raise self.endpoint.not_understood()
        hits = hits_from(web["results"], url="url", snippet="description")
        return [Hit(hit.url, html.unescape(hit.title), html.unescape(hit.snippet)) for hit in hits]


def _locale(language: str) -> dict[str, str]:
    locale = {"search_lang": LANGUAGES.get(language), "country": COUNTRIES.get(language)}
    return {name: value for name, value in locale.items() if value}


def shortened(text: str) -> str:
    """As many leading words and whole quoted phrases as Brave takes."""
    kept: list[str] = []
    for part in re.findall(r'"[^"]*"|\S+', text):
        longer = " ".join([*kept, part])
        if len(longer) > MAX_QUERY_LENGTH or len(longer.split()) > MAX_QUERY_WORDS:
            break
        kept.append(part)
    if kept and kept[-1] == "OR":
        kept.pop()
    return " ".join(kept or text.split()[:MAX_QUERY_WORDS])[:MAX_QUERY_LENGTH]


def _refuse_bad_key_or_quota(answer: Answer) -> None:
    error = (answer.data or {}).get("error")
    code = error.get("code") if isinstance(error, dict) else None
    if answer.status in (401, 403) or code == "SUBSCRIPTION_TOKEN_INVALID":
        raise SearchError(
            f"Brave refused the key in {KEY_VARIABLE} ({answer.status}). "
            "Check in Brave's dashboard that it is valid and that its plan includes web search."
        )
    wait = _wait(answer.headers) if answer.status == 429 else None
    if answer.status == 402 or (wait is not None and wait > LONGEST_WAIT):
        raise SearchError(
            f"The quota of the key in {KEY_VARIABLE} is spent ({answer.status}). "
            f"Raise it in Brave's dashboard, or {OTHER_WAYS}."
        )
    if wait is not None:
        raise Refusal(
            f"Brave says there were too many requests (429). Wait, or {OTHER_WAYS}.", wait
        )


def _wait(headers: Mapping[str, str]) -> float | None:
    """Seconds until every spent limit resets. Each header has one number for each limit."""
    limits, remaining, resets = (
        [int(number) for number in re.findall(r"\d{1,12}", headers.get(f"X-RateLimit-{name}", ""))]
        for name in ("Limit", "Remaining", "Reset")
    )
    # A limit of 0 is no limit, though nothing "remains" of it.
    rows = zip(limits or [1] * len(resets), remaining, resets, strict=False)
    return max((float(reset) for limit, left, reset in rows if limit and not left), default=None)
