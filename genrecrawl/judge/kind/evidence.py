"""What speaks for a page's being of a named kind: its words, and the kinds that were learnt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.kind.features import LOG_ODDS_STEP, MEANING_STEP, ZONE_END, ZONES, records
from genrecrawl.judge.kind.forms import FORMS
from genrecrawl.judge.kind.genres import DIMENSIONS, GENRES
from genrecrawl.page.kinds.names import (
    JUNK,
    LANGUAGES,
    OTHER,
    PAGE_KINDS,
    head_phrase,
    is_telling,
    kind_synonyms,
    meaning_of,
    meant_kind,
)
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import fold
from genrecrawl.text.vectors import Vectors, embed

Columns = dict[str, Vectors]  # by name, a value for each page

_MOST_WORDS, _MOST_WORDINGS, _LONGEST_NAME = 8, 3, 4
_STEM = 6
_LIKELY = 0.8
_FRONTS = ("software landing page", "local business", "article index")  # often a home page
_LISTS = ("listing", "collection", "article index", "directory", "event calendar", "job board")
_BY_PAGE = (0.15, 0.7)  # the least and the most that the whole page counts beside its wording
_FULL_PAGE = 7.0  # the logarithms of its menus' length and its number of headings, added
_UNRELATED = 0.25  # the cosine that words reach by chance


class Wording(NamedTuple):
    """One way to say a kind. Each term is a few words, of which a page needs only one."""

    terms: list[list[str]]
    head: int  # how many of the first terms are its head phrase


@dataclass(frozen=True)
class Name:
    text: str
    known: str | None  # the learnt kind that it clearly means
    shares: dict[str, float]  # of the learnt kinds that it may mean
    rest: list[str]  # its words that those do not account for
    wordings: list[Wording]
    meanings: Vectors  # of its name, and of its description


@lru_cache(maxsize=256)
def read_name(text: str) -> Name:
    """The text is a name, or "name: description"."""
    name, _, description = map(str.strip, text.partition(":"))
    kind, (shares, rest) = meant_kind(name, description), meaning_of(name, description)
    if description and not any(map(is_telling, name.split())):  # "pages: that show a walk"
        name = description
        rest = rest if sum(shares.values()) > _LIKELY else meaning_of(name).rest
    wordings = [_wording(name)]
    if kind:
        names = kind_synonyms(kind)
        wordings += [_wording(other) for other in names if " " in other][:_MOST_WORDINGS]
        if single := [other.lower() for other in names if " " not in other]:
            wordings.append(Wording([single], 1))
    said = " ".join(term for (term,) in wordings[0].terms)
    meanings = embed([said, f"{said} {description}"], DIMENSIONS)
    return Name(text, kind, {kind: 1.0} if kind else shares, rest[:_MOST_WORDS], wordings, meanings)


def _wording(text: str) -> Wording:
    said = re.findall(r"[^\W\d_]+", text.lower())
    language = max(LANGUAGES, key=lambda code: sum(fold(w) in stopwords(code) for w in said))
    said = [word for word in said if is_telling(word)] or said
    terms = [word for word in said if fold(word) not in stopwords(language)] or said or [text]
    head = len(head_phrase(" ".join(said), language))
    return Wording([[term] for term in terms[:_MOST_WORDS]], max(head, 1))


class _Index(NamedTuple):
    words: list[str]  # each once
    stems: NDArray[np.int64]
    vectors: Vectors
    tokens: NDArray[np.int32]  # the words of all pages' zones, by their numbers
    starts: NDArray[np.intp]  # of each zone among the tokens


def _read_words(words: Sequence[str]) -> tuple[NDArray[np.int64], Vectors]:
    """The hashes of their stems, and their vectors."""
    return np.array([hash(fold(word)[:_STEM]) for word in words]), embed(words, DIMENSIONS)


@lru_cache(maxsize=256)
def _term(*words: str) -> tuple[NDArray[np.int64], Vectors]:
    return _read_words(words)


class Pages:
    """Their kind features, unpacked once for any number of names."""

    def __init__(self, features: Sequence[bytes]) -> None:
        stored = records(features)
        self.kinds, self.genres, self.forms = (
            stored[name] * np.float32(LOG_ODDS_STEP) for name in ("kinds", "genres", "forms")
        )
        self.meanings = stored["meaning"] * np.float32(MEANING_STEP)
        self.sizes = stored["sizes"].astype(np.float32)
        self._zones = stored["words"]

    @cached_property
    def _index(self) -> _Index:
        # Each zone begins with the mark that ends the one before it, so that none is empty.
        tokens = ZONE_END.join([b"", *self._zones.tolist()]).split()
        rows = {token: row for row, token in enumerate(dict.fromkeys(tokens))}
        words = [token.decode() for token in rows]
        numbers = np.fromiter(map(rows.__getitem__, tokens), np.int32, len(tokens))
        return _Index(words, *_read_words(words), numbers, np.flatnonzero(numbers == 0))

    @property
    def words(self) -> list[str]:
        return self._index.words

    def __len__(self) -> int:
        return len(self.kinds)

    def likeness(self, term: list[str]) -> Vectors:
        """Of each of `words` to the term, from 0 to 1."""
        stems, vectors = _term(*term)
        cosines = (vectors @ self._index.vectors.T).max(axis=0)
        cosines[(stems[:, None] == self._index.stems).any(axis=0)] = 1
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
        markup, wording, form = (
            odds[:, kinds.index(kind)] if kind in kinds else None
            for odds, kinds in (
                (self.kinds, PAGE_KINDS),
                (self.genres, GENRES),
                (self.forms, FORMS),
            )
        )
        found = next(odds for odds in (form, markup, wording) if odds is not None)
        if wording is not None:
            share = (self.sizes[:, 1:].sum(axis=1) / _FULL_PAGE).clip(*_BY_PAGE)
            found = share * found + (1 - share) * wording
        # A page that its markup gives this kind has it, as its row will say.
        if markup is not None:
            found = np.where(markup > 0, np.maximum(markup, found), found)
        return np.asarray(found)


def evidence(name: Name, pages: Pages) -> Columns:
    """All that each page shows by itself. The weights of the columns are learnt."""
    text, around, headings = pages.sizes.T
    each = np.ones(len(pages), np.float32)
    sure, likeliest = sum(name.shares.values()), max(name.shares.values(), default=1)
    share = 1e-4 * each
    for kind, part in name.shares.items():
        share += min(1, 2 * part / likeliest) * sigmoid(pages.learnt(kind))
    share = share.clip(max=1 - 1e-4)
    odds = np.log(share / (1 - share))

    def meant(*kinds: str) -> float:
        return sum(name.shares.get(kind, 0.0) for kind in kinds)

    found = [np.array([pages.mentions(term) for term in terms]) for terms, _ in name.wordings]
    mentions, head = found[0], name.wordings[0].head
    whole = np.max([mentions.mean(axis=0) for mentions in found], axis=0)
    rest = np.mean([pages.mentions([word]).max(axis=1) for word in name.rest] or [each], axis=0)
    about = pages.meanings @ _term(" ".join(name.rest))[1][0]
    # A word before the head noun narrows it. Those that follow often only describe it.
    heads = sum(term in name.rest for (term,) in name.wordings[0].terms[:head])
    narrowed = heads / head if len(mentions) <= _LONGEST_NAME else 0.0
    return {
        "sure": sure * each,
        "narrowed": narrowed * each,
        "described": (bool(name.rest) and not narrowed) * each,
        "learnt": sure * (1 - narrowed) * odds,
        "learnt odds": sure * odds,
        "learnt share": sure * share,
        "learnt but not the rest": sure * share * (1 - rest),
        "learnt but not its narrowing": sure * share * (1 - rest) * (narrowed > 0),
        "learnt and about the rest": sure * share * about,
        "by wording alone": meant(*set(GENRES).difference(FORMS, PAGE_KINDS)) * each,
        "rest": rest,
        "about the rest": about,
        "meaning": pages.meanings @ name.meanings[0],
        "described meaning": pages.meanings @ name.meanings[1],
        "words": np.log(len(mentions), dtype=np.float32) * each,
        "text": text,
        "around": around,
        "headings": headings,
        "junk": pages.share(*JUNK) * (1 - meant(*JUNK, *_FRONTS)),
        "listing": pages.share("listing", "collection") * (1 - meant(*_LISTS)),
        "article": pages.share("article"),
        "other": pages.share(OTHER),
        **_by_zone("all words", whole),
        **_by_zone("all words of no learnt kind", whole * (1 - sure * (1 - narrowed))),
        **_by_zone("any word", mentions.max(axis=0)),
        **_by_zone("head", mentions[:head].mean(axis=0)),
        "all words anywhere": mentions.max(axis=2).mean(axis=0),
        "head anywhere": mentions[:head].max(axis=2).min(axis=0),
    }


def _by_zone(name: str, values: Vectors) -> Columns:
    return {f"{name} in {zone}": values[:, at] for at, zone in enumerate(ZONES)}


def sigmoid(log_odds: NDArray[np.floating]) -> Vectors:
    return (0.5 + 0.5 * np.tanh(log_odds / 2)).astype(np.float32)
