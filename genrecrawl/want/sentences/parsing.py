"""What a sentence asks for: a kind of page, languages, a subject and what to leave out."""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from genrecrawl.want.sentences.tagging import (
    COMMA,
    END,
    NAMING_A_KIND,
    STOPWORD,
    WITHOUT_SPACES,
    WORD,
    Token,
    sentence_language,
    tag,
)
from genrecrawl.want.topic import ANY_LANGUAGE

_NOUN_FIRST = ("fr", "es", "pt", "it", "pl", "ru")  # "recettes faciles", not "easy recipes"
_JOINING = ("and", COMMA)
_NOUNS = (WORD, "subject", "languages", "language", "implied", "several", *NAMING_A_KIND)
_PREPOSITIONS = ("about", "relative", "in_language")
# "Italian recipes" and "Spanish courses" name a subject, but "German articles" a language.
_NOT_BY_LANGUAGE = ("recipe", "course", "syllabus", "tutorial", "product", "collection", "event")


class Request(NamedTuple):
    language: str  # of the sentence
    languages: tuple[str, ...]  # that it names
    kinds: tuple[str, ...]
    genre: str  # the key of a bundled genre
    genre_words: tuple[str, ...]  # its own words for a kind that the model lacks
    subjects: tuple[str, ...]
    excluded: tuple[str, ...]


def parse(sentence: str) -> Request:
    language = sentence_language(sentence)
    tokens, languages = _take_languages(_without_verbs(tag(sentence, language)), language)
    tokens, unwanted = _take_exclusions(tokens, language)
    head = _head(tokens, language)
    named = [tokens[at] for at in _kind_nouns(tokens, head, language)]
    kinds = [token.value for token in named if token.tag != "genres"]
    related = set(kinds)
    if {"product", "collection"} & related:
        related |= {"product", "collection"}
        if any(t.tag == "several" or t.value == "collection" for t in tokens):
            kinds = ["collection" if kind == "product" else kind for kind in kinds]
    if "listing" in related:
        related |= {"article", "product"}  # what such a page lists
    genre = "" if kinds else next((token.value for token in named), "")
    genre_words = [token.text.lower() for token in named if token.tag == "narrower" or genre]
    if len(genre_words) < len(named) and not _is_one_phrase(named, tokens):
        genre_words = []  # "news and interviews" asks for more than interviews

    related |= {genre} if genre else {"product"} if genre_words else set()  # "product reviews"
    is_subject = [t.tag in _NOUNS and t not in named and t.value not in related for t in tokens]
    subjects = _phrases(tokens, is_subject, language)
    if not named and (rest := _phrases(tokens[head.stop :], is_subject[head.stop :], language)):
        genre_words, subjects = [phrase for phrase in subjects if phrase not in rest], rest
    if _offers_the_whole_kind(tokens, related):
        subjects = []
    is_excluded = (token.tag in _NOUNS and token.tag not in NAMING_A_KIND for token in unwanted)
    excluded = _phrases(unwanted, is_excluded, language)
    subjects = [phrase for phrase in subjects if phrase not in excluded]
    return Request(
        language,
        _once(languages),
        _once(kinds),
        genre,
        *map(_once, (genre_words, subjects, excluded)),
    )


def _without_verbs(tokens: Sequence[Token]) -> list[Token]:
    """Of "pages that showcase one product". No list could hold all such verbs."""
    kept = list(tokens)
    for at, (before, token) in enumerate(pairwise(tokens), 1):
        clause = takewhile(lambda later: later.tag not in (END, COMMA), tokens[at + 1 :])
        if (before.tag, token.tag) == ("relative", WORD) and any(t.tag in _NOUNS for t in clause):
            kept[at] = Token(STOPWORD, token.text)
    return kept


def _take_languages(tokens: Sequence[Token], language: str) -> tuple[list[Token], list[str]]:
    """The tokens without those that ask for languages, and these languages."""
    kept: list[Token] = []
    found: list[str] = []
    at = 0
    while at < len(tokens):
        end = _end_of_languages(tokens, at)
        before, after = [token.tag for token in kept[-2:]], tokens[end : end + 1]
        follows_in = bool(kept) and kept[-1].tag == "in_language"
        if end > at and (
            language in WITHOUT_SPACES
            or any(token.tag in ("language", "any_language") for token in tokens[at:end])
            or (follows_in and not any(token.tag in _NOUNS for token in after))
            or _describes_the_kind(kept[-1:] if language in _NOUN_FIRST else after)
            or _stands_alone(kept[-1:], after)
        ):
            codes = [
                t.value or ANY_LANGUAGE
                for t in tokens[at:end]
                if t.tag in ("languages", "any_language")
            ]
            del kept[len(kept) - follows_in :]
            if before[: len(before) - follows_in][-1:] == ["not"]:
                kept.pop()
                codes = [ANY_LANGUAGE]
            found += codes
            at = end
        else:
            kept.append(tokens[at])
            at += 1
    return kept, [ANY_LANGUAGE] if ANY_LANGUAGE in found else found


