"""The statements in a page's markup: schema.org items, meta tags and the state of its scripts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from genrecrawl.fields.items import Item, lines
from genrecrawl.fields.numbers import currency_code, read_minutes
from genrecrawl.fields.sources import Sources
from genrecrawl.fields.statements import LONGEST_VALUE, Statement, label_words, labelled
from genrecrawl.fields.text import text_of
from genrecrawl.limits import MAX_JSON_LENGTH

# Properties that lead to other things than the page's own, or to what `data` holds.
_ELSEWHERE = re.compile(
    r"reviews?$|comments?$|.*answer$|itemlist|is(?:related|similar|accessory|consumable|partof)"
    r"|has(?:variant|part|offercatalog)|potentialaction|breadcrumb|video|.*image|logo|thumbnail|sameas"
    r"|mainentityofpage|recipein|step|(?:best|worst)rating|articlebody|text$|related|recommend"
    r"|variants?$|@|_"
)
_NOT_THE_SUBJECT = re.compile(r"breadcrumb|itemlist|image|video|faq|review|comment|navig|^wp")
_THE_SITE = re.compile(r"organi[sz]ation|corporation|website|person|business|store|brand")
_FOR_BROWSERS = re.compile(
    r"viewport|robots|bot$|verif|theme|csrf|token|generator|^(?:ms|apple|fb:|al:|x-|mobile|content-)"
    r"|image:|:(?:image|video|app|card|site$|url)|format-detection|scheme|referrer|price"
)
_PREFIX = re.compile(
    r"^(?:og|article|product|twitter|dc|dcterms|citation|parsely|sailthru|pdf)[:._-]"
)
# UN/CEFACT's codes for the commonest units.
_UNIT_CODES = {"KGM": "kg", "GRM": "g", "LBR": "lb", "ONZ": "oz", "CMT": "cm", "MMT": "mm"}
_UNIT_CODES |= {"MTR": "m", "INH": "in", "LTR": "l", "MLT": "ml", "DAY": "days", "ANN": "years"}
_MOST_ITEMS, _MOST_STATEMENTS, _DEEPEST, _MOST_TRIES = 12, 120, 3, 12
_OWN, _INNER, _SITE, _META, _STATE = 1.0, 0.95, 0.85, 0.85, 0.75  # trust


def declared_statements(page: Sources, headline: int | None, title: str | None) -> list[Statement]:
    found = [*islice(_of_items(page, headline), _MOST_STATEMENTS), *islice(_of_meta_tags(page), 40)]
    for state in _own_state(page, title or ""):
        found += islice(_properties(page, Item(state, {}), "", "embedded state", _STATE), 50)
    return found


def _of_items(page: Sources, headline: int | None) -> Iterator[Statement]:
    tops = [item for item in page.items_where(bool) if item.depth == 0][:100]
    own, site = [], []
    has_faq = any("faqpage" in top.types for top in tops)
    for item in [inner for top in tops for inner in (top, *_subject(top))]:
        types = " ".join(item.types)
        if _THE_SITE.search(types):
            site.append(item)
        elif not _NOT_THE_SUBJECT.search(types) and not (has_faq and "question" in types):
            rivals = sum(other.types == item.types for other in tops)
            if page.is_own(item, headline, is_alone=rivals <= 1):
                own.append(item)
    has_subject = any(item.values("offers", "recipeingredient", "headline") for item in own)
    own.sort(key=lambda item: any(name.endswith("page") for name in item.types))
    for item in own[:_MOST_ITEMS]:
        yield from _properties(page, item, "", item.means, _OWN)
    for item in site[:3]:
        for statement in _properties(page, item, item.type_name, item.means, _SITE):
            # The shop's stars are not its product's.
            if not (has_subject and "aggregateRating" in str(statement.passage)):
                yield statement


def _subject(page_item: Item) -> list[Item]:
    return [] if "faqpage" in page_item.types else page_item.items("mainentity")[:1]


def _properties(
    page: Sources, item: Item, path: str, means: str, trust: float
) -> Iterator[Statement]:
    for name, _ in zip(item.names(), page.steps, strict=False):
        key = name.lower()
        values = [] if _ELSEWHERE.match(key) or key == "mainentity" else item.values(key)
        texts = []
        for value, _ in zip(values[:30], page.steps, strict=False):
            if not isinstance(value, Item):
                texts.append(" ".join(lines(value)))
            elif counted := value.text("interactiontype") or _action(value):
                label = counted.rpartition("/")[2].removesuffix("Action") + " count"
                if count := value.text("userinteractioncount"):
                    yield _statement(page, label, [count], path, means, trust)
            elif (amount := _with_unit(value)) is not None:
                label = value.text("name", "propertyid") or name
                yield _statement(page, label, [amount], path, means, trust)
            elif opens := value.text("opens"):
                days = ", ".join(day.rpartition("/")[2] for day in value.texts("dayofweek"))
                texts.append(f"{days} {opens}-{value.text('closes') or ''}".strip())
            elif "postaladdress" in value.types or key == "address":
                texts.append(value.address_line())
                yield from _properties(page, value, f"{path} {name}", means, trust * _INNER)
            else:
                texts += value.texts("name")[:1]
                is_other = key in ("author", "creator", "publisher", "brand", "seller")
                if len(path.split()) < _DEEPEST and value is values[0]:
                    inner = _properties(page, value, f"{path} {name}", means, trust * _INNER)
                    yield from (
                        s for s in inner if not is_other or s.kind in ("phone", "email", "date")
                    )
        texts = [text for text in dict.fromkeys(texts) if 0 < len(text) <= LONGEST_VALUE]
        if texts and not (path and key in ("name", "url", "description", "id", "title")):
            statement = _statement(page, name, texts, path, means, trust)
            if statement.kind == "number" and (code := item.text(f"{key}currency", "currency")):
                statement = statement._replace(kind="money", unit=currency_code(code))
            yield statement


def _action(counter: Item) -> str | None:
    return next((action.type_name for action in counter.items("interactiontype")), None)


def _with_unit(item: Item) -> str | None:
    """The text of a PropertyValue or a QuantitativeValue."""
    if (amount := item.text("value", "maxvalue")) is None:
        return None
    unit = item.text("unittext", "unitcode", "unit", "currency") or ""
    return f"{amount} {_UNIT_CODES.get(unit, unit)}".strip()[:LONGEST_VALUE]


def _statement(
    page: Sources, name: str, texts: list[str], path: str, means: str, trust: float
) -> Statement:
    text = texts[0].removeprefix("https://schema.org/").removeprefix("http://schema.org/")
    passage = f"{'.'.join([*path.split(), name])}: {', '.join(texts)[:LONGEST_VALUE]}"
    label, kind, value, unit, whole = labelled(
        re.sub("Value$|Specification$", "", name), text, page.language or "en", page.day_first
    )
    if name.lower() == "ratingvalue" and kind == "number":
        kind = "rating"
    if re.fullmatch(r"P[\dT][\d.YMDTHS]+", text):
        kind, value, unit, whole = "duration", read_minutes(text) or 0, "minutes", ""
        trust *= bool(value)
    elif re.fullmatch(r"\d{1,7}\.\d+", text):
        kind, value, whole = "rating" if kind == "rating" else "number", float(text), ""
    elif kind == "date":
        whole = ""
    context = " ".join(label_words(path)[::-1])
    if name == "address" or (whole and texts[1:]):
        kind, value, unit, whole = "text", text, None, ""
    listed = texts if texts[1:] and kind == "text" else value
    return Statement(label, context, kind, listed, unit, whole, passage, means, round(trust, 2))


def _of_meta_tags(page: Sources) -> Iterator[Statement]:
    tags = page.document.meta
    for name in tags:
        if name in page.item_properties or _FOR_BROWSERS.search(name):
            continue
        # Twitter's cards and Slack show such pairs.
        label = tags.get(name.replace("data", "label"), "") if name[:12] == "twitter:data" else name
        if not name.startswith("twitter:label") and len(tags[name]) <= LONGEST_VALUE:
            texts = list(page.meta(name))
            if name == "article:tag":  # the one that is usually repeated
                repeated = page.tree.css('meta[property="article:tag"]')[:30]
                texts = [text_of(tag.attrs.sget("content")) for tag in repeated] or texts
            if texts and "://" not in texts[0]:
                yield _statement(page, _PREFIX.sub("", label), texts, "", "meta tag", _META)


def _own_state(page: Sources, title: str) -> Iterator[dict[str, Any]]:
    """The object that bears the page's headline. The rest of the state is not even decoded."""
    spellings = {json.dumps(title), json.dumps(title, ensure_ascii=False)} if title[3:] else ()
    for script in page.tree.css('script[type="application/json"],script:not([type],[src])')[:100]:
        code = script.text()[:MAX_JSON_LENGTH]
        at = max((code.find(f":{spelling}") for spelling in spellings), default=-1)
        start = at
        for _ in range(_MOST_TRIES if at > 0 else 0):
            if (start := code.rfind("{", 0, start)) < 0:
                break
            with suppress(ValueError, RecursionError):
                state, end = json.JSONDecoder().raw_decode(code, start)
                if end > at:
                    yield state
                    return
