"""What the user looks for: a kind of page, a subject and a language."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from genrecrawl.text.analyzer import Analyzer

ANY_LANGUAGE = "any"
# Left out of stored topics while empty, so that a topic without them is stored as it always was.
_OPTIONAL = (
    *("kind", "languages", "want", "since", "until"),
    *("subject", "exclude", "where", "columns"),
)


@dataclass(frozen=True)
class Topic:
    name: str
    genre: tuple[str, ...] = ()  # most telling first, spelt as the user spelt them
    content: tuple[str, ...] = ()
    language: str = "en"  # of the terms
    description: str = ""
    seeds: tuple[str, ...] = ()
    analysis: tuple[str, ...] = ()  # of the analyzer's PLN_STEPS
    kind: tuple[str, ...] = ()  # of the page-kind model's KINDS; a result is of any of them
    languages: tuple[str, ...] = ()  # of the results, as ISO 639-1 codes, or ANY_LANGUAGE alone
    want: str = ""  # the sentence from which the topic was worked out, if any
    since: str = ""  # the first and the last day on which a result was published, in ISO 8601
    until: str = ""
    subject: tuple[str, ...] = ()  # phrases; a result is about one of them, in all of its parts
    exclude: tuple[str, ...] = ()  # phrases; a result is about none of them
    where: tuple[str, ...] = ()  # conditions on fields and columns, such as "price < 50"
    columns: tuple[str, ...] = ()  # of the table, in the user's words

    @property
    def terms(self) -> tuple[str, ...]:
        """The genre's terms, then the content's."""
        return (*self.genre, *self.content)

    @property
    def result_languages(self) -> tuple[str, ...]:
        """The languages that a result may be in; empty for any."""
        if self.languages:
            return () if ANY_LANGUAGE in self.languages else self.languages
        return (self.language,) if self.kind or self.want else ()

    def analyzer(self) -> Analyzer:
        """The analysis that this topic's terms and pages both go through."""
        return Analyzer.with_pln(self.language, self.analysis)

    def to_dict(self) -> dict[str, Any]:
        given = {k: v for k, v in asdict(self).items() if v or k not in _OPTIONAL}
        return {k: list(v) if isinstance(v, tuple) else v for k, v in given.items()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. What users write goes through `load_topic` instead."""
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in data.items()
        }
        return cls(**fields)
