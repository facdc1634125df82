"""Words that hint at a page's kind, found by their meaning in some twenty languages."""

import tomllib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from genrecrawl.text.tokens import words

_PREFIX = 7  # letters that stand for a longer word, whatever its ending


class _Index(NamedTuple):
    words: dict[str, list[str]]
    phrases: dict[str, list[tuple[str, str]]]  # by their first word


def find_cues(tokens: Sequence[str]) -> set[str]:
    """The names, from `cues.toml`, of the meanings that these folded words have."""
    index, distinct = _index(), set(tokens)
    prefixes = {token[:_PREFIX] for token in distinct}
    found = {name for prefix in prefixes & index.words.keys() for name in index.words[prefix]}
    text = f" {' '.join(tokens)} "
    for first in distinct & index.phrases.keys():
        found.update(name for phrase, name in index.phrases[first] if phrase in text)
    return found


@cache
def _index() -> _Index:
    index = _Index(defaultdict(list), defaultdict(list))
    listed = files("genrecrawl").joinpath("data", "models", "cues.toml").read_text("utf-8")
    for name, entries in tomllib.loads(listed).items():
        for first, *rest in map(words, entries.split()):
            if rest:
                index.phrases[first].append((f" {first} {' '.join(rest)} ", name))
            else:
                index.words[first[:_PREFIX]].append(name)
    return index
