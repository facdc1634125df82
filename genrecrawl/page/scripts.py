"""Whether a page's text or links are built by JavaScript.

Rendering costs a hundred times a plain fetch, and nearly every page has some script. So the
less a page shows without scripts, the less evidence it takes.
"""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

# Characters of visible text.
_BLANK = 50
_SPARSE = 500
_MODEST = 2000

_MOST_SCRIPTS = 100
_SCRIPT_SAMPLE = 20_000

_ANALYTICS = re.compile(
    r"analytics|googletagmanager|gtag|\bga\.js|_gaq|dataLayer|matomo|piwik|_paq|plausible|fbq\("
    r"|hotjar|statcounter|adsbygoogle|doubleclick|cloudflareinsights|clarity\.ms|umami"
)
_WRITES = re.compile(
    r"document\.write|(?:innerHTML|outerHTML|innerText|textContent)\s*\+?=(?!=)|insertAdjacent"
    r"|createTextNode|replaceChildren|\.(?:html|text|append|prepend)\(\s*[^\s)]"
)
_MAKES_LINK = re.compile(
    r"""createElement\(\s*["'`]a["'`]|<a\s[^<>]{0,200}?href=(?!\\?["']?(?:#|mailto|javascript))"""
)
_PROSE = re.compile(r"""["'`>][^\W\d_]++(?:[,.:]? [^\W_]++){5}""")
_LOADS = re.compile(r"\bfetch\(|XMLHttpRequest|\.(?:ajax|getJSON)\(|axios|JSON\.parse|atob\(")
# Going through elements that are already there, to add copy buttons or the like.
_DECORATES = re.compile(r"(?<![$y])\.each\(|querySelectorAll\([^()]{0,200}\)\s*\.forEach")
_REACHES_THE_PAGE = re.compile(r"document|location|import\b|eval\(|\$\(|render|mount|setTimeout")
_LEAVES = re.compile(r"\blocation(?:\.href)?\s*=(?!=)|\blocation\.(?:replace|assign)\(")
ASKS_TO_WAIT = re.compile(
    r"(?:enable|requires?|turn on|needs?|ativ\w+|habilit\w+|activ\w+) (?:\w+ )?javascript"
    r"|javascript (?:is |must be )?(?:required|disabled|enabled)|\{\{ ?[\w.]+ ?\}\}"
    r"|^(?:loading|carregando|cargando|chargement|please wait|aguarde)\b.{0,30}$",
    re.IGNORECASE | re.MULTILINE,
)
_MOUNTS = frozenset({"app", "root", "__next", "__nuxt", "___gatsby", "content", "main"})


class _Does(IntEnum):
    NOTHING = auto()
    RUN = auto()  # anything that may touch the page
    WRITE = auto()
    WRITE_CONTENT = auto()
    LEAVE = auto()


def needs_scripts(
    tree: LexborHTMLParser, scripts: Sequence[LexborNode], blocks: Sequence[str]
) -> bool:
    does: set[_Does] = set()
    for script in scripts[:_MOST_SCRIPTS]:
        kind = script.attrs.sget("type").lower()
        if kind and "script" not in kind and kind != "module":
            continue
        if source := script.attrs.get("src"):
            does.add(_read_source(source[:_SCRIPT_SAMPLE]))
        else:
            does.add(_read_script(script.text()[:_SCRIPT_SAMPLE]))
    if tree.body is not None and (onload := tree.body.attrs.get("onload")):
        does.add(_read_script(onload[:_SCRIPT_SAMPLE]))
    if does <= {_Does.NOTHING}:
        return False
    shown = sum(map(len, blocks))
    if _Does.WRITE_CONTENT in does or shown < _BLANK:
        return True
    if shown < _SPARSE and does & {_Does.WRITE, _Does.LEAVE}:
        return True
    if shown < _SPARSE and ASKS_TO_WAIT.search("\n".join(blocks)):
        return True
    return shown < _MODEST and any(map(_is_empty_mount, tree.css("div, main, app-root")))


def _is_empty_mount(node: LexborNode) -> bool:
    is_mount = node.tag != "div" or node.id in _MOUNTS
    has_children = any(child.is_element_node for child in node.iter())
    return is_mount and not has_children and not node.text().strip()


@lru_cache(maxsize=256)
def _read_source(source: str) -> _Does:
    return _Does.NOTHING if _ANALYTICS.search(source) else _Does.RUN


@lru_cache(maxsize=256)  # a site's scripts repeat on every page
def _read_script(code: str) -> _Does:
    writes = _WRITES.search(code)
    if writes and _LOADS.search(code):
        return _Does.WRITE_CONTENT
    if _DECORATES.search(code):
        return _Does.RUN
    if writes and (_MAKES_LINK.search(code) or _PROSE.search(code)):
        return _Does.WRITE_CONTENT
    if "appendChild" in code and _MAKES_LINK.search(code):
        return _Does.WRITE_CONTENT
    if _ANALYTICS.search(code) or not (writes or _REACHES_THE_PAGE.search(code)):
        return _Does.NOTHING
    if _LEAVES.search(code):
        return _Does.LEAVE
    is_date_stamp = "lastModified" in code or "getFullYear" in code
    return _Does.WRITE if writes and not is_date_stamp else _Does.RUN
