"""The languages that topics may be in, and telling them apart."""

import re
from collections import Counter

from genrecrawl.errors import unknown_name
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import fold, words

# Those with a Snowball stemmer in NLTK, under its names.
LANGUAGES = {
    "en": "english",
    "pt": "portuguese",
    "es": "spanish",
    "fr": "french",
    "de": "german",
    "it": "italian",
    "nl": "dutch",
    "sv": "swedish",
    "da": "danish",
    "no": "norwegian",
    "fi": "finnish",
    "hu": "hungarian",
    "ro": "romanian",
    "ru": "russian",
    "ar": "arabic",
}
_ALIASES = {name: code for code, name in LANGUAGES.items()} | {
    "ingles": "en",
    "portugues": "pt",
    "nb": "no",
}
_SAMPLE_CHARACTERS = 50_000
_LEAD_OF_OTHERS = 1.5


def language_code(name: str) -> str:
    """The code for what a user wrote: "pt", "pt-BR", "Portuguese" or "português"."""
    base = re.split("[-_ ]", fold(name).strip())[0]
    code = _ALIASES.get(base, base)
    if code not in LANGUAGES:
        raise unknown_name("language", name, LANGUAGES)
    return code


def detect_language(text: str) -> str:
    """The language whose stopwords the text uses most; English if it gives no sign."""
    counts = Counter(word for word in words(text[:_SAMPLE_CHARACTERS]) if not word.isdigit())

    def evidence(language: str) -> float:
        # Code and tables repeat a few short words, so variety counts for more than repetition.
        found = sum(counts[word] ** 0.5 for word in stopwords(language) & counts.keys() if word[1:])
        # The other languages' lists are longer, and catch more words by chance.
        return float(found if language in ("en", "pt") else found / _LEAD_OF_OTHERS)

    return max(LANGUAGES, key=evidence)
