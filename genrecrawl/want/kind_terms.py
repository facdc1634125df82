"""Genre terms for the kinds, for the parts of a crawl that know pages only by words."""

import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import chain, zip_longest

from genrecrawl.page.kinds.names import kind_synonyms
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.genres import genre_terms


def kind_terms(kind: str, language: str) -> list[str]:
    """The most telling first. A language that has none gets the English ones."""
    listed = _listed()
    if terms := listed.get(language, listed["en"]).get(kind):
        return terms.split(", ")
    names = kind_synonyms(kind, language) or [kind.partition(": ")[0]]  # without its description
    return list(dict.fromkeys([*names, *genre_terms(names, language)]))


def with_genre_terms(topic: Topic) -> Topic:
    """For searching and for choosing links: a topic that has only a kind gets its terms."""
    if topic.genre or not topic.kind:
        return topic
    in_turn = chain(*zip_longest(*(kind_terms(kind, topic.language) for kind in topic.kind)))
    return replace(topic, genre=tuple(dict.fromkeys(filter(None, in_turn))))


@cache
def _listed() -> dict[str, dict[str, str]]:
    resource = files("genrecrawl").joinpath("data", "models", "kind_terms.toml")
    return tomllib.loads(resource.read_text(encoding="utf-8"))