def _end_of_languages(tokens: Sequence[Token], start: int) -> int:
    """Of a stretch such as "German, French or in English"; `start` if none begins there."""
    end, names = start, False
    for at in range(start, len(tokens)):
        if tokens[at].tag in ("languages", "any_language", "language"):
            end, names = at + 1, names or tokens[at].tag != "language"
        elif at == start or tokens[at].tag not in (*_JOINING, "in_language"):
            break
    return end if names else start


def _describes_the_kind(beside: Sequence[Token]) -> bool:
    return any(
        token.tag in (*NAMING_A_KIND, "filler") and token.value not in _NOT_BY_LANGUAGE
        for token in beside
    )


def _stands_alone(before: Sequence[Token], after: Sequence[Token]) -> bool:
    """As in "Soup recipes (German)" and "Soup recipes. German only."."""
    opens = any(token.tag == END or token.text in "(," for token in before)
    return opens and all(token.tag in (END, STOPWORD) for token in after)


def _take_exclusions(tokens: Sequence[Token], language: str) -> tuple[list[Token], list[Token]]:
    """The tokens that are wanted, and those that are not."""
    unwanted: set[int] = set()
    for start, marker in enumerate(tokens):
        if marker.tag == "not":
            reach = range(start + 1, len(tokens))
        elif marker.tag == "not_before":
            reach = range(start - 1, -1, -1)
        else:
            continue
        has_noun = False
        for at in reach:
            token = tokens[at]
            ends = token.tag in _PREPOSITIONS and not _continues(tokens, at, language)
            ends |= token.tag == COMMA and language in WITHOUT_SPACES and token.text in ",，"
            ends |= marker.tag == "not_before" and token.tag == COMMA
            if token.tag == END or (has_noun and (ends or token.tag == "not_before")):
                break
            if has_noun and token.tag in NAMING_A_KIND and not _names_a_kind(tokens[:start]):
                break  # "no meat recipes"
            has_noun |= token.tag in _NOUNS and token.tag not in NAMING_A_KIND
            unwanted.add(at)
    gap = Token(COMMA, ",")
    return (
        [gap if at in unwanted else token for at, token in enumerate(tokens)],
        [token if at in unwanted else gap for at, token in enumerate(tokens)],
    )


def _continues(tokens: Sequence[Token], at: int, language: str) -> bool:
    """Whether a preposition goes on with an exclusion: "or about tennis", "gâteaux au chocolat"."""
    binds = language in _NOUN_FIRST and len(tokens[at].text) <= 2
    return binds or tokens[at - 1].tag == "and" or tokens[at].text.lower() == "of"


def _names_a_kind(tokens: Iterable[Token]) -> bool:
    return any(token.tag in NAMING_A_KIND for token in tokens)


def _head(tokens: Sequence[Token], language: str) -> range:
    """The part that names the kind: up to the first preposition that follows a noun."""
    if language not in WITHOUT_SPACES:
        for at, token in enumerate(tokens):
            if token.tag in _PREPOSITIONS and any(t.tag in _NOUNS for t in tokens[:at]):
                return range(at)
    return range(len(tokens))


def _kind_nouns(tokens: Sequence[Token], head: range, language: str) -> list[int]:
    """Of "job interview articles and forum threads": articles and threads."""
    candidates = [at for at in head if tokens[at].tag in NAMING_A_KIND]
    if language in WITHOUT_SPACES:
        return candidates[-1:]
    side = -1 if language in _NOUN_FIRST else 1
    main = [
        at
        for at in candidates
        if not (0 <= at + side < len(tokens) and tokens[at + side].tag in (WORD, *NAMING_A_KIND))
    ]
    narrowing = [at for at in candidates if tokens[at].tag == "narrower" and at + side in main]
    # "Chicken, as recipes" and "Laptops for sale" name it late.
    later = [at for at in range(head.stop, len(tokens)) if tokens[at].tag == "kinds"]
    return [*narrowing, *main] or candidates[:1] or later[:1]


def _is_one_phrase(named: Sequence[Token], tokens: Sequence[Token]) -> bool:
    places = [tokens.index(token) for token in named]
    return not any(token.tag in _JOINING for token in tokens[min(places) : max(places)])


def _offers_the_whole_kind(tokens: Sequence[Token], kinds: set[str]) -> bool:
    """Whether one of several alternatives is no narrower than the kind: "food or drink recipes"."""
    for first, joint, second, noun in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):
        is_implied = any(t.tag == "implied" and t.value in kinds for t in (first, second))
        alone = first is tokens[0] or tokens[tokens.index(first) - 1].tag != WORD
        if is_implied and alone and joint.tag == "and" and noun.tag == "kinds":
            return True
    return False


def _phrases(tokens: Sequence[Token], chosen: Iterable[bool], language: str) -> list[str]:
    """Each run of chosen tokens. "De" makes one phrase of two nouns, as in "banco de dados"."""
    space, flags = "" if language in WITHOUT_SPACES else " ", list(chosen)
    for at in range(1, len(tokens) - 1):
        binds = language in _NOUN_FIRST and tokens[at].text.lower() in ("de", "di")
        flags[at] |= binds and flags[at - 1] and flags[at + 1]
    runs = groupby(zip(tokens, flags, strict=True), key=lambda pair: pair[1])
    texts = (space.join(token.text for token, _ in run) for is_chosen, run in runs if is_chosen)
    return [text.lower() for text in texts if not text.isdigit()]


def _once(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))
