"""Rendering the app's pages, and the links between them."""

from functools import cache
from operator import itemgetter
from typing import Any
from urllib.parse import quote, urlencode

from flask import request

from genrecrawl.app.report.templates import InlineAssets, template
from genrecrawl.page.kinds.names import KINDS
from genrecrawl.text.language import LANGUAGES

SOON, NOW_AND_THEN = 1, 5  # seconds until a page fetches itself again
SCREEN = "<any(results, page, review, accuracy, answers, changes, overview):screen>"
# The parameters that tell of this tab's last answer, and are no part of the view.
OUTCOME = ("after", "undone")
_LANGUAGE_MENU = sorted(
    ((code, name.title()) for code, name in LANGUAGES.items()), key=itemgetter(1)
)


@cache
def assets() -> InlineAssets:
    return InlineAssets(["base", "list", "figures", "app"], "app", connects=True)


def render(name: str, /, **context: Any) -> str:
    shared = {"assets": assets(), "app": True, "root": request.script_root, "refresh": 0}
    shared |= {"kinds": KINDS, "languages": _LANGUAGE_MENU}
    links = {"to": to, "here": here, "query": request.args}
    return template(f"app/{name}.html").render(shared | links | context, template=name)


def to(run: str, screen: str = "results", /, **query: object) -> str:
    """The address of one of a run's screens."""
    return f"{request.script_root}/runs/{quote(run, safe='')}/{screen}{_query(query)}"


def here(**changes: object) -> str:
    """This page's query, without its outcome and with some parameters changed."""
    return _query({**request.args, **dict.fromkeys(OUTCOME), **changes}) or "?"


def _query(values: dict[str, object]) -> str:
    encoded = urlencode({name: value for name, value in values.items() if value not in (None, "")})
    return f"?{encoded}" if encoded else ""
