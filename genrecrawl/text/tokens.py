"""Folding case and accents, and splitting text into words.

Every page passes through here, so the work is done by whole-string operations in C: one byte
table for ASCII, and one replacement for each distinct other character that the text holds.
"""

import re
import string
import unicodedata
from bisect import bisect_right
from functools import lru_cache

_ASCII = bytes(range(128))
_SEPARATORS = bytes(c for c in _ASCII if not chr(c).isalnum() and chr(c) not in "+#")
_SPLIT = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_SPLIT_AND_LOWER = _SPLIT.lower()
# Digits become "0" and letters "a", since `re` skips ahead to one byte far faster than to a class.
_SHAPES = bytes(48 if chr(c) in string.digits else 97 if c > 64 else 32 for c in range(256))
_NUMBER_BY_A_LETTER = re.compile(rb"0(?:(?<=a0)0*|(?<!00)0*+(?=a))")
_PLUSES, _HASHES, _SPACES = re.compile(r"\+\+*"), re.compile("##*"), re.compile("   *")

# Latin letters that Unicode does not take apart, as people type them on a plain keyboard.
_PLAIN = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
)
# In other scripts the marks are vowels, or make another letter.
_SCRIPTS_WITH_ACCENTS = ("LATIN", "GREEK", "COMBINING", "HEBREW", "ARABIC")
# Written without spaces: each character counts as a word, and a term matches as a phrase.
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_MOST_REPLACEMENTS = 64  # past this, one slow pass beats many quick ones


def fold(text: str, *, case: bool = True, accents: bool = True) -> str:
    """The text in lower case and without accents. Punctuation stays."""
    if not text.isascii():
        text = _respell(text, case=case, accents=accents, split=False)
    return text.lower() if case else text


def words(text: str, *, case: bool = True, accents: bool = True) -> list[str]:
    """Split at anything but letters and digits, and between the two; fold case and accents.

    Names such as C++ and C# keep their signs, lest they match every lone "c".
    """
    return _spaced(text, case, accents).split()


def padded_words(text: str) -> str:
    """Its `words`, with one space before and after each."""
    return _SPACES.sub(" ", f" {_spaced(text, True, True)} ")


def _spaced(text: str, case: bool, accents: bool) -> str:
    if not text.isascii():
        text = _respell(text, case=case, accents=accents, split=True)
    text = _space_numbers(text.encode().translate(_SPLIT_AND_LOWER if case else _SPLIT)).decode()
    text = _PLUSES.sub(_signs_of_a_name, text) if "++" in text else text.replace("+", " ")
    return _HASHES.sub(_signs_of_a_name, text) if "#" in text else text


class FoldedText:
    """A text without case and accents, which can trace its offsets back to the original."""

    def __init__(self, text: str) -> None:
        self._text = text
        present = () if text.isascii() else _beyond_ascii(text)
        changes = {c: new for c in present if (new := _spelling(c, True, True, False)) != c}
        self.folded = _replace(text, changes).lower()
        # After each character that became more or fewer: the folded offset, and the difference.
        self._ends, self._shifts = [0], [0]
        if uneven := "".join(c for c, new in changes.items() if len(new) != 1):
            for found in re.finditer(f"[{''.join(sorted(uneven))}]", text):
                self._shifts.append(self._shifts[-1] + 1 - len(changes[found[0]]))
                self._ends.append(found.end() - self._shifts[-1])

    def offset(self, folded_offset: int) -> int:
        return folded_offset + self._shifts[bisect_right(self._ends, folded_offset) - 1]

    def original(self, start: int, end: int) -> str:
        return self._text[self.offset(start) : self.offset(end)]


def _space_numbers(text: bytes) -> bytes:
    pieces: list[bytes] = []
    position = 0
    for number in _NUMBER_BY_A_LETTER.finditer(text.translate(_SHAPES)):
        start, end = number.span()
        pieces += text[position:start], text[start:end]
        position = end
    return b" ".join([*pieces, text[position:]]) if pieces else text


def _signs_of_a_name(signs: re.Match[str]) -> str:
    text, start, end = signs.string, signs.start(), signs.end()
    if start and text[start - 1] in string.ascii_letters and not text[end : end + 1].isalpha():
        lone_letter = start == 1 or not text[start - 2].isalpha()
        if signs[0] == "++" or (signs[0] == "#" and lone_letter):
            return signs[0] + " "
    return " "


def _respell(text: str, *, case: bool, accents: bool, split: bool) -> str:
    present = _beyond_ascii(text)
    if any(map(unicodedata.combining, present)):
        text = _compose(text)
        present = _beyond_ascii(text)
    changes = {c: new for c in present if (new := _spelling(c, case, accents, split)) != c}
    return _replace(text, changes)


def _replace(text: str, changes: dict[str, str]) -> str:
    if len(changes) > _MOST_REPLACEMENTS:
        return text.translate(str.maketrans(changes))
    for character, new in changes.items():
        text = text.replace(character, new)
    return text


def _beyond_ascii(text: str) -> set[str]:
    encoded = text.encode(errors="surrogatepass").translate(None, _ASCII)
    return set(encoded.decode(errors="surrogatepass"))


def _compose(text: str) -> str:
    """NFC in bounded pieces, as it takes quadratic time over a long run of marks."""
    return re.sub(r"\S{2,100}", lambda piece: unicodedata.normalize("NFC", piece[0]), text)


@lru_cache(maxsize=1 << 15)
def _spelling(character: str, case: bool, accents: bool, split: bool) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return " " if character == "\N{ZERO WIDTH SPACE}" else ""  # soft hyphens, joiners
    if category[0] not in "LMN":
        return " " if split else character
    if category == "Nd":
        return str(unicodedata.decimal(character))
    spelt = unicodedata.normalize("NFKC", character)
    spelt = spelt.casefold() if case else spelt
    script = unicodedata.name(spelt[0], "")
    if accents and script.startswith(_SCRIPTS_WITH_ACCENTS):
        parts = unicodedata.normalize("NFD", spelt)
        spelt = "".join(c for c in parts if unicodedata.category(c) != "Mn").translate(_PLAIN)
    if not split:
        return spelt
    spelt = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in spelt)
    return f" {spelt} " if script.startswith(_UNSPACED_SCRIPTS) else spelt
