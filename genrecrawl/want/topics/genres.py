"""The bundled genres: lists of terms, also for kinds that the page-kind model lacks."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from typing import NamedTuple

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.page.kinds.names import KINDS, kind_name
from genrecrawl.text.language import language_code
from genrecrawl.text.tokens import words
from genrecrawl.want.text import shorten
from genrecrawl.want.topic import Topic


class Genre(NamedTuple):
    key: str  # the same in every language
    language: str
    name: str
    description: str
    terms: list[str]


def bundled_genres() -> list[Genre]:
    folder = files("genrecrawl").joinpath("data", "genres")
    return [
        Genre(resource.name.removesuffix(".toml"), language, **entry)
        for resource in sorted(folder.iterdir(), key=lambda resource: resource.name)
        for language, entry in tomllib.loads(resource.read_text(encoding="utf-8")).items()
    ]


def find_genre(name: str, language: str | None = None) -> Genre:
    """By its name in any language, which is also the default language."""
    genres = bundled_genres()
    named = next((genre for genre in genres if words(genre.name) == words(name)), None)
    if named is None:
        raise unknown_name("genre", name, {genre.name for genre in genres})
    versions = {genre.language: genre for genre in genres if genre.key == named.key}
    code = language_code(language or named.language)
    if code not in versions:
        raise UserError(
            f"The genre {named.name!r} comes only in {' and '.join(versions)}. "
            f'Start from one of those, translate its terms and set language = "{code}".'
        )
    return versions[code]


def with_kinds(topic: Topic, names: Sequence[str]) -> Topic:
    """The topic with the kinds that a user named. One that the model lacks goes by genre terms."""
    if len(names) != 1 or _is_kind(names[0]):
        return replace(topic, kind=tuple(dict.fromkeys(map(kind_name, names))))
    [name] = names
    if any(words(genre.name) == words(name) for genre in bundled_genres()):
        return replace(topic, genre=topic.genre or tuple(find_genre(name, topic.language).terms))
    raise UserError(
        f"{unknown_name('kind', shorten(name), KINDS)} For another kind, leave out kind and "
        "list the words of such pages under genre."
    )


def _is_kind(name: str) -> bool:
    try:
        return bool(kind_name(name))
    except UserError:
        return False
