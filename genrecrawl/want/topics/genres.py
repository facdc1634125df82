"""The bundled genres: lists of terms, also for kinds that the page-kind model lacks."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.page.kinds.names import known_kind
from genrecrawl.text.language import language_code
from genrecrawl.text.tokens import words
from genrecrawl.want.text import shorten
from genrecrawl.want.topic import Topic

_LONGEST_KIND = 200
_SAME_NAME = 0.8  # lets a plural pass


class Genre(NamedTuple):
    key: str  # the same in every language
    language: str
    name: str
    description: str
    terms: list[str]


@cache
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


def genre_terms(names: Sequence[str], language: str) -> list[str]:
    """Those of the bundled genre that has one of these names, if there is one."""
    for genre in bundled_genres():
        if genre.language == language and get_close_matches(genre.name, names, cutoff=_SAME_NAME):
            return genre.terms
    return []


def with_kinds(topic: Topic, names: Sequence[str]) -> Topic:
    """The topic with the kinds that a user named: known ones, or any phrases."""
    for name in names:
        if not words(name) or len(name) > _LONGEST_KIND:
            raise UserError(f'{shorten(name)!r} is no kind of page. Write one such as "recipe".')
    return replace(topic, kind=tuple(dict.fromkeys(known_kind(name) or name for name in names)))
