"""What a user asks of a run, from the options of `export` and of `read_results`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from genrecrawl.dataset.filters import RowFilter
from genrecrawl.errors import UserError
from genrecrawl.page.kinds.names import KINDS, known_kind
from genrecrawl.store.run import Run
from genrecrawl.want.dates import day_first_readings, parse_date
from genrecrawl.want.request import requested_topic
from genrecrawl.want.topic import ANY_LANGUAGE, Topic
from genrecrawl.want.topics.files import split_terms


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
        want: str = "",
        topic: str | None = None,
        kind: str = "",
        content: str = "",
        language: str = "",
        exclude: str | Iterable[str] = "",
        where: str | Iterable[str] = "",
        columns: str | Iterable[str] = "",
        since: str = "",
        until: str = "",
        skip_opt_out: bool = False,
        evidence: bool = False,
        chunks: int | None = None,
        changed_since: str | None = None,
    ) -> Self:
        """`kind` and `language` are part of `want` or `content`, and else narrow the rows."""
        if chunks is not None and chunks < 1:
            raise UserError("--chunks must be 1 or more.")
        own = run.spec.topic if run.spec else None
        is_field = all(known_kind(name) in KINDS for name in split_terms(kind))
        has_no_topic = own is None and topic is None
        if want or content or (has_no_topic and kind and (exclude or not is_field)):
            language = language or ("" if want or content else ANY_LANGUAGE)
            chosen = requested_topic(
                own, want=want, topic=topic, kind=kind, content=content, language=language
            )
            wanted = RowFilter.parse("", "", since, until, skip_opt_out, where)
        else:
            wanted = RowFilter.parse(kind * is_field, language, since, until, skip_opt_out, where)
            chosen = requested_topic(own, topic=topic)
            if chosen and not is_field:
                chosen = replace(chosen, kind=tuple(split_terms(kind)))
            if chosen and language and not everything:
                chosen = _also_in(chosen, wanted.languages)
        if exclude and not (chosen := requested_topic(chosen, exclude=exclude)):
            raise UserError("--exclude narrows a request. Add --want, --topic or --kind.")
        names = split_terms(columns) if isinstance(columns, str) else list(columns)
        at = None if changed_since is None else _time(changed_since)
        return cls(everything, chosen, wanted, tuple(names), evidence, chunks, at)


def _time(text: str) -> float:
    readings = day_first_readings([text])
    if len(readings) != 1 or (moment := parse_date(text, readings.pop())) is None:
        cure = "Write 2024-05-31 or 2024-05-31T22:00:00Z."
        raise UserError(f"--changed-since {text[:80]!r} is not a clear date or time. {cure}")
    return moment.timestamp()


def _also_in(topic: Topic, languages: tuple[str, ...]) -> Topic:
    """A topic that can give pages in these languages, or in any if there are none."""
    admitted = set(topic.result_languages)
    if not admitted or (languages and admitted.issuperset(languages)):
        return topic
    return replace(topic, languages=languages or (ANY_LANGUAGE,))
