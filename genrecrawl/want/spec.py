"""What a run looks for and by which method: all that is needed to score its pages again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from genrecrawl.want.topic import Topic

METHODS = ("adaptive", "classic")
WHOLE_SITE = "site"  # the method of `crawl site`, which has no topic to judge by


@dataclass(frozen=True)
class Options:
    """Choices that the publications leave open. None stands for the method's default."""

    policy: str | None = None
    heuristic: str | None = None  # how seed queries are made from the terms
    count: int | None = None  # of the seeds that those queries are to find
    genre_weight: float | None = None
    url_weight: float | None = None
    replace_boost: bool | None = None  # whether a boost may also lower a priority

    def to_dict(self, *names: str) -> dict[str, Any]:
        """Those that are set, of the named options or of all."""
        values = {name: getattr(self, name) for name in names or vars(self)}
        return {name: value for name, value in values.items() if value is not None}


@dataclass(frozen=True)
class Spec:
    topic: Topic
    method: str = "adaptive"
    threshold: float | str | None = None  # a number, a strategy's name, or the method's default
    options: Options = Options()
    examples: Mapping[str, Any] | None = None  # JSON data drawn from example pages, if any

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "topic": self.topic.to_dict(), "options": self.options.to_dict()}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        topic, options = Topic.from_dict(stored["topic"]), Options(**stored.get("options", {}))
        return cls(**{**stored, "topic": topic, "options": options})
