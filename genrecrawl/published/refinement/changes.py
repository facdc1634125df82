"""What a refinement does to a topic, and why."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from genrecrawl.want.topic import Topic

Side = Literal["genre", "content"]
SIDES: tuple[Side, ...] = ("genre", "content")


class Change(NamedTuple):
    side: Side
    action: Literal["add", "remove", "reread"]  # a term that is reread keeps its spelling
    term: str
    reason: str

    def __str__(self) -> str:
        sign = {"add": "+", "remove": "-", "reread": "~"}[self.action]
        return f"{sign} {self.side:<7}  {self.term}: {self.reason}"


class Refinement(NamedTuple):
    topic: Topic
    changes: list[Change]
    note: str = ""  # why no term changed, if none did


def terms_of(topic: Topic, side: Side) -> tuple[str, ...]:
    return topic.genre if side == "genre" else topic.content


def apply(topic: Topic, changes: Sequence[Change], if_none: str) -> Refinement:
    """New terms go last, as the user's own are the more telling."""

    def revised(side: Side) -> tuple[str, ...]:
        own = [change for change in changes if change.side == side]
        removed = {change.term for change in own if change.action == "remove"}
        kept = [term for term in terms_of(topic, side) if term not in removed]
        return (*kept, *(change.term for change in own if change.action == "add"))

    refined = replace(topic, genre=revised("genre"), content=revised("content"))
    ordered = sorted(changes, key=lambda change: SIDES.index(change.side))
    return Refinement(refined, ordered, "" if changes else if_none)
