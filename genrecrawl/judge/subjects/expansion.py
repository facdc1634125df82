"""Query expansion for a sentence: the terms that best find the pages on its subject.

The result is a plain topic, so the crawl, its export and a frozen model need no embedding model.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from genrecrawl.judge.adaptive.batch import Floats
from genrecrawl.judge.adaptive.corrections import logistic
from genrecrawl.judge.subjects.embedding import Encoder
from genrecrawl.judge.subjects.glossary import first_terms, in_other_languages
from genrecrawl.judge.subjects.meaning import Meaning
from genrecrawl.judge.subjects.table import Passage, WordTable
from genrecrawl.judge.subjects.wording import narrower_terms, own_terms
from genrecrawl.text.terms import TermFinder, content_words
from genrecrawl.want.sentences.parsing import Request, parse
from genrecrawl.want.topic import Topic

_FEW_PAGES = 40  # among so few, a word may be a term though only one page has it
_BOUND = 0.4  # the share of a word's use that lies in a phrase
_CANDIDATES, _MOST_NEW_TERMS, _MOST_FURTHER_TERMS = 30, 8, 3


@dataclass(frozen=True)
class Constants:
    scattered: float = 0.9  # what a phrase counts for when only its words occur
    narrower: float = 0.6  # what a term of the glossary counts for
    even_evidence: float = 0.5  # without the model: the evidence at even odds for the subject
    related: tuple[float, float] = (0.45, 0.85)  # cosines between which a word comes to count
    evidence_slope: float = 5.5  # with the model: log-odds for evidence,
    related_slope: float = 3.0  # for related words,
    meaning_slope: float = 14.0  # for the opening's cosine,
    bias: float = -7.0  # and before any
    lift: float = 2.0  # added once some page has even odds, since then the subject is there,
    follow_top: float = 0.4  # less this share of the best pages' log-odds
    least_cosine: float = 0.45  # of a new term
    least_part_precision: float = 0.2  # of a word of one of the sentence's phrases
    least_gain: float = 0.015  # in expected F1, for a new term
    least_precision: float = 0.7  # of a further term, which gains nothing on these pages


def expand(
    topic: Topic,
    passages: Sequence[Passage],
    encoder: Encoder | None,
    constants: Constants = Constants(),
) -> Topic:
    """The passages are of pages with the topic's kind and language, on any subject."""
    request = parse(topic.want)
    if not request.subjects:
        return topic
    if not passages:
        return replace(topic, content=first_terms(topic))
    table = WordTable(passages, topic.language, least_pages=1 + (len(passages) > _FEW_PAGES))
    own = own_terms(request, topic, table, encoder)
    narrower = [
        term
        for term in narrower_terms(topic, table, encoder)
        if not table.stems([term]) <= table.stems(own)
    ]
    evidence = _evidence(table, own, narrower, constants)
    own += narrower
    odds = 15 * (evidence - constants.even_evidence)
    cosines: Floats = np.zeros(len(table.words))
    if encoder:
        meaning = Meaning(encoder, request.subjects, request.language)
        cosines = meaning.of_words(table)
        if cosines.any():
            odds = _odds_by_meaning(table, meaning, cosines, evidence, constants)
    if odds.max() <= 0:
        return replace(topic, content=first_terms(topic))
    on_subject = logistic(odds) * (odds > -2)

    worth = table.contrast(on_subject, 1 - on_subject)
    telling = _allowed(table, worth, request)
    close = _allowed(table, cosines * (cosines > constants.least_cosine), request)
    parts = [part for part in topic.content if part not in own]
    parts = parts if request.language == topic.language else []
    bound = [part for part in parts if _is_bound(table, part, own)]
    in_question = [word for word in (*parts, *close) if word not in bound]
    if cosines.any():
        in_question += [w for w in telling if _precision(table, w, on_subject) > 0.5]
    own += [
        part
        for part in parts
        if part not in bound
        and _precision(table, part, on_subject) >= constants.least_part_precision
    ]
    terms = _select(table, own, in_question, on_subject, constants.least_gain)
    further = [
        word
        for word in telling
        if table.stems([word]).isdisjoint(table.stems(terms))
        and _precision(table, word, on_subject) >= constants.least_precision
    ]
    found = (*terms, *further[:_MOST_FURTHER_TERMS]) or topic.content
    return replace(topic, content=tuple(dict.fromkeys([*found, *in_other_languages(topic)])))


