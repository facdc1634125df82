"""What a run looks for and by which method: all that is needed to score its pages again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from genrecrawl.core.topic import Topic

METHODS = ("adaptive", "classic")


@dataclass(frozen=True)
class Spec:
    topic: Topic
    method: str = "adaptive"
    threshold: float | str | None = None  # a number, a strategy's name, or the method's default
    options: Mapping[str, Any] = field(default_factory=dict)  # choices the publications leave open
    examples: Mapping[str, Any] | None = None  # JSON data drawn from example pages, if any

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "topic": self.topic.to_dict(), "options": dict(self.options)}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "topic": Topic.from_dict(stored["topic"])})
