"""Languages: their codes and names, and which one a text is in."""

import re

import pycld2

from genrecrawl.errors import unknown_name
from genrecrawl.text.tokens import fold

# Old codes that CLD2 still uses, and the two written standards of Norwegian.
_SAME_LANGUAGE = {"iw": "he", "jw": "jv", "nb": "no", "nn": "no"}
# The English name for each ISO 639-1 code that can be detected.
LANGUAGES = {
    _SAME_LANGUAGE.get(code, code): name.lower()
    for name, code in pycld2.LANGUAGES
    if len(code) == 2 and code != "nn" and name in pycld2.DETECTED_LANGUAGES
}
_OWN_NAMES = {
    "ingles": "en",
    "portugues": "pt",
    "espanol": "es",
    "francais": "fr",
    "deutsch": "de",
    "italiano": "it",
    "nederlands": "nl",
    "svenska": "sv",
    "dansk": "da",
    "norsk": "no",
    "suomi": "fi",
    "magyar": "hu",
    "polski": "pl",
    "cestina": "cs",
    "русский": "ru",
    "中文": "zh",
    "日本語": "ja",
}
_CODES = {
    **{code: code for code in LANGUAGES},
    **{name: code for code, name in LANGUAGES.items()},
    **_SAME_LANGUAGE,
    **_OWN_NAMES,
}
_SAMPLE_PIECES, _PIECE_CHARACTERS = 4, 200
_SHORT_TEXT = 200


def language_code(name: str) -> str:
    """The code for what a user wrote: "pt", "pt-BR", "Portuguese" or "português"."""
    if code := _code(name):
        return code
    raise unknown_name("language", name, [*LANGUAGES, *LANGUAGES.values()])


def detect_language(text: str, declared: str | None = None) -> str | None:
    """The text's language as an ISO 639-1 code, or None if it gives no sign.

    The language that a page declares is often its template's, so it counts only for a short text.
    """
    sample = _sample(text)
    hint = _code(declared) if declared else None
    if language := _detect(sample, hint if len(sample) < _SHORT_TEXT else None):
        return language
    return hint or _detect(sample, best_effort=True)


def guess_language(words: str) -> str | None:
    """The likeliest language of a few plain words. It is often wrong."""
    return _detect(words, best_effort=True) if words.isprintable() else None


def _code(name: str) -> str | None:
    return _CODES.get(re.split("[-_ ,;]", fold(name).strip())[0])


def _sample(text: str) -> str:
    """Pieces from all through the text, without the control characters that CLD2 refuses."""
    step = max(len(text) // _SAMPLE_PIECES + 1, _PIECE_CHARACTERS)
    pieces = (text[start : start + _PIECE_CHARACTERS] for start in range(0, len(text), step))
    sample = " ".join(" ".join(pieces).split())
    return sample if sample.isprintable() else "".join(filter(str.isprintable, sample))


def _detect(sample: str, hint: str | None = None, *, best_effort: bool = False) -> str | None:
    hints = {"hintLanguageHTTPHeaders": hint} if hint else {}
    _, _, found = pycld2.detect(sample, isPlainText=True, bestEffort=best_effort, **hints)
    return _code(found[0][1])
