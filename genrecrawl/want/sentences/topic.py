"""The topic that a sentence asks for, and what to tell its writer about it."""

from collections.abc import Iterator
from dataclasses import replace

from genrecrawl.errors import UserError
from genrecrawl.text.language import LANGUAGES
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import words
from genrecrawl.want.sentences.parsing import Request, parse
from genrecrawl.want.text import shorten
from genrecrawl.want.topic import ANY_LANGUAGE, Topic
from genrecrawl.want.topics.files import split_terms, topic_from_terms
from genrecrawl.want.topics.genres import bundled_genres

MAX_CHARACTERS = 1_000
_EXAMPLE = '"Articles about sport, in German."'


def topic_from_sentence(sentence: str, kind: str = "", language: str = "") -> Topic:
    """`kind` and `language` are as users type them, and overrule the sentence."""
    sentence = " ".join(sentence.split())
    if len(sentence) > MAX_CHARACTERS:
        raise UserError(
            f"The sentence has over {MAX_CHARACTERS:,} characters. Write a topic file instead."
        )
    request = parse(sentence)
    languages = split_terms(language) or list(request.languages) or [request.language]
    if languages == [ANY_LANGUAGE]:
        languages.insert(0, request.language)
    kind = kind or ",".join(request.kinds)
    content = _terms(request)
    if not (kind or request.genre or content):
        raise UserError(
            f"{shorten(sentence)!r} names no kind of page and no subject. Write it as in {_EXAMPLE}"
        )
    own_words = ",".join(request.genre_words)
    topic = topic_from_terms(own_words, ",".join(content), ",".join(languages), kind)
    if ANY_LANGUAGE in topic.languages:
        topic = replace(topic, language=request.language)
    return replace(topic, genre=_genre_terms(request, topic), want=sentence)


def has_only_its_own_words(topic: Topic) -> bool:
    """Whether the topic has a sentence's subject, which neither pages nor the user have changed."""
    sentence = topic.want[:MAX_CHARACTERS]
    return bool(sentence and topic.content) and list(topic.content) == _terms(parse(sentence))


def understood(topic: Topic) -> str:
    """A few lines for the user to check."""
    return "\n".join(f"  {name + ':':10}{value}" for name, value in _facts(topic))


def _facts(topic: Topic) -> Iterator[tuple[str, str]]:
    kinds, genre = " or ".join(topic.kind), ", ".join(topic.genre)
    yield "kind", ", ".join(filter(None, [kinds, genre and f"by the words {genre}"])) or "any"
    names = (LANGUAGES[code].capitalize() for code in topic.result_languages)
    yield "language", " or ".join(names) or "any"
    yield "subject", ", ".join(topic.content) or "any"
    if topic.want and (excluded := parse(topic.want[:MAX_CHARACTERS]).excluded):
        yield "not", f"{', '.join(excluded)} (never used as terms, but pages with them may remain)"


def _genre_terms(request: Request, topic: Topic) -> tuple[str, ...]:
    for genre in bundled_genres():
        if (genre.key, genre.language) == (request.genre, topic.language):
            # A word in both lists would let a page's subject pass for its genre.
            return tuple(term for term in genre.terms if term not in topic.content)
    return topic.genre


def _terms(request: Request) -> list[str]:
    """Each phrase, and then its words, as pages seldom put a subject just as the sentence does."""
    parts = [
        word for phrase in request.subjects for word in content_words(phrase, request.language)
    ]
    terms = {tuple(words(term)): term for term in reversed([*request.subjects, *parts])}
    return [term for term in dict.fromkeys([*request.subjects, *parts]) if term in terms.values()]
