"""Text that a page holds only as data: in JSON-LD, or in the state that a framework renders."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from genrecrawl.limits import MAX_JSON_LENGTH
from genrecrawl.page.json_ld import read_json

# In the order of reading.
_PROPERTIES = (
    *("articleBody", "text", "reviewBody", "description", "recipeIngredient", "recipeInstructions"),
    *("step", "itemListElement", "mainEntity", "acceptedAnswer", "suggestedAnswer", "comment"),
)
_ABOUT_THE_SITE = re.compile(r"WebSite|Organization|Breadcrumb|Navigation|ImageObject|Person")
_STATE_ATTRIBUTES = "data-page", "data-props", "data-react-props", "props"
_STATE = re.compile(r"__\w|JSON\.parse|(?:state|data|props|context)\W{0,3}=\s*[\[{]", re.IGNORECASE)
_STRING = re.compile(r""""((?:[^"\\]++|\\.)*+)"?|'((?:[^'\\]++|\\.)*+)'?""", re.DOTALL)
_NOT_CONTENT = re.compile(
    r"i18n|locale|translation|^messages$|^labels$|cookie|consent|^seo|^meta|^nav|^menu|^footer"
    r"|^related|^recommend|config|^error|^ads?$|^alt$|^class|^css|^style",
    re.IGNORECASE,
)
_TAG = re.compile(r"</(?:p|div|h\d|li|a|b|i|em|strong|span|pre|table)>|<br ?/?>")
_SENTENCE = re.compile(r"(?:\b[^\W\d_]{1,30}+[,;:]? ){6}|[\u0e00-\u0e7f\u3040-\u9fff]{10}")
_CODE = re.compile(r"function ?\(|=>|\{[\w-]+:[^ ]|\w-\w+ \w+-\w+ \w+-\w")
_DEEPEST = 40


def declared_markup(items: Iterable[dict[str, Any]], *, only_bodies: bool) -> str:
    """The text of the longest schema.org item, as HTML."""
    if only_bodies:
        items = (item for item in items if "articleBody" in item or "recipeInstructions" in item)
    return max((_item(item, 0) for item in items), key=len, default="")


def _item(value: Any, depth: int) -> str:
    if isinstance(value, str):
        return _paragraphs(value)
    if isinstance(value, list) and depth < _DEEPEST:
        return "".join(_item(member, depth + 1) for member in value)
    if not isinstance(value, dict) or _ABOUT_THE_SITE.search(str(value.get("@type"))):
        return ""
    has_body = value.get("articleBody") or value.get("text")
    names = [name for name in _PROPERTIES if not (has_body and name == "description")]
    body = "".join(_item(value.get(name), depth + 1) for name in names if depth < _DEEPEST)
    title = value.get("headline") or value.get("title") or value.get("name")
    if body and isinstance(title, str) and escape(title) not in body:
        tag = "h2" if depth else "h1"
        return f"<{tag}>{_as_html(title)}</{tag}>{body}"
    return body


def state_markup(tree: LexborHTMLParser, scripts: Sequence[LexborNode]) -> str:
    """The titles and prose in the data from which scripts would build the page, as HTML."""
    sources = []
    for script in scripts:
        kind, code = script.attrs.sget("type").lower(), script.text()
        if "ld+json" not in kind and ("json" in kind or _STATE.search(code, 0, 300)):
            sources.append(code)
    for name in _STATE_ATTRIBUTES:
        sources += [node.attrs.sget(name) for node in tree.css(f"[{name}]")[:20]]
    found: dict[str, None] = {}
    room = MAX_JSON_LENGTH
    for source in sources:
        if len(source) <= room:
            room -= len(source)
            found |= dict.fromkeys(_from_source(source, 0))
    has_prose = any(not passage.startswith("<h2>") for passage in found)
    return "".join(found) if has_prose else ""


def _from_source(source: str, depth: int) -> Iterator[str]:
    """JSON, or else JavaScript, whose strings may again hold JSON."""
    if (value := read_json(source)) is not None and (found := list(_prose(value, "", depth))):
        yield from found
    elif not isinstance(value, dict) or not value:
        for double, single in _STRING.findall(source):
            literal = double or re.sub(r'\\.|"', lambda m: _REQUOTED.get(m[0], m[0]), single)
            if len(literal) > 20:
                yield from _prose(read_json(f'["{literal}"]'), "", depth)


_REQUOTED = {"\\'": "'", '"': '\\"'}


def _prose(value: Any, key: str, depth: int) -> Iterator[str]:
    if depth > _DEEPEST or _NOT_CONTENT.search(key):
        return
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _prose(member, name, depth + 1)
    elif isinstance(value, list):
        runs = [_run_of_text(member) for member in value] if key in ("children", "content") else []
        if runs and None not in runs:  # a paragraph of rich text
            yield _paragraphs("".join(filter(None, runs)))
        elif key.lower() in (
            "ingredients",
            "steps",
            "instructions",
            "paragraphs",
            "features",
        ) and all(isinstance(member, str) for member in value):
            yield from map(_paragraphs, value)
        else:
            for member in value:
                yield from _prose(member, key, depth + 1)
    elif isinstance(value, str):
        if re.match(r"\w{0,4}:?\w{0,2}[\[{][\[{\"\d]", value):
            for line in value.split("\n"):
                yield from _from_source(line, depth + 10)
        elif key in ("title", "headline", "heading") and value.strip():
            yield f"<h2>{_as_html(value)}</h2>"
        elif _SENTENCE.search(value[:2000]) and (_TAG.search(value) or not _CODE.search(value)):
            yield _paragraphs(value)


def _run_of_text(node: Any, depth: int = 0) -> str | None:
    """The text of a span or link, as rich-text editors store them."""
    if isinstance(node, dict):
        if isinstance(text := node.get("text", node.get("value")), str):
            return text if node.get("type", node.get("_type", "text")) in ("text", "span") else None
        inner = node.get("children", node.get("content"))
        if "link" in str(node.get("type", node.get("nodeType"))) and isinstance(inner, list):
            return "".join(_run_of_text(run, 1) or "" for run in inner) if not depth else None
    return None


def _paragraphs(text: str) -> str:
    if _TAG.search(markup := _as_html(text)):
        return f"<div>{markup}</div>"
    return "".join(f"<p>{line}</p>" for line in markup.splitlines())


def _as_html(text: str) -> str:
    """Sites give plain text, HTML, or HTML that is escaped once more."""
    unescaped = text.replace("&lt;", "<").replace("&gt;", ">")
    if _TAG.search(text):
        return text
    return unescaped if _TAG.search(unescaped) else text.replace("<", "&lt;")
