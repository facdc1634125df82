"""The templates of the report and the app. All that they print is escaped."""

import base64
import hashlib
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template
from markupsafe import Markup

from genrecrawl import __version__
from genrecrawl.dataset.filters import cause_in_words
from genrecrawl.errors import printable
from genrecrawl.terminal import counted
from genrecrawl.text.language import LANGUAGES

_IMPORT = re.compile(r'^import .* from "\./([\w-]+)\.js";\n', re.MULTILINE)


class InlineAssets:
    """A page's inline style and script, and a Content Security Policy that allows only them."""

    def __init__(self, styles: Sequence[str], script: str, *, connects: bool = False) -> None:
        self.style = Markup("".join(_asset("styles", f"{name}.css") for name in styles))
        self.script = Markup("\n".join(_modules(script, {}).values()))
        self.policy = (
            f"default-src 'none'; style-src {_digest(self.style)}; "
            f"script-src {_digest(self.script)}; img-src data:; base-uri 'none'; form-action 'self'"
        ) + ("; connect-src 'self'" if connects else "")


def template(name: str) -> Template:
    return _environment().get_template(name)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(lambda name: _asset("templates", name)),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"number": "{:,}".format, "counted": counted, "clip": clip, "day": _day}
    environment.filters["language"] = lambda code: str(LANGUAGES.get(code, code)).title()
    environment.filters["cause"] = cause_in_words
    environment.tests["web_address"] = lambda url: url.startswith(("http://", "https://"))
    environment.globals["version"] = __version__
    return environment


def _day(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return f"{moment.day} {moment:%B %Y}"


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module's source after that of its imports. Joined, they share one top-level scope."""
    if name not in found:
        source = _asset("scripts", f"{name}.js")
        for imported in _IMPORT.findall(source):
            _modules(imported, found)
        found[name] = _IMPORT.sub("", source)
    return found


def _asset(folder: str, name: str) -> str:
    text = (files("genrecrawl.app") / "assets" / folder / name).read_text(encoding="utf-8")
    return text.replace("\r\n", "\n")  # as a browser does before it checks a digest


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
