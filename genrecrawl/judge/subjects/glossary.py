"""The words of broad subjects: a page on sport says "league", and seldom "sport"."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import NamedTuple

from genrecrawl.text.terms import content_words, word_stem
from genrecrawl.want.sentences.parsing import Request, parse
from genrecrawl.want.topic import Topic

# A table for each kind, as "food" means other pages in a shop than in a newspaper.
_TABLES = {
    **dict.fromkeys(("article", "forum", "listing"), "article"),
    **dict.fromkeys(("product", "collection"), "product"),
    "recipe": "recipe",
}


class Entry(NamedTuple):
    names: list[str]
    words: list[str]


def first_terms(topic: Topic) -> tuple[str, ...]:
    """A sentence's terms before any page is read, in the pages' language where that is known."""
    request, broad = parse(topic.want), broad_subjects(topic, topic.language)
    own = list(topic.content)
    if request.language != topic.language:
        translated = " ".join(broad).split()
        own = [term for term in own if term not in broad and term not in translated]
        own[:0] = [terms[0] for terms in broad.values()]
    listed = glossary_terms(topic, topic.language)
    return tuple(dict.fromkeys([*own, *listed, *in_other_languages(topic)]))


def in_other_languages(topic: Topic) -> list[str]:
    """The terms for the topic's further languages, whose pages teach none."""
    others = (code for code in topic.result_languages if code != topic.language)
    return [term for code in others for term in glossary_terms(topic, code)]


def glossary_terms(topic: Topic, language: str) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(broad_subjects(topic, language).values())))


def broad_subjects(topic: Topic, language: str) -> dict[str, list[str]]:
    """Each subject that the glossary has, with its terms in a language, less the excluded ones."""
    request = parse(topic.want)
    excluded = _stems(" ".join(request.excluded), language)
    for phrase in request.excluded:
        excluded |= _stems(" ".join(_terms(phrase, request, topic.kind, language)), language)
    found = {}
    for subject in request.subjects:
        terms = _terms(subject, request, topic.kind, language)
        if allowed := [term for term in terms if excluded.isdisjoint(_stems(term, language))]:
            found[subject] = allowed
    return found


def _terms(phrase: str, request: Request, kinds: Sequence[str], language: str) -> list[str]:
    """None if the phrase says more than a name: "sports cars" is neither sport nor all cars."""
    stems = _stems(phrase, request.language)
    for table in (_TABLES.get(kind, "") for kind in kinds or ["article"]):
        for key, entry in _entries(request.language, table).items():
            named = [_stems(name, request.language) for name in entry.names]
            is_named = stems and stems == set().union(*filter(stems.issuperset, named))
            if is_named and (translated := _entries(language, table).get(key)):
                return [translated.names[0], *translated.words]
    return []


def _stems(text: str, language: str) -> set[str]:
    return {word_stem(word, language) for word in content_words(text, language)}


@cache
def _entries(language: str, table: str) -> dict[str, Entry]:
    resource = files("genrecrawl").joinpath("data", "words", language, "subjects.toml")
    if not resource.is_file():
        return {}
    lines = tomllib.loads(resource.read_text(encoding="utf-8")).get(table, {})
    return {key: Entry(*map(_cells, line.partition(":")[::2])) for key, line in lines.items()}


def _cells(text: str) -> list[str]:
    return [cell.strip() for cell in text.split(",") if cell.strip()]
