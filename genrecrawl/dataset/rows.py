"""One page as a row of a dataset: each field's name, type and meaning, in the order of export."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    NamedTuple,
    TypedDict,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

from genrecrawl.fields.data import Data
from genrecrawl.judge.contract import Evidence, Verdict
from genrecrawl.page.record import Page
from genrecrawl.page.rights import opt_outs
from genrecrawl.page.visit import Visit


class Row(TypedDict, total=False):
    """An export has every field."""

    rank: Annotated[int, "The place among the results, best first"]
    url: Annotated[str, "The address after redirects"]
    title: Annotated[str, "The page's title"]
    relevant: Annotated[bool, "Whether the page is judged relevant"]
    band: Annotated[str | None, "For a relevant page: sure, or check if it deserves a look"]
    score: Annotated[float, "Relevance, from 0 to 1"]
    genre_score: Annotated[float, "How well the kind of page fits, from 0 to 1"]
    content_score: Annotated[float, "How well the subject fits, from 0 to 1"]
    label: Annotated[bool | None, "The user's answer, if one was given"]
    model_label: Annotated[bool | None, "A language model's answer, which can be wrong"]
    model_reason: Annotated[str | None, "The reason that the model gave"]
    labelled_by: Annotated[str | None, "Whose answer counts: user, or model-labelled by NAME"]
    genre_terms: Annotated[list[str], "The genre terms that matched"]
    content_terms: Annotated[list[str], "The content terms that matched"]
    snippet: Annotated[str, "The passage that best shows the match"]
    duplicates: Annotated[list[str], "The URLs of its copies"]
    sub_pages: Annotated[list[str], "The URLs of its sub-pages"]
    redirected_from: Annotated[list[str], "The URLs that redirect to it"]
    duplicate_of: Annotated[str | None, "The page of which this is a copy"]
    part_of: Annotated[str | None, "The page of which this is a sub-page"]
    source: Annotated[str, "How it was found: seed, link, search, sitemap or archive"]
    found_on: Annotated[str | None, "The linking page, or the search query"]
    depth: Annotated[int, "The number of links from a seed or a search hit"]
    media_type: Annotated[str, "Such as text/html"]
    truncated: Annotated[bool, "Whether the page's body was cut short"]
    fetched_at: Annotated[str, "ISO 8601, in UTC"]
    kind: Annotated[str | None, "The kind of page, such as article, recipe or product"]
    language: Annotated[str | None, "The text's language, as an ISO 639-1 code"]
    headline: Annotated[str | None, "The title without the site's name"]
    author: Annotated[str | None, "The authors' names, joined by a semicolon and a space"]
    published: Annotated[str | None, "The day of publication, in ISO 8601"]
    license: Annotated[str | None, "The URL of the licence that the page declares"]
    opt_out: Annotated[list[str], "What the page or its site reserves against mining or AI"]
    data: Annotated[Data | None, "The fields of its kind, such as ingredients or a price"]
    text: Annotated[str | None, "The main text, without menus"]
    markdown: Annotated[
        str | None, "The main text with its headings, lists, tables, code and links"
    ]


class Field(NamedTuple):
    type: Any  # that of a value which is not None; itself None if only the values can tell
    meaning: str


def without_none(hint: Any) -> Any:
    if get_origin(hint) not in (Union, UnionType):
        return hint
    return reduce(or_, (option for option in get_args(hint) if option is not NoneType))


def members(hint: Any) -> dict[str, Any]:
    """The types in a TypedDict, by name. A union of them is one struct with the members of all."""
    options = map(get_type_hints, get_args(hint) or [hint])
    return {name: without_none(inner) for option in options for name, inner in option.items()}


def _field(annotation: Any) -> Field:
    hint, meaning = get_args(annotation)
    return Field(without_none(hint), meaning)


FIELDS = {name: _field(hint) for name, hint in get_type_hints(Row, include_extras=True).items()}
DATA_FIELDS = {name: Field(hint, "A key of data") for name, hint in members(Data).items()}


def page_fields(page: Page) -> Row:
    """The text and the fields that need no topic and no run."""
    return {
        "url": page.url,
        "title": page.title,
        "media_type": page.media_type,
        "truncated": page.truncated,
        "kind": page.kind,
        "language": page.language,
        "headline": page.fields.get("headline"),
        "author": page.fields.get("author"),
        "published": page.fields.get("published"),
        "license": page.license,
        "opt_out": opt_outs(page),
        "data": page.fields.get("data"),
        "text": page.main_text,
        "markdown": page.markdown,
    }


def page_row(visit: Visit, page: Page, verdict: Verdict, evidence: Evidence) -> Row:
    """The one way from a page to its row. Only a collection knows of copies, labels and ranks."""
    row: Row = {
        "url": visit.url,
        "relevant": bool(verdict.relevant),
        "band": verdict.band,
        "score": round(float(verdict.score), 6),
        "genre_score": round(float(verdict.genre_score), 6),
        "content_score": round(float(verdict.content_score), 6),
        "genre_terms": list(evidence.genre_terms),
        "content_terms": list(evidence.content_terms),
        "snippet": evidence.snippet,
        "label": None,
        "model_label": None,
        "model_reason": None,
        "labelled_by": None,
        "duplicates": [],
        "sub_pages": [],
        "redirected_from": [],
        "duplicate_of": None,
        "part_of": verdict.part_of,
        "source": visit.source.value,
        "found_on": visit.found_on,
        "depth": visit.depth,
        "fetched_at": iso_time(visit.fetched_at),
    }
    return cast(Row, {**page.fields.get("own", {}), **in_field_order(page_fields(page) | row)})


def in_field_order(row: Mapping[str, Any]) -> Row:
    return cast(Row, {name: row[name] for name in FIELDS if name in row})


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
