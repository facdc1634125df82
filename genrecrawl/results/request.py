"""What a user asks of a run, from the options of `export` and of `read_results`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from genrecrawl.dataset.filters import RowFilter
from genrecrawl.errors import UserError
from genrecrawl.page.kinds.names import KINDS, known_kind
from genrecrawl.store.run import Run
from genrecrawl.want.dates import parse_moment
from genrecrawl.want.request import requested_topic
from genrecrawl.want.topic import ANY_LANGUAGE, Topic
from genrecrawl.want.topics.files import split_terms

ROW_OPTIONS = ("since", "until", "skip_opt_out", "evidence", "chunks", "changed_since")


@dataclass(frozen=True)
class Request:
    everything: bool = False  # every page, relevant or not
    topic: Topic | None = None  # in place of the run's
    wanted: RowFilter = field(default_factory=RowFilter)  # overrules the topic's conditions
    columns: tuple[str, ...] = ()  # exactly these; a topic's columns join all the fields
    evidence: bool = False
    chunk_words: int | None = None
    changed_since: float | None = None

    @classmethod
    def parse(
        cls,
        run: Run,
        everything: bool = False,
        *,
        exclude: str | Iterable[str] = "",
        where: str | Iterable[str] = "",
        columns: str | Iterable[str] = "",
        since: str = "",
        until: str = "",
        skip_opt_out: bool = False,
        evidence: bool = False,
        chunks: int | None = None,
        changed_since: str | None = None,
        **asked: Any,
    ) -> Self:
        """`asked` are the other options of `requested_topic`."""
        if chunks is not None and chunks < 1:
            raise UserError("--chunks must be 1 or more.")
        topic, kinds, languages = _asked_for(run.topic, bool(exclude), **asked)
        wanted = RowFilter.parse(kinds, languages, since, until, skip_opt_out, where)
        if topic and languages and not everything:
            topic = _also_in(topic, wanted.languages)
        if exclude and not (topic := requested_topic(topic, exclude=exclude)):
            raise UserError("--exclude narrows a request. Add --want, --topic or --kind.")
        names = split_terms(columns) if isinstance(columns, str) else list(columns)
        moment = None if changed_since is None else parse_moment("--changed-since", changed_since)
        at = moment.timestamp() if moment else None
        return cls(everything, topic, wanted, tuple(names), evidence, chunks, at)


def _asked_for(
    own: Topic | None, needs_topic: bool, kind: str = "", language: str = "", **source: Any
) -> tuple[Topic | None, str, str]:
    """The topic, and the kinds and languages that are no part of it but narrow its rows."""
    if source.get("want") or source.get("content"):
        return requested_topic(own, kind=kind, language=language, **source), "", ""
    topic = requested_topic(own, **source)
    rows_tell = all(known_kind(name) in KINDS for name in split_terms(kind))
    if kind and not topic and (needs_topic or not rows_tell):
        return requested_topic(kind=kind, language=language or ANY_LANGUAGE), "", ""
    if topic and not rows_tell:
        return replace(topic, kind=tuple(split_terms(kind))), "", language
    return topic, kind, language


def _also_in(topic: Topic, languages: tuple[str, ...]) -> Topic:
    """A topic that can give pages in these languages, or in any if there are none."""
    admitted = set(topic.result_languages)
    if not admitted or (languages and admitted.issuperset(languages)):
        return topic
    return replace(topic, languages=languages or (ANY_LANGUAGE,))
