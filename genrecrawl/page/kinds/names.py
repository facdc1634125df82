"""The kinds of page, and the names that users give them."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from genrecrawl.errors import unknown_name
from genrecrawl.text.plurals import singular
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.vectors import embed

# The values of a row's `kind`.
KINDS = (
    *("article", "recipe", "product", "collection", "listing", "forum", "documentation"),
    *("service", "job", "event", "course", "faq", "paper"),
)
JUNK = ("home", "login", "search", "error")  # results only when asked for
OTHER = "other"
# All that a page's markup tells apart. Those that are not among KINDS give a row no kind.
PAGE_KINDS = (*KINDS, *JUNK, "biography", "legal", OTHER)
WORDS_FILE = "kind_words.npy"

_ENDING = re.compile(r"(?<=\w{4})(?:[aeo]r|en|[aeio])$")
PAGE_WORDS = frozenset({"page", "pages", "pagina", "paginas", "seiten", "sidor", "strani"})
_HEAD_FIRST = frozenset({"ca", "es", "fr", "it", "pt", "ro"})  # a noun precedes what narrows it


def likeliest_kind(probabilities: Mapping[str, float]) -> str | None:
    """One of `KINDS`, or None if the page is more likely to be none of them."""
    likeliest = max(KINDS, key=lambda kind: probabilities.get(kind, 0.0))
    rest = sum(share for kind, share in probabilities.items() if kind not in KINDS)
    return likeliest if probabilities.get(likeliest, 0.0) > rest else None


def kind_name(name: str) -> str:
    """The one of `KINDS` that a user means: "Recipes", "job-offer" or "JobPosting"."""
    kind = known_kind(name)
    if kind == "news":
        return "article"
    if kind not in KINDS:
        raise unknown_name("kind", name, KINDS)
    return kind


def known_kind(phrase: str) -> str | None:
    """The learnt kind that the whole phrase names, if any."""
    kinds, tokens = _by_key(), words(re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", phrase))
    return kinds.get(_key(tokens)) or kinds.get(_key([t for t in tokens if t not in PAGE_WORDS]))


def meant_kind(name: str, description: str = "") -> str | None:
    """The learnt kind that a user's name and description clearly mean, if there is one."""
    return None if description else known_kind(name)


def kind_synonyms(kind: str, language: str | None = None) -> list[str]:
    """A learnt kind's names, the commonest first: in all languages, or in one or else English."""
    names = listed_names().get(kind, {})
    chosen = [names.get(language) or names["en"]] if names and language else names.values()
    return [name for line in chosen for name in line.split(", ")]


def kind_likeness(phrase: str, language: str = "en") -> float:
    """The probability that a phrase names a kind of page, and not a subject, by its head noun."""
    if known_kind(phrase):
        return 1.0
    head = (head_phrase(phrase, language) or [""])[0 if language in _HEAD_FIRST else -1]
    if fold(head) in PAGE_WORDS:
        return 1.0
    weights = _word_weights()
    return float(1 / (1 + np.exp(-embed([head])[0] @ weights[:-1] - weights[-1])))


def head_phrase(phrase: str, language: str) -> list[str]:
    """The first run of words without a function word: "notes" in "the notes of a meeting"."""
    head: list[str] = []
    for word in re.findall(r"\w+", phrase.lower()):
        if fold(word) not in stopwords(language):
            head.append(word)
        elif head:
            break
    return head


@cache
def listed_names() -> dict[str, dict[str, str]]:
    """By kind and language."""
    return tomllib.loads(
        files("genrecrawl").joinpath("data", "models", "kind_names.toml").read_text("utf-8")
    )


@cache
def _by_key() -> dict[str, str]:
    names = [(name, kind) for kind in listed_names() for name in (kind, *kind_synonyms(kind))]
    return {_key(words(name)): kind for name, kind in reversed(names)}


def _key(tokens: list[str]) -> str:
    return "".join(
        token if token == "news" else _ENDING.sub("", singular(token, "en")) for token in tokens
    )


@cache
def _word_weights() -> np.ndarray:
    with files("genrecrawl").joinpath("data", "models", WORDS_FILE).open("rb") as file:
        return np.asarray(np.load(file))
