"""From text to the tokens that are counted: the one chain for terms, pages and examples."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, Self

from genrecrawl.errors import unknown_name
from genrecrawl.published.analysis.chunks import ChunkReader
from genrecrawl.published.analysis.numbers import spelt_numbers
from genrecrawl.published.analysis.phrases import Phrases, Thesaurus
from genrecrawl.published.analysis.spelling import Speller
from genrecrawl.published.analysis.stems import stem
from genrecrawl.text.plurals import singular
from genrecrawl.text.stopwords import collection_stopwords, stopwords
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.wordlists import WordList, bundled_lines, cells
from genrecrawl.want.topic import Topic

DEFAULT_STEPS = ("case", "accents")
_CHUNK_STEPS = ("abbreviations", "names", "urls", "emails", "ips", "numbers", "spelling")
_WORD_STEPS = ("stopwords", "thesaurus", "plural", "stem", "collection")
ALL_STEPS = (*DEFAULT_STEPS, *_CHUNK_STEPS, "multiword", *_WORD_STEPS)
LISTED_STEPS = ("abbreviations", "spelling", "multiword", "stopwords", "thesaurus")

_REMEMBERED = 1 << 16
_LONGEST_CHUNK = 200  # bounds the memory of chunks, and the time that patterns take


class Analyzer:
    """Applies the chosen steps in the order of `ALL_STEPS`. Word lists load on first use.

    `lists` holds the user's entries for any of `LISTED_STEPS`, and `collection` the tokens that
    the step of that name drops, as `fitted` finds them.
    """

    def __init__(
        self,
        language: str = "en",
        steps: Iterable[str] = DEFAULT_STEPS,
        lists: Mapping[str, WordList] | None = None,
        collection: Iterable[str] = (),
    ) -> None:
        chosen = set(steps)
        if unknown := chosen.difference(ALL_STEPS):
            raise unknown_name("analysis step", min(unknown), ALL_STEPS)
        self.language = language
        self.steps = tuple(step for step in ALL_STEPS if step in chosen)
        self.lists = dict(lists or {})
        self.collection = frozenset(collection)
        self._folding = {step: step in chosen for step in DEFAULT_STEPS}
        self._reads_chunks = not chosen.isdisjoint(_CHUNK_STEPS)
        self._joins_phrases = not chosen.isdisjoint(("multiword", "thesaurus"))
        self._changes_words = not chosen.isdisjoint(_WORD_STEPS)
        self._token_for = lru_cache(_REMEMBERED)(self._reduce)

    @classmethod
    def with_pln(cls, language: str, steps: Iterable[str]) -> Self:
        return cls(language, (*DEFAULT_STEPS, *steps))

    @classmethod
    def of(cls, topic: Topic) -> Self:
        """The analysis that a topic's terms and pages both go through."""
        return cls.with_pln(topic.language, topic.analysis)

    def tokens(self, text: str) -> list[str]:
        tokens = self._words(text)
        return list(filter(None, map(self._token_for, tokens))) if self._changes_words else tokens

    def spellings(self, texts: Iterable[str]) -> dict[str, str]:
        """For each token, its commonest word in these texts, with accents: to show or search."""
        accented = self.without("accents")
        counts = Counter(chain.from_iterable(map(accented._words, texts)))
        spelt: dict[str, str] = {}
        for word, _ in counts.most_common():
            spelt.setdefault(self._token_for(fold(word, **self._folding)), word)
        spelt.pop("", None)
        return spelt

    def is_in_thesaurus(self, token: str) -> bool:
        return fold(token) in self._thesaurus

    def without(self, *steps: str) -> Self:
        kept = (step for step in self.steps if step not in steps)
        return type(self)(self.language, kept, self.lists, self.collection)

    def fitted(self, texts: Iterable[str]) -> Self:
        """A copy whose "collection" step drops the tokens that nearly all these texts have."""
        if "collection" not in self.steps:
            return self
        common = collection_stopwords(map(self.without("collection").tokens, texts))
        return type(self)(self.language, self.steps, self.lists, common)

    def to_dict(self) -> dict[str, Any]:
        """JSON data that holds the user's lists too, so their files are not needed again."""
        return {
            "language": self.language,
            "steps": list(self.steps),
            "lists": {
                step: {"lines": list(own.lines), "replaces": own.replaces}
                for step, own in self.lists.items()
            },
            "collection": sorted(self.collection),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        lists = {
            step: WordList(tuple(own["lines"]), own["replaces"])
            for step, own in data["lists"].items()
        }
        return cls(data["language"], data["steps"], lists, data["collection"])

    def _words(self, text: str) -> list[str]:
        found = self._read_chunks(text) if self._reads_chunks else words(text, **self._folding)
        if "numbers" in self.steps:
            found = self._merge(found, spelt_numbers(self._keys(found), self.language))
        if self._joins_phrases:
            found = self._merge(found, self._phrases.find(self._keys(found)))
        return found

    def _keys(self, found: list[str]) -> list[str]:
        """The lists are looked up by folded words, whichever folding the tokens get."""
        return found if all(self._folding.values()) else list(map(fold, found))

    def _merge(self, found: list[str], spans: Sequence[tuple[int, int, str]]) -> list[str]:
        merged: list[str] = []
        position = 0
        for start, end, term in spans:
            merged += found[position:start]
            merged.append(self._as_token(term))
            position = end
        return merged + found[position:]

    def _as_token(self, term: str) -> str:
        return " ".join(words(term, **self._folding))

    def _reduce(self, word: str) -> str:
        """The token for a word or joined phrase; empty if it is dropped."""
        if fold(word) in self._stopwords:
            return ""
        if preferred := self._thesaurus.preferred(fold(word)):
            word = self._as_token(preferred)
        for step, shorten in (("plural", singular), ("stem", stem)):
            if step in self.steps:
                word = self._spelt_like(word, shorten(fold(word), self.language))
        return "" if "collection" in self.steps and word in self.collection else word

    def _spelt_like(self, word: str, folded: str) -> str:
        """Give a stem back the capitals and accents of its word, if those are to be kept."""
        if all(self._folding.values()):
            return folded
        own = (old if fold(old) == new else new for old, new in zip(word, folded, strict=False))
        return "".join(own) + folded[len(word) :]

    def _lines(self, step: str) -> list[str]:
        if step not in self.steps:
            return []
        own = self.lists.get(step, WordList())
        return [*([] if own.replaces else bundled_lines(self.language, step)), *own.lines]

    @cached_property
    def _read_chunks(self) -> Callable[[str], list[str]]:
        own_words = self.lists.get("spelling", WordList())
        speller = Speller(self.language, own_words) if "spelling" in self.steps else None
        reader = ChunkReader(self.language, self.steps, self._lines("abbreviations"), speller)
        remembered = lru_cache(_REMEMBERED)(reader.read)

        def read(text: str) -> list[str]:
            chunks = reader.split(text)
            if max(map(len, chunks), default=0) > _LONGEST_CHUNK:
                chunks = list(chain.from_iterable(map(break_up, chunks)))
            return list(chain.from_iterable(map(remembered, chunks)))

        def break_up(chunk: str) -> list[str]:
            if len(chunk) <= _LONGEST_CHUNK:
                return [chunk]
            return [word[:_LONGEST_CHUNK] for word in words(chunk, **self._folding)]

        return read

    @cached_property
    def _stopwords(self) -> frozenset[str]:
        if "stopwords" not in self.steps:
            return frozenset()
        own = self.lists.get("stopwords", WordList())
        listed = frozenset(words(" ".join(own.lines)))
        return listed if own.replaces else listed | stopwords(self.language)

    @cached_property
    def _thesaurus(self) -> Thesaurus:
        return Thesaurus(self._lines("thesaurus"), self.language)

    @cached_property
    def _phrases(self) -> Phrases:
        listed = chain.from_iterable(map(cells, self._lines("multiword")))
        return Phrases([*self._thesaurus.terms, *listed], self.language)
