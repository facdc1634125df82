"""What the user looks for: a kind of page, a subject and a language."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from genrecrawl.want.conditions import HOST, PRESENT, Condition

ANY_LANGUAGE = "any"
PLN_STEPS = ("stopwords", "stem", "plural")  # of the published methods' analysis
# Left out of stored topics while empty, so that a topic without them is stored as it always was.
_OPTIONAL = (
    *("kind", "languages", "want", "since", "until"),
    *("subject", "exclude", "where", "columns", "selectors", "not_applied", "queries"),
)


@dataclass(frozen=True)
class Topic:
    name: str
    genre: tuple[str, ...] = ()  # most telling first, spelt as the user spelt them
    content: tuple[str, ...] = ()
    language: str = "en"  # of the terms
    description: str = ""
    seeds: tuple[str, ...] = ()
    analysis: tuple[str, ...] = ()  # of PLN_STEPS
    kind: tuple[str, ...] = ()  # known kinds' names, or any phrases; a result is of one of them
    languages: tuple[str, ...] = ()  # of the results, as ISO 639-1 codes, or ANY_LANGUAGE alone
    want: str = ""  # the sentence from which the topic was worked out, if any
    since: str = ""  # the first and the last day on which a result was published, in ISO 8601
    until: str = ""
    subject: tuple[str, ...] = ()  # phrases; a result is about one of them, in all of its parts
    exclude: tuple[str, ...] = ()  # phrases; a result is about none of them
    where: tuple[str, ...] = ()  # conditions on fields and columns, such as "price < 50"
    columns: tuple[str, ...] = ()  # of the table, in the user's words
    selectors: tuple[tuple[str, str], ...] = ()  # a column's name, and its "css:..." or "xpath:..."
    not_applied: tuple[str, ...] = ()  # the parts of the sentence that none of the above holds
    queries: tuple[str, ...] = ()  # web searches to try before those made from the terms

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(map(Condition.parse, self.where))

    @property
    def allowed_hosts(self) -> tuple[str, ...]:
        """Results are on these or their subdomains; empty for any."""
        return self._hosts("=")

    @property
    def denied_hosts(self) -> tuple[str, ...]:
        return self._hosts("!=")

    @property
    def terms(self) -> tuple[str, ...]:
        """The genre's terms, then the content's."""
        return (*self.genre, *self.content)

    @property
    def asks_for_something(self) -> bool:
        limits = self.exclude, self.where, self.since, self.until, self.languages
        return any((self.kind, self.terms, *limits))

    @property
    def result_languages(self) -> tuple[str, ...]:
        """The languages that a result may be in; empty for any."""
        if self.languages:
            return () if ANY_LANGUAGE in self.languages else self.languages
        return (self.language,) if self.kind or self.want else ()

    def without_table(self) -> Self:
        """Without the parts that the judge does not see."""
        return replace(self, since="", until="", where=(), columns=(), selectors=())

    def to_dict(self) -> dict[str, Any]:
        given = {k: v for k, v in asdict(self).items() if v or k not in _OPTIONAL}
        if self.selectors:
            given["selectors"] = dict(self.selectors)
        return {k: list(v) if isinstance(v, tuple) else v for k, v in given.items()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. What users write goes through `load_topic` instead."""
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in data.items()
        }
        return cls(**{**fields, "selectors": tuple(data.get("selectors", {}).items())})

    def _hosts(self, operator: str) -> tuple[str, ...]:
        named = (c for c in self.conditions if (c.column, c.operator) == (HOST, operator))
        return tuple(host for c in named for host in c.choices if host != PRESENT)
