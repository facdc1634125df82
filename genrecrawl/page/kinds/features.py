"""What the kind model sees of a page."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import log1p
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from genrecrawl.page.document import Document
from genrecrawl.page.kinds.cues import find_cues
from genrecrawl.page.kinds.outline import Outline, outline_of
from genrecrawl.page.kinds.schema import Item, schema_items
from genrecrawl.page.kinds.structure import measure
from genrecrawl.text.tokens import words

_LABEL = 50  # characters of a button, a byline or the like
_TERM = 25
_TWICE = 2  # a page may say a fact once more for small screens
_LABEL_TEXT, _PROSE_TEXT, _HEADING_TEXT, _GLANCE_TEXT = 1400, 1800, 400, 500
# How many letters of an alphabet one character is worth.
_DENSITIES: dict[str | None, int] = {"zh": 3, "ja": 2, "ko": 2}
_FEW_WORDS, _FEWEST_WORDS = 5, 3
_REPEATED = 5
_HEADINGS = ("h2", "h3", "h4", "dt", "summary")
TITLE_PARTS = re.compile(r" [-–—·»:]+ |[|｜]|: ")
_FRONT_PAGE = re.compile(r"(/[a-z]{2}([-_][a-z]{2})?)?(/(index|home|default)(\.\w+)?)?/?", re.I)
_SEARCH_QUERY = re.compile(r"(?:^|&)(?:q|s|k|query|search\w*|keywords?|term)=", re.I)
_META_NAMES = re.compile("article:|product:|og:price|author|docsearch|citation_title")


class Features(NamedTuple):
    names: dict[str, set[str]]  # what is present, by group
    numbers: dict[str, float]
    items: list[Item]
    has_markup: bool
    is_english: bool


def features_of(document: Document) -> Features:
    items = schema_items(document)
    outline = outline_of(document)
    heading = "" if outline.heading is None else outline.blocks[outline.heading][:300]
    start = max(0, (outline.heading or 0) - 5)
    density = _DENSITIES.get(document.language, 1)
    label = _LABEL / density
    blocks = dict(zip(outline.blocks[start:], outline.tags[start:], strict=True))
    labels = [block for block in blocks if len(block) <= label]
    # What the page's facts are called: "Salary: …", "Venue: …".
    terms = Counter(
        block.partition(":")[0]
        for block, tag in zip(outline.blocks, outline.tags, strict=True)
        if tag in ("dt", "th") or ":" in block[:_TERM]
    )
    address = urlsplit(document.url)
    path = unquote(address.path[:300])
    zones = {
        "title": words(f"{document.title} {heading}"),
        "path": words(path),
        "heading": _words([b for b, tag in blocks.items() if tag in _HEADINGS], _HEADING_TEXT),
        "label": _words(labels, _LABEL_TEXT // density),
        "prose": _words([b for b in blocks if len(b) > label], _PROSE_TEXT // density),
        "term": _words([term for term in terms if terms[term] <= _TWICE], _HEADING_TEXT),
        "listed term": _words([term for term in terms if terms[term] > _TWICE], _HEADING_TEXT),
    }
    names = {
        "cues": _cues(document.title, heading, path, zones),
        "address": _address_features(address.hostname or "", path, address.query),
        "label words": {*zones["label"], *zones["title"]},
        "prose words": set(zones["prose"]),
        "classes": _class_features(outline),
        "declared": _declared_features(document, items),
    }
    has_markup = bool(document.layout.blocks)
    return Features(names, measure(outline, density), items, has_markup, document.language == "en")


def glance_features(document: Document) -> Features:
    """Only what is at hand before the page is laid out."""
    head, text, address = document.head, document.rough_text, urlsplit(document.url)
    path = unquote(address.path[:300])
    name, opening = words(f"{head.title} {path}"), words(text[:_GLANCE_TEXT])
    names = {
        "cues": {*find_cues(opening), *(f"name {cue}" for cue in find_cues(name))},
        "address": _address_features(address.hostname or "", path, address.query),
        "label words": set(name),
        "prose words": set(opening),
        "declared": {*head.declared, *_declared_features(head, ())},
    }
    return Features(names, {"text": log1p(len(text))}, [], False, document.language == "en")


def _cues(title: str, heading: str, path: str, zones: dict[str, list[str]]) -> set[str]:
    cues = {f"{zone} {cue}" for zone, found in zones.items() if found for cue in find_cues(found)}
    # A page that is called "Privacy policy" differs from one whose title mentions it.
    last_step = path.rstrip("/").rpartition("/")[2].partition(".")[0]
    for name in map(words, {heading, TITLE_PARTS.split(title)[0], last_step}):
        if name and (length := _word_count(name)) <= _FEW_WORDS:
            found = find_cues(name)
            cues.update(f"name {cue}" for cue in found)
            cues.update(f"short name {cue}" for cue in found if length <= _FEWEST_WORDS)
    return cues


def _words(blocks: Iterable[str], limit: int) -> list[str]:
    return words("\n".join(blocks)[:limit])


def _word_count(name: list[str]) -> float:
    """Chinese and Japanese come a character at a time."""
    return sum(1 if len(word) > 1 else 0.4 for word in name)


def _address_features(host: str, path: str, query: str) -> set[str]:
    steps = [step for step in path.lower().split("/") if step]
    found = {f"depth {min(len(steps), 4)}"}
    if _FRONT_PAGE.fullmatch(path) and not re.search(r"=\d", query):
        found.add("front page")
    if _SEARCH_QUERY.search(query):
        found.add("search query")
    if host.count(".") > 1 and not host.startswith("www."):
        found.add(f"host {host.partition('.')[0]}")
    for step in steps[:-1]:
        found.update(f"folder {_shape(word)}" for word in words(step))
    if steps:
        last = words(steps[-1])
        found.add(f"last words {min(len(last), 7)}")
        found.update(f"last {_shape(word)}" for word in last if len(last) <= 2 or word.isdigit())
    return found


def _shape(word: str) -> str:
    return "0" * min(len(word), 6) if word.isdigit() else word


def _class_features(outline: Outline) -> set[str]:
    counts = outline.class_words
    return {*counts, *(f"many {word}" for word, count in counts.items() if count >= _REPEATED)}


def _declared_features(document: Document, items: Sequence[Item]) -> set[str]:
    meta = document.meta
    types = [item.type for item in items]
    found = {*types, *(f"many {name}" for name in set(types) if types.count(name) > 2)}
    found.update(f"meta {name}" for name in meta if _META_NAMES.match(name))
    found.update(
        f"{name} {word}"
        for name in ("og:type", "generator")
        for word in words(meta.get(name, ""))[:1]
    )
    found.update(f"input {name}".lower() for name in document.input_types[:100])
    return found
