"""What can be known of a URL before it is fetched, packed into a hint of 64 bytes.

A hint has `Clues`, which are measures that mean the same on any site, and `traits`: the hashed
names of its host, folders, words and shapes, whose meaning a crawl has to learn.
"""

import re
import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from genrecrawl.core.topic import Topic
from genrecrawl.text.plurals import singular
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import words

SLOTS = 1 << 16
WORDS = 5  # of the anchor, and as many of the URL
_MOST_CHARACTERS = 300
_STEM = 7  # letters that two forms of a word must share


class Clues(NamedTuple):
    """Each is between 0 and 1."""

    always: float = 1.0
    anchor_genre: float = 0.0
    anchor_content: float = 0.0
    url_genre: float = 0.0
    url_content: float = 0.0
    parent_genre: float = 0.0
    parent_content: float = 0.0
    parent_worth: float = 0.0
    parent_hub: float = 0.0
    distance: float = 0.0  # from a seed or a hit, in links
    hit: float = 0.0  # 1 for a search hit
    hit_standing: float = 0.0  # how high, and how often, the search ranked it


TRAITS = (
    *("host", "top_folder", "second_folder", "third_folder", "folder", "origin", "origin_way"),
    *("ending", "name_shape", "folder_shape", "way", "way_from_genre", "anchor_shape", "depth"),
    *("anchor_word",) * (WORDS + 1),
    *("url_word",) * (WORDS + 1),
)
_LAYOUT = struct.Struct(f"<{len(Clues._fields)}B{len(TRAITS)}H")
_RECORD = np.dtype([("clues", "u1", len(Clues._fields)), ("traits", "<u2", len(TRAITS))])
HINT_BYTES = _LAYOUT.size
_FIRST_TRAIT = len(Clues._fields) + 1  # the clues have the first slots, and an absent trait slot 0

_LETTERS, _DIGITS = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")
_FRONT_PAGE = re.compile(r"(?i)(index|default|home|main|welcome)\.\w+|")


class Wording(NamedTuple):
    """An anchor, a hit's title or a URL's path, as far as it matters."""

    genre: float
    content: float
    slots: tuple[int, ...]


class Origin(NamedTuple):
    """The page, or the query, that gave a URL."""

    name: str
    clues: Clues


class LinkReader:
    def __init__(self, topic: Topic) -> None:
        self._language = topic.language
        self._stopwords = stopwords(topic.language)
        self._stem = lru_cache(1 << 14)(self._find_stem)
        self._genre = self._weigh(topic.genre)
        self._content = self._weigh(topic.content)
        self.wording = lru_cache(1 << 13)(self._read)

    def hint(self, url: str, anchor: str, origin: Origin) -> bytes:
        host, _, path = url.partition("//")[2].partition("/")
        path, asks, _ = path.partition("?")
        *folders, name = path.split("/")
        said, spelt = self.wording(anchor[:_MOST_CHARACTERS]), self.url_wording(url)
        way = "hit" if origin.clues.hit else _way(origin.name, url)
        front = bool(_FRONT_PAGE.fullmatch(name))
        places = ["/".join([host, *folders[:n]]) if len(folders) >= n else "" for n in (1, 2, 3)]
        names = (
            host,
            *places,
            f"in {host} {folders}",
            f"from {origin.name}",
            f"from {origin.name} {way} {_shape(name)}",
            f"ending {name.rpartition('.')[2].lower() if '.' in name else front}{asks}",
            f"name {front or _shape(name)}",
            f"folder {_shape(folders[-1]) if folders else ''} {front}",
            f"way {way}",
            f"way {way} {front} {round(origin.clues.parent_genre * 2)}",
            f"anchor {_shape(anchor[:40])[:5]}",
            f"depth {min(len(folders), 6)} {front}",
        )
        clues = (1, said.genre, said.content, spelt.genre, spelt.content, *origin.clues[5:])
        return _LAYOUT.pack(
            *[int(255 * clue) for clue in clues], *map(_slot, names), *said.slots, *spelt.slots
        )

    def url_wording(self, url: str) -> Wording:
        path = url[url.find("/", 8) :][-_MOST_CHARACTERS:]
        return self.wording(unquote(path), True)

    def _read(self, text: str, in_url: bool = False) -> Wording:
        stems = list(dict.fromkeys(filter(None, map(self._stem, words(text)))))
        # A URL grows more telling towards its end.
        kept = [f"/{stem}" for stem in stems[-WORDS - 1 :]] if in_url else stems[: WORDS + 1]
        slots = (*map(_slot, kept), *[0] * (WORDS + 1 - len(kept)))
        return Wording(_match(self._genre, stems), _match(self._content, stems), slots)

    def _find_stem(self, word: str) -> str:
        if word.isdigit():
            return "9" * min(len(word), 5)
        return "" if word in self._stopwords else singular(word, self._language)[:_STEM]

    def _weigh(self, terms: Iterable[str]) -> dict[str, float]:
        """Earlier terms tell more, and the words of a phrase share its weight."""
        weights: dict[str, float] = {}
        for place, term in enumerate(terms):
            stems = [self._stem(word) for word in words(term) if not word.isdigit()]
            for stem in filter(None, stems):
                weight = (0.4 + 0.4 / (1 + place / 2)) / len(stems)
                weights[stem] = max(weight, weights.get(stem, 0.0))
        return weights


def unpack(hints: Sequence[bytes]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """A row a hint: the slot of each of its clues and traits, and their values."""
    records = np.frombuffer(b"".join(hints), _RECORD)
    slots = np.empty((len(records), _FIRST_TRAIT - 1 + len(TRAITS)), np.intp)
    slots[:, : _FIRST_TRAIT - 1] = np.arange(1, _FIRST_TRAIT)
    slots[:, _FIRST_TRAIT - 1 :] = records["traits"]
    return slots, np.concatenate([records["clues"] / 255, records["traits"] > 0], axis=1)


def _match(weights: dict[str, float], stems: Iterable[str]) -> float:
    missing = 1.0
    for stem in stems:
        if stem in weights:
            missing *= 1 - weights[stem]
    return 1 - missing


@lru_cache(1 << 14)
def _slot(name: str) -> int:
    hashed = crc32(name.encode(errors="replace"))
    return _FIRST_TRAIT + hashed % (SLOTS - _FIRST_TRAIT) if name else 0


@lru_cache(1 << 12)
def _shape(name: str) -> str:
    """`report-2019.html` and `notes-7.html` both give `a-9.a`."""
    return _DIGITS.sub("9", _LETTERS.sub("a", name))[:8]


def _way(parent: str, url: str) -> str:
    """Where a link leads, as seen from its page's folder."""
    here, there = (address[: address.rfind("/") + 1] for address in (parent, url))
    if here == there:
        return "beside"
    if there.startswith(here):
        return "down"
    if here.startswith(there):
        return "up"
    if there.startswith(here[: here.rfind("/", 0, -1) + 1]) and here.count("/") > 3:
        return "next door"
    return "across" if here.split("/", 3)[2:3] == there.split("/", 3)[2:3] else "away"
