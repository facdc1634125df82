"""Whether a page's text or links are built by JavaScript.

Rendering costs a hundred times a plain fetch, and nearly every page has some script. So the
less a page shows without scripts, the less evidence it takes.
"""

import re
from collections.abc import Sequence
from enum import Flag, auto
from functools import lru_cache

from lxml import etree

from genrecrawl.core.parsing_tree import Element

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
_LEAVES = re.compile(r"\blocation(?:\.href)?\s*=(?!=)|\blocation\.(?:replace|assign)\(")
_ASKS_TO_WAIT = re.compile(
    r"(?:enable|requires?|turn on|needs?|ativ\w+|habilit\w+|activ\w+) (?:\w+ )?javascript"
    r"|javascript (?:is |must be )?(?:required|disabled|enabled)|\{\{ ?[\w.]+ ?\}\}"
    r"|^(?:loading|carregando|cargando|chargement|please wait|aguarde)\b.{0,30}$",
    re.IGNORECASE | re.MULTILINE,
)
_EMPTY_MOUNT = etree.XPath(
    "boolean((//div[@id][contains(' app root __next __nuxt ___gatsby content main ',"
    " concat(' ', @id, ' '))] | //main | //app-root)[not(*)][not(normalize-space())])"
)


class _Does(Flag):
    NOTHING = 0
    RUN = auto()  # anything but count visitors
    WRITE = auto()
    WRITE_CONTENT = auto()
    LEAVE = auto()


def needs_scripts(root: Element, scripts: Sequence[Element], blocks: Sequence[str]) -> bool:
    does = _Does.NOTHING
    for script in scripts[:_MOST_SCRIPTS]:
        kind = script.get("type", "").lower()
        if not kind or "script" in kind or kind == "module":
            does |= _read_script(script.get("src") or (script.text or "")[:_SCRIPT_SAMPLE])
    body = root.find("body")
    if body is not None and (onload := body.get("onload")):
        does |= _read_script(onload[:_SCRIPT_SAMPLE])
    if not does:
        return False
    shown = sum(map(len, blocks))
    if _Does.WRITE_CONTENT in does or shown < _BLANK:
        return True
    if shown < _SPARSE and does & (_Does.WRITE | _Does.LEAVE):
        return True
    if shown < _SPARSE and _ASKS_TO_WAIT.search("\n".join(blocks)):
        return True
    return shown < _MODEST and bool(_EMPTY_MOUNT(root))


@lru_cache(maxsize=256)  # a site's scripts repeat on every page
def _read_script(code: str) -> _Does:
    writes = _WRITES.search(code)
    if writes and (_MAKES_LINK.search(code) or _PROSE.search(code) or _LOADS.search(code)):
        return _Does.WRITE_CONTENT
    if "appendChild" in code and _MAKES_LINK.search(code):
        return _Does.WRITE_CONTENT
    if not code.strip() or _ANALYTICS.search(code):
        return _Does.NOTHING
    if _LEAVES.search(code):
        return _Does.LEAVE
    is_date_stamp = "lastModified" in code or "getFullYear" in code
    return _Does.WRITE if writes and not is_date_stamp else _Does.RUN
