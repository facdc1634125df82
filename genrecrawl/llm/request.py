"""A sentence as a language model reads it: the same `Topic` as the local parser's, and queries."""

import json
from contextlib import suppress
from dataclasses import replace
from datetime import date

from genrecrawl.errors import UserError, printable
from genrecrawl.llm.service import NoAnswer, Service, fits, record
from genrecrawl.page.kinds.names import KINDS
from genrecrawl.text.tokens import words
from genrecrawl.want.conditions import read_conditions
from genrecrawl.want.request import overruled
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import plain_words, read_languages
from genrecrawl.want.topics.genres import with_kinds

_TASK = f"""You turn a request for web pages into settings for a crawler. You get the request, and \
a simple parser's reading of it. Reply in JSON with that reading, corrected. Add nothing that the \
request does not ask for, and keep its language.

kind: the kinds of page wanted. Use these names where one fits, and else a short phrase: \
{", ".join(KINDS)}.
subject: what a page is to be about, as short phrases in the usual words. One of them must hold.
exclude: what a page must not be about, as short phrases.
languages: of the pages, as ISO 639-1 codes, or "any".
where: conditions, each a column, one of < <= = != >= >, and a value: "price < 50 USD", \
"total_minutes <= 30", "published >= 2024-01-31", "host = example.org".
columns: the values that the user wants from each page.
not_applied: parts of the request that none of these can hold.
queries: up to six different web searches of a few words that would find such pages."""
_PARTS = ("kind", "subject", "exclude", "languages", "where", "columns", "not_applied", "queries")
_SCHEMA = record(dict.fromkeys(_PARTS, {"type": "array", "items": {"type": "string"}}))  # noqa: RUF024
_MOST, _MOST_QUERIES, _LONGEST = 30, 6, 80


def read_request(service: Service, local: Topic) -> Topic:
    """`local` is the parser's reading. It stands wherever the model gives nothing usable."""
    days = ("published >=", local.since), ("published <=", local.until)
    reading = {part: list(getattr(local, part)) for part in _PARTS}
    reading["where"] += [f"{limit} {day}" for limit, day in days if day]
    message = (
        f"Today: {date.today()}\nRequest: {local.want}\n"
        f"Reading: {json.dumps(reading, ensure_ascii=False)}"
    )
    reply = service.fill(_TASK, lambda room: message, _SCHEMA)
    if not fits(reply, _SCHEMA):
        raise NoAnswer(service.misfit)
    kind, subject, exclude, languages, where, columns, not_applied, queries = (
        _phrases(reply[part]) for part in _PARTS
    )
    topic = replace(local, queries=queries[:_MOST_QUERIES])
    if not (kind or subject):
        return topic
    topic = replace(with_kinds(topic, kind or local.kind), not_applied=not_applied)
    if subject:
        topic = replace(topic, subject=subject, content=plain_words(subject, local.language))
    with suppress(UserError):
        topic = replace(topic, languages=read_languages(languages) or local.languages)
    conditions: list[str] = []
    for text in where:
        try:
            conditions += read_conditions(text) if text not in reading["where"] else ()
        except UserError:
            topic = replace(topic, not_applied=(*topic.not_applied, text))
    # A new condition takes the place of all on its column, so those that were kept go with it.
    kept = [text for text in where if text in reading["where"]] if conditions else []
    return overruled(topic, exclude, [*kept, *conditions], columns)


def _phrases(texts: list[str]) -> tuple[str, ...]:
    plain = (printable(" ".join(text.split())) for text in texts[:_MOST])
    return tuple(dict.fromkeys(text for text in plain if words(text) and len(text) <= _LONGEST))
