"""What the user looks for: a kind of page and a subject, each as a list of terms."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from genrecrawl.text.analyzer import Analyzer


@dataclass(frozen=True)
class Topic:
    name: str
    genre: tuple[str, ...]  # most telling first, spelt as the user spelt them
    content: tuple[str, ...]
    language: str = "en"
    description: str = ""
    seeds: tuple[str, ...] = ()
    analysis: tuple[str, ...] = ()  # of the analyzer's PLN_STEPS

    @property
    def terms(self) -> tuple[str, ...]:
        """The genre's terms, then the content's."""
        return (*self.genre, *self.content)

    def analyzer(self) -> Analyzer:
        """The analysis that this topic's terms and pages both go through."""
        return Analyzer.with_pln(self.language, self.analysis)

    def to_dict(self) -> dict[str, Any]:
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. What users write goes through `topic_file` instead."""
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in data.items()
        }
        return cls(**fields)