def _evidence(
    table: WordTable, own: Sequence[str], narrower: Sequence[str], constants: Constants
) -> Floats:
    squares = ((constants.narrower * table.strength_of(narrower)) ** 2).sum(axis=1)
    for phrase in own:
        parts = content_words(phrase, table.language) or [phrase]
        strength = table.strength_of([phrase, *parts])
        scattered = constants.scattered * strength[:, 1:].min(axis=1)
        squares += np.maximum(strength[:, 0], scattered) ** 2
    return np.asarray(np.sqrt(squares))


def _odds_by_meaning(
    table: WordTable, meaning: Meaning, cosines: Floats, evidence: Floats, constants: Constants
) -> Floats:
    """Related words are weak signs that add up. None is taken for the subject itself."""
    related = np.sqrt(table.strength**2 @ np.interp(cosines, constants.related, (0, 1)) ** 2)
    opening = meaning.of_pages(table.passages, np.maximum(evidence, related))
    odds: Floats = (
        constants.bias
        + constants.evidence_slope * evidence.clip(max=1)
        + constants.related_slope * related.clip(max=1.5)
        + constants.meaning_slope * opening
    )
    if odds.max() > 0:
        # Cosines run higher for some subjects than for others, so the best pages set the scale.
        odds += constants.lift - constants.follow_top * max(np.sort(odds)[-3:].mean(), 2)
    return odds


def _is_bound(table: WordTable, word: str, terms: Sequence[str]) -> bool:
    """Whether the word seldom occurs outside its phrase, which it would only count again."""
    phrases = [term for term in terms if word in content_words(term, table.language)]
    use = table.strength_of([word, *phrases]) ** 2
    return bool(use[:, 1:].max(axis=1, initial=0).sum() > _BOUND * use[:, 0].sum())


def _allowed(table: WordTable, worth: Floats, request: Request) -> list[str]:
    """The words of most worth, but none that the sentence excludes."""
    excluded = TermFinder(
        content_words(" ".join(request.excluded), request.language), table.language
    )
    best = (at for at in np.argsort(-worth, kind="stable")[:_CANDIDATES] if worth[at] > 0)
    return [table.words[at] for at in best if not excluded.find(table.words[at])]


def _precision(table: WordTable, word: str, on_subject: Floats) -> float:
    """The share of a word's use that is on the subject; 0 for one site's word, such as its name."""
    [stem] = table.stems([word])
    if stem not in table.columns:
        return 0.0
    use = table.strength[:, table.columns[stem]] ** 2
    sites = {table.passages[row].site for row in np.flatnonzero(use * on_subject > 0.05).tolist()}
    return float(use @ on_subject / (use.sum() + 0.3)) * (len(sites) > 1)


def _select(
    table: WordTable, own: Sequence[str], others: Sequence[str], on_subject: Floats, least: float
) -> list[str]:
    """Forward selection, by the F1 of a rough likeness of the scorer."""
    first_spellings = {frozenset(table.stems([term])): term for term in reversed([*own, *others])}
    terms = [term for term in dict.fromkeys([*own, *others]) if term in first_spellings.values()]
    strength = table.strength_of(terms)

    def f1(columns: list[int]) -> float:
        evidence = strength[:, columns].sum(axis=1) / max(len(columns), 1) ** 0.3
        kept = logistic(15 * (evidence - 0.45)) * (evidence > 0)
        return float(2 * kept @ on_subject / (kept.sum() + on_subject.sum()))

    chosen = [column for column, term in enumerate(terms) if term in own]
    for _ in range(_MOST_NEW_TERMS):
        tried = [
            (f1([*chosen, column]), -column) for column in range(len(terms)) if column not in chosen
        ]
        if not tried or max(tried)[0] < f1(chosen) + least:
            break
        chosen.append(-max(tried)[1])
    return [terms[column] for column in chosen]
