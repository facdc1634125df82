"""What speaks for a page's being of a named kind: its words, and the kinds that were learnt."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.kind.features import LOG_ODDS_STEP, MEANING_STEP, ZONE_END, ZONES, Records
from genrecrawl.judge.kind.genres import DIMENSIONS, GENRES
from genrecrawl.page.kinds.names import (
    JUNK,
    OTHER,
    PAGE_KINDS,
    PAGE_WORDS,
    head_phrase,
    kind_synonyms,
    known_kind,
    listed_names,
)
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import fold
from genrecrawl.text.vectors import Vectors, embed

Columns = dict[str, Vectors]  # by name, a value for each page

_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "sv")
_MOST_WORDS, _MOST_WORDINGS, _LONGEST_NAME = 8, 3, 4
_STEM = 6
_BY_MARKUP = (0.2, 0.75)  # the least and the most that markup counts beside wording
_FULL_PAGE = 7.0  # the logarithms of its menus' length and its number of headings, added
_UNRELATED = 0.25  # the cosine that words reach by chance


class Wording(NamedTuple):
    """One way to say a kind. Each term is a few words, of which a page needs only one."""

    terms: list[list[str]]
    head: int  # how many of the first terms are its head phrase


@dataclass(frozen=True)
class Name:
    text: str
    known: str | None  # the learnt kind that it names
    wordings: list[Wording]
    meaning: Vectors
    # For any other name, the learnt kinds that resemble it, and how closely.
    nearest: tuple[str, float] = ("article", 0.0)
    within: tuple[str, float] = ("article", 0.0)  # named by some of its words


@lru_cache(maxsize=256)
def read_name(text: str) -> Name:
    if kind := known_kind(text):
        names = kind_synonyms(kind)
        wordings = [_wording(name) for name in names if " " in name][:_MOST_WORDINGS]
        if single := [name.lower() for name in names if " " not in name]:
            wordings.append(Wording([single], 1))
        return Name(text, kind, wordings, embed([names[0]], DIMENSIONS)[0])
    wording = _wording(text)
    said = [term for (term,) in wording.terms]
    meaning, head = embed([" ".join(said), " ".join(said[: wording.head])], DIMENSIONS)
    kinds, vectors = _learnt_names()
    closeness = np.maximum(vectors @ meaning, vectors @ head)
    nearest = kinds[closeness.argmax()], float(closeness.max())
    within = (
        (kind, (length / len(said)) ** 0.5)
        for length in range(_LONGEST_NAME, 0, -1)
        for start in range(len(said) - length + 1)
        if (kind := known_kind(" ".join(said[start : start + length])))
    )
    return Name(text, None, [wording], meaning, nearest, next(within, Name.within))


def _wording(text: str) -> Wording:
    said = re.findall(r"[^\W\d_]+", text.lower())
    language = max(_LANGUAGES, key=lambda code: sum(fold(w) in stopwords(code) for w in said))
    said = [word for word in said if fold(word) not in PAGE_WORDS]
    terms = [word for word in said if fold(word) not in stopwords(language)] or said or [text]
    head = len(head_phrase(" ".join(said), language))
    return Wording([[term] for term in terms[:_MOST_WORDS]], max(head, 1))


@cache
def _learnt_names() -> tuple[list[str], Vectors]:
    names = {name: kind for kind in listed_names() for name in kind_synonyms(kind, "en")}
    bare = [re.sub(" pages$", "", name) for name in names]
    return list(names.values()), embed(bare, DIMENSIONS)


class _Index(NamedTuple):
    words: list[str]  # each once
    stems: NDArray[np.str_]
    vectors: Vectors
    tokens: NDArray[np.int32]  # the words of all pages' zones, by their numbers
    starts: NDArray[np.intp]  # of each zone among the tokens


class Pages:
    """Records, unpacked once for any number of names."""

    def __init__(self, records: Records) -> None:
        self.kinds = records["kinds"] * np.float32(LOG_ODDS_STEP)
        self.genres = records["genres"] * np.float32(LOG_ODDS_STEP)
        self.meanings = records["meaning"] * np.float32(MEANING_STEP)
        self.sizes = records["sizes"].astype(np.float32)
        self._zones = records["words"]

    @cached_property
    def _index(self) -> _Index:
        # Each zone begins with the mark that ends the one before it, so that none is empty.
        tokens = ZONE_END.join([b"", *self._zones.tolist()]).split()
        rows = {token: row for row, token in enumerate(dict.fromkeys(tokens))}
        words = [token.decode() for token in rows]
        numbers = np.fromiter(map(rows.__getitem__, tokens), np.int32, len(tokens))
        stems = np.array([fold(word)[:_STEM] for word in words])
        return _Index(words, stems, embed(words, DIMENSIONS), numbers, np.flatnonzero(numbers == 0))

    @property
    def words(self) -> list[str]:
        return self._index.words

    def __len__(self) -> int:
        return len(self.kinds)

    def likeness(self, term: list[str]) -> Vectors:
        """Of each of `words` to the term, from 0 to 1."""
        cosines = (self._index.vectors @ embed(term, DIMENSIONS).T).max(axis=1)
        cosines[np.isin(self._index.stems, [fold(word)[:_STEM] for word in term])] = 1
        return ((cosines - _UNRELATED) / (1 - _UNRELATED)).clip(0, 1)  # type: ignore[no-any-return]

    def mentions(self, term: list[str]) -> Vectors:
        """For each page and zone, the likeness of its likest word."""
        found = np.maximum.reduceat(self.likeness(term)[self._index.tokens], self._index.starts)
        return found.reshape(-1, len(ZONES))

    def share(self, *kinds: str) -> Vectors:
        """The probability of being of one of these `PAGE_KINDS`."""
        shares = sigmoid(self.kinds[:, list(map(PAGE_KINDS.index, kinds))])
        return np.asarray(shares.sum(axis=1).clip(0, 1))

    def learnt(self, kind: str) -> Vectors:
        """The log odds of a learnt kind. The barer a page, the more its wording decides."""
        markup, wording = self.by_model(kind)
        if markup is None or wording is None:
            return wording if markup is None else markup  # type: ignore[return-value]
        share = (self.sizes[:, 1:].sum(axis=1) / _FULL_PAGE).clip(*_BY_MARKUP)
        both = share * markup + (1 - share) * wording
        # A page that its markup gives this kind has it, as its row will say.
        return np.asarray(np.where(markup > 0, np.maximum(markup, both), both))

    def by_model(self, kind: str) -> tuple[Vectors | None, Vectors | None]:
        """The log odds by a page's markup and by its wording, where those tell the kind."""
        return (
            self.kinds[:, PAGE_KINDS.index(kind)] if kind in PAGE_KINDS else None,
            self.genres[:, GENRES.index(kind)] if kind in GENRES else None,
        )


