"""A sentence cut into tokens, each tagged with one letter for its part in a request."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from genrecrawl.page.kinds.names import kind_synonyms, known_kind
from genrecrawl.text.compounds import COMPOUNDING
from genrecrawl.text.plurals import singular
from genrecrawl.text.segments import UNSPACED, segment
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.vectors import embed
from genrecrawl.want.sentences.draft import GAP, Draft
from genrecrawl.want.sentences.lexicon import NOUN_FIRST, WITHOUT_SPACES, lexicon
from genrecrawl.want.topics.genres import bundled_genres

# Besides: W a word, K a known kind, s a stopword or chat, _ a gap, and the punctuation , : and .
TAGS = {"about": "a", "with": "w", "for": "f", "link": "p", "relative": "r", "and": "&", "or": "|"}
TAGS |= {"example": "e", "but": "b", "not": "x", "not_after": "X", "aside": "z", "columns": "c"}
TAGS |= {"stated": "d", "selling": "$", "pages": "g", "things": "t", "verbs": "u", "vague": "v"}
TAGS |= {"asking": "?", "chat": "s"}
_PUNCTUATION = {GAP: "_", ",": ",", "、": ",", ")": ",", ":": ":", "(": ":", "-": ":", "–": ":"}
_PUNCTUATION |= {"—": ":"}
_WORD = r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])*"
_TOKEN = re.compile(
    rf"https?://[^\s{GAP}]+|\.?(?<!\w\.){_WORD}(?:[-.&]{_WORD})*(?:\+\+|#|%)?|{_WORD}|{GAP}+"
    r"|[,:/&(、.;!?)。–—]|(?<!\S)-+(?!\S)"
)
# Other languages' words are compared with these by meaning.
_ATTRIBUTES = (
    "name title headline description summary url link date time duration number count size weight "
    "price brand manufacturer category type location address author rating image sku availability "
    "calories temperature salary employer company deadline language text"
)
_ALIKE = 0.75  # a cosine
_LONGEST_KIND = 5  # tokens
_SHORTEST_PART = 4  # letters, of a compound


class Token(NamedTuple):
    tag: str
    start: int
    end: int
    kind: str = ""


def tokenize(draft: Draft, with_kinds: bool = True) -> list[Token]:
    """At each place the longest phrase wins."""
    text, spans = draft.text, list(_spans(draft.text))
    ends = {end for _, end in spans}
    classes = [(tag, draft.lexicon.pattern(f"{{{name}}}")) for name, tag in TAGS.items()]
    tokens: list[Token] = []
    for at, (start, end) in enumerate(spans):
        if tokens and start < tokens[-1].end:
            continue
        found = [
            Token(tag, start, match.end())
            for tag, pattern in classes
            if (match := pattern.match(text, start))
            and (match.end() in ends or match[0][-1] in "'.")
        ]
        listed = max(found, key=lambda token: token.end, default=None)
        for _, last in reversed(spans[at : at + _LONGEST_KIND] if with_kinds else []):
            # "List" and "search" alone are verbs, and "columns:" names no opinions.
            if (not listed or last > listed.end) and (kind := _kind(draft, start, last)):
                listed = Token("K", start, last, kind)
                break
        tokens += [listed] if listed else _unlisted(draft, start, end, tokens)
    return tokens


def is_content(word: str, language: str) -> bool:
    """Whether a folded word belongs to no closed class."""
    closed = "|".join(f"{{{name}}}" for name in TAGS if name not in ("things", "vague"))
    word = word.strip(" -")
    return bool(content_words(word, language)) and not lexicon(language).pattern(closed).fullmatch(
        word
    )


@lru_cache(maxsize=4096)
def kind_of(phrase: str, language: str) -> str:
    """In English only by its English names, lest "posters" and "portraits" be kinds."""
    kind = known_kind(phrase) if phrase else None
    if kind and (language != "en" or _key(phrase) in _names(kind, "en")):
        return kind
    return _genres().get(_key(phrase), "")


def is_own_name(phrase: str, kind: str, language: str) -> bool:
    """Whether the language has this name for the kind, and has not borrowed it from English."""
    is_english = _key(phrase) in _names(kind, "en")
    return (
        is_english
        if language == "en"
        else _key(phrase) in _names(kind, language) - _names(kind, "en")
    )


def is_attribute(phrase: str, language: str) -> bool:
    """Whether it names what a column could hold: "oven temperature", but not "rice"."""
    parts = phrase.partition(" of ")[0].split()
    head = parts[0 if language in NOUN_FIRST else -1]
    fields = set(lexicon(language).keys("fields", fold(phrase))) - {"words"}
    return bool(fields) or bool((embed(_ATTRIBUTES.split()) @ embed([head])[0]).max() >= _ALIKE)


@cache
def _genres() -> dict[str, str]:
    return {_key(genre.name): genre.name.replace("-", " ") for genre in bundled_genres()}


@cache
def _names(kind: str, language: str) -> set[str]:
    return set(map(_key, [kind, *kind_synonyms(kind, language)]))


def _key(phrase: str) -> str:
    singulars = (word if word == "news" else singular(word, "en") for word in words(phrase))
    return "".join(word for word in singulars if word != "page")


def _kind(draft: Draft, start: int, end: int) -> str:
    phrase = draft.text[start:end]
    is_plain = re.fullmatch(r"\w[\w &'-]*(?<=\w)", phrase)
    return kind_of(phrase, draft.language) if is_plain else ""


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for found in _TOKEN.finditer(text):
        pieces = segment(found[0]) if re.search(f"[{UNSPACED}]", found[0]) else [found[0]]
        yield from pairwise(accumulate(map(len, pieces), initial=found.start()))


def _unlisted(draft: Draft, start: int, end: int, before: list[Token]) -> list[Token]:
    word, typed, language = draft.text[start:end], draft.original(start, end), draft.language
    if not word[-1].isalnum() and not word[0].isalnum():
        return [Token(_PUNCTUATION.get(word[0], "."), start, end)]
    # "Suppenrezepte". But once the kind is named, "Wechselkurse" are no courses.
    if language in COMPOUNDING and all(token.tag not in "Ka" for token in before):
        for cut in range(start + _SHORTEST_PART, end - _SHORTEST_PART):
            if kind := _kind(draft, cut, end):
                first = _kind(draft, start, cut)
                return [Token("K" if first else "W", start, cut, first), Token("K", cut, end, kind)]
    is_name = typed.isupper() and typed not in ("I", "A") and (len(typed) > 1 or bool(before))
    is_name |= word in "cr" and language == "en" and draft.text[start - 1 : start] != "'"
    if language in WITHOUT_SPACES and len(word) == 1 and not re.match("[ぁ-ゟ]", word):
        is_name |= word not in "了是在有我你吗呢吧都也就能可个些这那"
    # Borrowed lists of stopwords also hold nouns, which are known by their place: "sobre trabajo".
    if language != "en" and len(word) > 2 and re.search("[aw]s?$", "".join(t.tag for t in before)):
        is_name |= bool(re.match(rf" ?(?:$|[,.{GAP}])", draft.text[end:]))
    is_word = is_name or content_words(typed, language) or re.search(r"\d", fold(word))
    return [Token("W" if is_word else "s", start, end)]
