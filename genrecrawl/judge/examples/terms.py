"""The words and short phrases of a page that could serve as a topic's terms."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from genrecrawl.page.record import Page
from genrecrawl.text.analyzer import Analyzer
from genrecrawl.text.plurals import singular
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import fold, words

Term = tuple[str, ...]  # one or two folded words in the singular

_READ_LENGTH = 20_000  # characters
_LONGEST_WORD = 30
_LEAD = re.compile(r"\s*(?:\S+\s*){0,30}")
_PAUSE = re.compile(r"[.,:;!?()|/\n]| [-–—] ")
_LINKING_WORDS = frozenset({"of", "de", "da", "do", "del", "di"})  # "banco de dados" is one term

# A place in the title, the lead or a heading is worth so many mentions in a page of usual length.
_TITLE, _IN_LEAD, _HEADING = 4.0, 1.5, 1.0
_USUAL_WORDS = 300
_HALF_STRENGTH = 1.5  # mentions
_LEAD_PROMINENCE = 0.6
_COMMON, _RARE = 1 / 600, 1 / 100_000  # shares of running text


class Profile(NamedTuple):
    """Both are between 0 and 1."""

    strength: dict[Term, float]  # how much the page uses each term
    prominence: dict[Term, float]  # 1 in the title, less in the first words, else absent


class TermReader:
    """Remembers how the pages that it read spell their terms."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._language = analyzer.language
        steps = {"case", "accents"} | ({"stopwords"} & set(analyzer.steps))
        self._filter = Analyzer(self._language, steps, analyzer.lists)
        self._keys: dict[str, str] = {}
        self._spellings: defaultdict[Term, Counter[str]] = defaultdict(Counter)
        self._frequencies = _word_frequencies(self._language)

    def profile(self, page: Page) -> Profile:
        text = page.text[:_READ_LENGTH]
        damping = 0.3 + 0.7 * len(text.split()) / _USUAL_WORDS
        mentions = {term: count / damping for term, count in Counter(self._terms(text)).items()}
        lead = dict.fromkeys(self._terms(_LEAD.findall(text[:2000])[0]), _LEAD_PROMINENCE)
        headings = dict.fromkeys(self._terms("\n".join(page.headings)[:_READ_LENGTH]))
        title = dict.fromkeys(self._terms(page.title), 1.0)
        for terms, worth in (lead, _IN_LEAD), (headings, _HEADING), (title, _TITLE):
            for term in terms:
                mentions[term] = mentions.get(term, 0.0) + worth
        strength = {term: count / (count + _HALF_STRENGTH) for term, count in mentions.items()}
        return Profile(strength, lead | title)

    def spelling(self, term: Term) -> str:
        return self._spellings[term].most_common(1)[0][0]

    def rarity(self, term: Term) -> float:
        """In the language at large: near 0 for a common word, and 1 for a rare one."""
        spelt = self.spelling(term).split()
        rarities = [self._word_rarity(word) for word in dict.fromkeys((spelt[0], spelt[-1]))]
        return rarities[0] if len(term) == 1 else min(1.0, 0.75 * sum(rarities))

    def _word_rarity(self, word: str) -> float:
        frequency = max(self._frequencies.get(form, _RARE) for form in (word, self._key(word)))
        rarity = math.log(frequency / _COMMON) / math.log(_RARE / _COMMON)
        # Very short words are mostly initials and codes, which no dictionary counts well.
        return max(0.05, rarity) * (0.6 if len(word) <= 3 else 1.0)

    def _terms(self, text: str) -> Iterator[Term]:
        for clause in _PAUSE.split(text):
            before, spelt = "", ""
            for word in words(clause, accents=False):
                if key := self._key(word):
                    self._spellings[key,][word] += 1
                    yield (key,)
                    if before and before != key:
                        self._spellings[before, key][f"{spelt} {word}"] += 1
                        yield before, key
                    before, spelt = key, word
                elif word in _LINKING_WORDS and " " not in spelt:
                    spelt = f"{spelt} {word}"
                else:
                    before = ""

    def _key(self, word: str) -> str:
        """Empty for a word that can be no part of a term."""
        if (key := self._keys.get(word)) is None:
            folded = fold(word)
            is_word = len(word) <= _LONGEST_WORD and not word.isdigit()
            is_word = is_word and (len(word) > 1 or not folded.isascii())
            # Scraps of English turn up in pages of any language.
            foreign = self._language != "en" and folded in stopwords("en")
            usable = is_word and not foreign and self._filter.tokens(word)
            key = self._keys[word] = singular(folded, self._language) if usable else ""
        return key


@cache
def _word_frequencies(language: str) -> Mapping[str, float]:
    """The share of running text that each word has, for those that are not rare."""
    from spellchecker import SpellChecker

    if language not in SpellChecker.languages():
        return {}
    counts = SpellChecker(language=language).word_frequency
    total = counts.total_words
    return {word: count / total for word, count in counts.items() if count > _RARE * total}