def evidence(name: Name, pages: Pages) -> Columns:
    """All that each page shows by itself. The weights of the columns are learnt."""
    text, around, headings = pages.sizes.T
    columns = {
        "meaning": pages.meanings @ name.meaning,
        "text": text,
        "around": around,
        "headings": headings,
        "junk": pages.share(*JUNK) * {name.known, name.within[0]}.isdisjoint(JUNK),
        "listing": pages.share("listing", "collection"),
        "article": pages.share("article"),
        "other": pages.share(OTHER),
    }
    found = [np.array([pages.mentions(term) for term in terms]) for terms, _ in name.wordings]
    whole = np.max([mentions.mean(axis=0) for mentions in found], axis=0)
    columns |= _by_zone("all words", whole)
    nothing = np.zeros(len(pages), np.float32)
    if name.known:
        markup, wording = pages.by_model(name.known)
        return columns | {
            "learnt": pages.learnt(name.known),
            "has markup": nothing + (markup is not None),
            "has wording": nothing + (wording is not None),
        }
    mentions, head = found[0], name.wordings[0].head
    columns |= _by_zone("any word", mentions.max(axis=0))
    columns |= _by_zone("head", mentions[:head].mean(axis=0))
    columns["all words anywhere"] = mentions.max(axis=2).mean(axis=0)
    columns["head anywhere"] = mentions[:head].max(axis=2).min(axis=0)
    columns["words"] = nothing + np.log(len(mentions), dtype=np.float32)
    for relation, (kind, closeness) in ("nearest", name.nearest), ("within", name.within):
        odds = pages.learnt(kind)
        columns[relation] = nothing + closeness
        columns[f"{relation} kind"] = closeness**2 * sigmoid(odds)
        columns[f"{relation} odds"] = closeness**2 * odds
    return columns


def _by_zone(name: str, values: Vectors) -> Columns:
    return {f"{name} in {zone}": values[:, at] for at, zone in enumerate(ZONES)}


def sigmoid(log_odds: NDArray[np.floating]) -> Vectors:
    return (0.5 + 0.5 * np.tanh(log_odds / 2)).astype(np.float32)
