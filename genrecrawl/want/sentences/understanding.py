"""The topic that a sentence asks for."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from genrecrawl.errors import UserError
from genrecrawl.page.kinds.names import PAGE_WORDS
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import fold, words
from genrecrawl.want.conditions import Condition
from genrecrawl.want.dates import day_range
from genrecrawl.want.sentences.language import sentence_language
from genrecrawl.want.sentences.parts import Parts
from genrecrawl.want.sentences.tagger import Role
from genrecrawl.want.sentences.typos import find_typos, respelt
from genrecrawl.want.text import shorten
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import plain_words, read_languages, split_terms
from genrecrawl.want.topics.genres import with_kinds

MAX_CHARACTERS = 1_000
_NAME_WORDS = 3  # of the subject, and of the kind
_EXAMPLE = '"Articles about sport, in German."'


def understand(
    sentence: str, kind: str = "", language: str = "", today: date | None = None
) -> Topic:
    """`kind` and `language` are as users type them, and overrule the sentence."""
    sentence = " ".join(sentence.split())
    if len(sentence) > MAX_CHARACTERS:
        raise UserError(
            f"The sentence has over {MAX_CHARACTERS:,} characters. Write a topic file instead."
        )
    text = plain_text(sentence)
    spoken = sentence_language(text)
    typos = find_typos(text, spoken)
    parts = Parts(respelt(text, typos), spoken, today or date.today())
    kinds = split_terms(kind) or parts.kinds
    # The dictionary lacks most jargon, so a word that it corrects is also looked for as typed.
    typed = {right: wrong for wrong, right in typos.items()}
    subject, exclude = (
        _once([*phrases, *(respelt(phrase, typed) for phrase in phrases)])
        for phrases in (parts.subject(), parts.texts(Role.EXCLUSION))
    )
    topic = Topic(
        name=_name(subject, split_terms(kind) or parts.texts(Role.KIND), kinds, spoken),
        content=plain_words(subject, spoken),
        language=spoken,
        languages=read_languages(split_terms(language) or parts.languages),
        want=sentence,
        subject=subject,
        exclude=exclude,
        columns=_once(parts.texts(Role.COLUMN)),
        not_applied=_once(parts.not_applied),
    )
    topic = _with_conditions(with_kinds(topic, kinds), parts.where)
    if not topic.asks_for_something:
        raise UserError(
            f"{shorten(sentence)!r} names no kind of page and no subject. Write it as in {_EXAMPLE}"
        )
    return topic


def plain_text(sentence: str) -> str:
    """Without quotation marks, shouting and variant forms of characters."""
    text = unicodedata.normalize("NFKC", sentence.lower() if sentence.isupper() else sentence)
    text = re.sub("[’‘´`]", "'", "".join(filter(str.isprintable, text)))
    return " ".join(re.sub('["“”„«»「」]', " ", text).split())


def _name(subject: Sequence[str], typed: Sequence[str], kinds: Sequence[str], language: str) -> str:
    """A few of the user's own words: "vegan-cakes", "chess-articles", "privacy-policies"."""
    about = content_words(subject[0], language)[:_NAME_WORDS] if subject else []
    named = [name for name in typed[:1] if fold(name) not in PAGE_WORDS]
    kind = " ".join(named or ([] if about else kinds[:1])).removeprefix("pages: ")
    chosen = _once([*about, *content_words(kind.partition(": ")[0], language)[:_NAME_WORDS]])
    return "-".join(words(" ".join(chosen)))[:60] or "pages"


def _with_conditions(topic: Topic, conditions: Iterable[str]) -> Topic:
    """Limits on the day of publication become `since` and `until`."""
    where, since, until, unclear = [], [""], [], []
    for text in conditions:
        try:
            condition = Condition.parse(text)
            if (
                condition.column != "published"
                or condition.value == "*"
                or "!" in condition.operator
            ):
                where.append(str(condition))
                continue
            first, last = map(date.fromisoformat, day_range(*[text.split()[-1]] * 2))
        except UserError:
            unclear.append(text)
            continue
        if "<" not in condition.operator:
            since.append(str(last + timedelta(1) if condition.operator == ">" else first))
        if ">" not in condition.operator:
            until.append(str(first - timedelta(1) if condition.operator == "<" else last))
    since_day, until_day = day_range(max(since), min(until, default=""))
    not_applied = (*topic.not_applied, *unclear)
    return replace(
        topic, where=_once(where), since=since_day, until=until_day, not_applied=not_applied
    )


def _once(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))
