"""The kinds of page, and the names that users give them."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from genrecrawl.errors import unknown_name
from genrecrawl.text.plurals import singular
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.vectors import DIMENSIONS, embed

# The values of a row's `kind`.
KINDS = (
    *("article", "recipe", "product", "collection", "listing", "forum", "documentation"),
    *("service", "job", "event", "course", "faq", "paper"),
)
JUNK = ("home", "login", "search", "error")  # results only when asked for
OTHER = "other"
# All that a page's markup tells apart. Those that are not among KINDS give a row no kind.
PAGE_KINDS = (*KINDS, *JUNK, "biography", "legal", OTHER)
PHRASES_FILE, PHRASE_STEP = "phrases.npz", 0.1
LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "sv")  # whose function words are passed over

_CLEAR, _SLIGHT = 0.85, 0.03  # shares of a phrase's meaning
_HEAD, _DESCRIPTION = 1.5, 0.7  # how much they count beside the words of a name
_STEM = 8
_ENDING = re.compile(r"(?<=\w{4})(?:[aeo]r|en|[aeio])$")
PAGE_WORDS = frozenset({"page", "pages", "pagina", "paginas", "seiten", "sidor", "strani"})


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


class Meaning(NamedTuple):
    shares: dict[str, float]  # of the learnt kinds that it may mean; what is left is for none
    rest: list[str]  # the words of its name that nobody uses for those kinds


def meant_kind(name: str, description: str = "") -> str | None:
    """The learnt kind that a user's name and description clearly mean, if there is one."""
    shares, rest = meaning_of(name, description)
    return next((kind for kind, share in shares.items() if share >= _CLEAR and not rest), None)


def meaning_of(name: str, description: str = "") -> Meaning:
    """By a linear model: see `training/kind_phrases.py`."""
    if not description and (kind := known_kind(name)):
        return Meaning({kind: 1.0}, [])
    model, rows = _phrase_model()
    cues, meaning = phrase_cues(name, description)
    odds = np.append(meaning, 1) @ model["meaning_weights"]
    for cue in cues.keys() & rows.keys():
        odds += cues[cue] * PHRASE_STEP * model["cue_weights"][rows[cue]]
    shares = np.exp(odds - odds.max())
    shares = shares[:-1] / shares.sum()
    likely = np.flatnonzero(shares >= max(_SLIGHT, shares.max() / 5))
    rest = [
        word
        for word in re.findall(r"[^\W\d_]{2,}", name.lower())
        if (row := rows.get(word_cue(word))) is None or not model["uses"][row, likely].any()
        if is_telling(word) and not any(fold(word) in stopwords(code) for code in LANGUAGES)
    ]
    kinds = model["kinds"][likely].tolist()
    return Meaning(dict(zip(kinds, shares[likely].tolist(), strict=True)), rest)


def is_telling(word: str) -> bool:
    """Such words as "pages", "single" and "describing" go with any kind."""
    model, rows = _phrase_model()
    return word_cue(word) not in rows or not model["uses"][rows[word_cue(word)]].all()


def phrase_cues(name: str, description: str) -> tuple[dict[str, float], np.ndarray]:
    """Its words, their pairs and its head noun, with how much each counts; and its meaning."""
    cues: dict[str, float] = {}
    for text, weight in (description, _DESCRIPTION), (name, 1.0):
        said = list(map(word_cue, words(text)))
        cues |= dict.fromkeys([*said, *map(" ".join, pairwise(said))], weight)
    head = [word for word in head_phrase(name, "en") if fold(word) not in PAGE_WORDS][-1:]
    cues |= {f"{word_cue(word)}.": _HEAD for word in head}
    return cues, np.array([1, _DESCRIPTION]) @ embed([name, description], DIMENSIONS)


def word_cue(word: str) -> str:
    return word if word == "news" else singular(fold(word), "en")[:_STEM]


def kind_synonyms(kind: str, language: str | None = None) -> list[str]:
    """A learnt kind's names, the commonest first: in all languages, or in one or else English."""
    names = listed_names().get(kind, {})
    chosen = [names.get(language) or names["en"]] if names and language else names.values()
    return [name for line in chosen for name in line.split(", ")]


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
def _phrase_model() -> tuple[dict[str, np.ndarray], dict[str, int]]:
    with files("genrecrawl").joinpath("data", "models", PHRASES_FILE).open("rb") as file:
        model = dict(np.load(file))
    return model, {cue: row for row, cue in enumerate(model["cues"].tobytes().decode().split("|"))}
