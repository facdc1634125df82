"""The topic that a sentence asks for."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from string import ascii_lowercase

from genrecrawl.errors import UserError
from genrecrawl.text.language import detect_language, guess_language
from genrecrawl.text.plurals import singular
from genrecrawl.text.segments import HAN, HIRAGANA, KATAKANA
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import words
from genrecrawl.text.vectors import word_pieces
from genrecrawl.want.conditions import Condition
from genrecrawl.want.dates import day_range
from genrecrawl.want.sentences.amounts import take_amounts, take_states
from genrecrawl.want.sentences.draft import GAP, Draft
from genrecrawl.want.sentences.kinds import take_descriptions, take_kinds
from genrecrawl.want.sentences.lexicon import LISTED, WITHOUT_SPACES, is_name_in
from genrecrawl.want.sentences.lists import take_columns, take_exclusions
from genrecrawl.want.sentences.origins import take_authors, take_hosts, take_languages
from genrecrawl.want.sentences.periods import take_dates, take_periods
from genrecrawl.want.sentences.roles import word_roles
from genrecrawl.want.sentences.subject import take_subject
from genrecrawl.want.sentences.tagging import Tagged
from genrecrawl.want.text import shorten
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import plain_words, read_languages, split_terms
from genrecrawl.want.topics.genres import with_kinds

MAX_CHARACTERS = 1_000
_COMMON = 300  # times in the dictionary's corpus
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
    text = unicodedata.normalize("NFKC", sentence.lower() if sentence.isupper() else sentence)
    text = re.sub("[’‘´`]", "'", "".join(filter(str.isprintable, text)))
    text = " ".join(re.sub('["“”„«»「」]', " ", text).split())
    spoken = sentence_language(text)
    typos = _typos(text, spoken)
    draft = Draft(_unprefixed(_respelt(text, typos), spoken), spoken, today or date.today())
    _read(draft)
    kinds = split_terms(kind) or draft.kinds
    # The dictionary lacks most jargon, so a word that it corrects is also looked for as typed.
    typed = {right: wrong for wrong, right in typos.items()}
    subject, exclude = (
        _once([*phrases, *(_respelt(phrase, typed) for phrase in phrases)])
        for phrases in (draft.subject, draft.exclude)
    )
    topic = Topic(
        name="-".join(words(" ".join([*subject[:1], *kinds[:1]])))[:60] or "pages",
        content=plain_words(subject, spoken),
        language=spoken,
        languages=read_languages(split_terms(language) or draft.languages),
        want=sentence,
        subject=subject,
        exclude=exclude,
        columns=_once(draft.columns),
        not_applied=_once(draft.not_applied),
    )
    topic = _with_conditions(with_kinds(topic, kinds), draft.where)
    if not topic.asks_for_something:
        raise UserError(
            f"{shorten(sentence)!r} names no kind of page and no subject. Write it as in {_EXAMPLE}"
        )
    return topic


def _read(draft: Draft) -> None:
    """Each step takes its part out of the sentence. The subject is what remains."""
    tagged = without_limits(draft)
    roles = word_roles(tagged)
    described = take_descriptions(tagged, roles)
    take_columns(tagged)
    take_exclusions(tagged)
    take_kinds(tagged, roles, described)
    take_subject(tagged)


def without_limits(draft: Draft) -> Tagged:
    draft.mentioned = {token.kind for token in Tagged(draft).tokens if token.kind}
    for take in take_hosts, take_languages, take_periods, take_dates, take_states, take_amounts:
        take(draft)
    take_authors(draft)
    tagged = Tagged(draft)
    tagged.settle()
    return tagged


def sentence_language(text: str) -> str:
    """Detectors go wrong on so few words, so the language whose lists explain most of them wins."""
    if re.search(f"[{HIRAGANA}{KATAKANA}]", text):
        return "ja"
    if re.search(f"[{HAN}]", text):
        return "zh"
    detected = detect_language(text)
    if detected == "en" and _fit(text, "en") >= 2:  # spares compiling the others' patterns
        return "en"
    candidates = [code for code in LISTED if code not in WITHOUT_SPACES]
    fits = {code: _fit(text, code) + 0.6 * (code == detected) for code in candidates}
    best = max(fits, key=fits.__getitem__)
    is_unlisted = detected and detected not in LISTED and fits[best] < 2
    if detected and is_unlisted and len(text.split()) > len(content_words(text, detected)):
        return detected
    return best if fits[best] >= 1 else (not text.isascii() and guess_language(text)) or "en"


def _fit(text: str, language: str) -> float:
    draft, fit = Draft(text.lower(), language, date.min), 0.0
    for tag, start, end, kind in Tagged(draft).tokens:
        phrase = draft.text[start:end]
        if tag == "K":
            is_borrowed = language != "en" and is_name_in("en", phrase, kind)
            fit += 1.5 * (is_name_in(language, phrase, kind) and not is_borrowed)
        elif tag != "W" and phrase[0].isalpha():
            fit += len(phrase.split()) * (0.5 if tag == "s" else 1)
    limits = "{less}|{more}|{at_least}|{at_most}|{between}|{last}|{after}|{before}|{since}"
    limits += "|{languages}|{fields}|{any_language}"
    return fit + sum(0.5 for span in draft.spans(limits) if span.text[0].isalpha())


def _typos(text: str, language: str) -> dict[str, str]:
    """A word that the table of vectors holds whole is spelt right, which spares the dictionary."""
    found = re.findall(r"(?<![\w.-])(?:^[A-Z][a-z]{4,20}|[a-z]{5,20})(?![\w'-]|\.\w)", text)
    rare = [word for word in map(str.lower, found) if len(word_pieces(word)) > 1]
    if language != "en" or not rare:  # the other dictionaries lack too many inflected forms
        return {}
    counts = _english_words()
    unknown = (word for word in rare if word not in counts and singular(word, "en") not in counts)
    best = {word: max(_slips(word), key=lambda slip: counts.get(slip, 0)) for word in unknown}
    return {word: right for word, right in best.items() if counts.get(right, 0) >= _COMMON}


def _slips(word: str) -> Iterator[str]:
    """What a typist may have meant. Other edits turn too much jargon into common words."""
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield head + tail[:1] + letter + tail[1:]
        if len(word) > 5:
            yield from (head + missing + letter + tail for missing in ascii_lowercase)
        if letter == head[-1] or (len(word) > 6 and tail):
            yield head + tail
        if letter in "aeiou" and len(word) > 6:
            yield from (head + vowel + tail for vowel in "aeiou")


@cache
def _english_words() -> Mapping[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary


def _unprefixed(text: str, language: str) -> str:
    """A "non-dessert" is an exclusion, but "non-profit" is a word of its own."""

    def apart(found: re.Match[str]) -> str:
        return found[0] if f"non{found[1].lower()}" in _english_words() else f"not {found[1]}{GAP}"

    return re.sub(r"\b[Nn]on-([a-z]+)\b", apart, text) if language == "en" else text


def _respelt(text: str, spellings: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: spellings.get(word[0].lower(), word[0]), text)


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
