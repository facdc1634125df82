"""Terms of several words that count as one token, and the thesaurus."""

from collections.abc import Iterable, Sequence
from itertools import compress, count

from genrecrawl.text.plurals import plural, singular
from genrecrawl.text.tokens import words
from genrecrawl.text.wordlists import cells


class Phrases:
    """Finds listed phrases in the singular or the plural, the longest first."""

    def __init__(self, phrases: Iterable[str], language: str) -> None:
        self._language = language
        self._listed: dict[str, str] = {}
        lengths: dict[str, set[int]] = {}
        for phrase in phrases:
            first, *rest = parts = words(phrase) or [""]
            if rest:
                self._listed[_base_form(parts, language)] = phrase
                for form in (first, singular(first, language), plural(first, language)):
                    lengths.setdefault(form, set()).add(len(parts))
        self._lengths = {form: sorted(sizes, reverse=True) for form, sizes in lengths.items()}

    def find(self, keys: Sequence[str]) -> list[tuple[int, int, str]]:
        """Each phrase in these folded words, as (start, end, the phrase as listed)."""
        found: list[tuple[int, int, str]] = []
        for start in compress(count(), map(self._lengths.__contains__, keys)):
            if found and start < found[-1][1]:
                continue
            for length in self._lengths[keys[start]]:
                base = _base_form(keys[start : start + length], self._language)
                if phrase := self._listed.get(base):
                    found.append((start, start + base.count(" ") + 1, phrase))
                    break
        return found


class Thesaurus:
    """Entries are `preferred = synonym, synonym`. A later entry overrules an earlier one."""

    def __init__(self, entries: Iterable[str], language: str) -> None:
        self._language = language
        self._preferred: dict[str, str] = {}
        self.terms: list[str] = []
        for entry in map(cells, entries):
            self.terms += entry
            forms = [_base_form(words(term), language) for term in entry]
            self._preferred |= dict.fromkeys(forms, entry[0])

    def __contains__(self, key: str) -> bool:
        return _base_form(key.split(), self._language) in self._preferred

    def preferred(self, key: str) -> str | None:
        """The term to use for this folded word or phrase, if it is not that term already."""
        base = _base_form(key.split(), self._language)
        term = self._preferred.get(base)
        return term if term and _base_form(words(term), self._language) != base else None


def _base_form(keys: Iterable[str], language: str) -> str:
    return " ".join([singular(key, language) for key in keys])
