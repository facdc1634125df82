"""What each stretch of a request does, as a learnt tagger sees it.

It is a bidirectional LSTM under a conditional random field (Lample et al. 2016), over each
word's vector, spelling and state in the transformer. `training/sentences.py` fits several, whose
scores are averaged, as each errs on other sentences.
"""

from collections.abc import Mapping
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from genrecrawl.text.encoder import words_in_context
from genrecrawl.text.tokens import fold
from genrecrawl.text.vectors import Vectors
from genrecrawl.want.sentences.lexicon import lexicon
from genrecrawl.want.sentences.tokens import Token, token_inputs, tokenize


class Role(StrEnum):
    KIND = "kind"
    DESCRIPTION = "description"  # of the kind
    SUBJECT = "subject"  # an alternative to the one before, if there is one
    NARROWING = "narrowing"  # a subject that must hold as well as those before
    EXCLUSION = "exclusion"
    COLUMN = "column"
    LIMIT = "limit"
    MEASURE = "measure"  # what a limit is on, if that is no built-in field
    LANGUAGE = "language"
    WISH = "wish"  # or a purpose: nothing can apply it


# Chatter, then for each role the first token of a stretch and a later one.
TAGS = ((None, True), *((role, is_first) for role in Role for is_first in (True, False)))
IMPLIED_KINDS = ("", "recipe", "product", "forum", "service", "job", "event")
LAYERS, MEMBERS = 2, 3
MODEL_FILE = "tagger.npz"

_DOUBT = 2  # in log-odds, of an exclusion without a denial: a false one costs what was wanted
_CLEARLY = 0.5  # the probability from which a kind is implied


class Stretch(NamedTuple):
    role: Role
    start: int
    end: int


def tag(sentence: str, language: str, leaning: float = 0) -> tuple[list[Stretch], str]:
    """Its stretches but for chatter, and the kind that its wording implies, if any.

    `leaning` is added to each token's log-odds of being part of a subject.
    """
    if not (tokens := tokenize(sentence, language)):
        return [], ""
    scores, steps, implied = _scores(tuple(tokens), language)
    scores = scores + np.array([leaning * (role == Role.SUBJECT) for role, _ in TAGS], np.float32)
    if not lexicon(language).pattern("{not}|{not_after}").search(fold(sentence)):
        scores[:, TAGS.index((Role.EXCLUSION, True))] -= _DOUBT
    stretches: list[Stretch] = []
    for token, number in zip(tokens, _best_path(scores, steps), strict=True):
        role, is_first = TAGS[number]
        if role:
            last = stretches[-1] if stretches else None
            goes_on = last and last.role == role and _is_unbroken(sentence, last, token, language)
            start = token.start if is_first and not goes_on else stretches.pop().start
            stretches.append(Stretch(role, start, token.end))
    odds = np.exp(implied)
    return stretches, IMPLIED_KINDS[odds.argmax()] if odds.max() > _CLEARLY * odds.sum() else ""


def allowed_steps() -> Vectors:
    """0 where the second tag may follow the first, and else a prohibitive score."""
    steps = [[is_first or role == before for role, is_first in TAGS] for before, _ in TAGS]
    return np.where(steps, 0, -1e4).astype(np.float32)


def _is_unbroken(sentence: str, last: Stretch, token: Token, language: str) -> bool:
    """No stretch ends at a hyphen, or within "an hour and a half"."""
    is_half = lexicon(language).pattern(" {and_a_half}").match(fold(sentence[last.end :]))
    return bool(is_half) or sentence[last.end : token.start] == "-"


@lru_cache(maxsize=1)
def _scores(tokens: tuple[Token, ...], language: str) -> list[Vectors]:
    """Of each tag for each token, of each step between tags, and of each implied kind."""
    rows, slots = token_inputs(tokens, language)
    context, found = words_in_context([[token.text for token in tokens]]), []
    for member in range(MEMBERS):
        meaning = np.tanh(_linear(f"{member} meaning", rows))
        spelling = weights()[f"{member} spelling.weight"][slots].sum(1)
        states = np.hstack([meaning, np.tanh(_linear(f"{member} context", context)), spelling])
        for layer in range(LAYERS):
            backward = _lstm(member, f"l{layer}_reverse", states[::-1])[::-1]
            states = np.hstack([_lstm(member, f"l{layer}", states), backward])
        implied = _linear(f"{member} implied", states.max(axis=0))
        found.append((_linear(f"{member} tags", states), weights()[f"{member} steps"], implied))
    return [np.mean(each, axis=0) for each in zip(*found, strict=True)]


def _linear(name: str, inputs: Vectors) -> Vectors:
    return inputs @ weights()[f"{name}.weight"].T + weights()[f"{name}.bias"]


def _lstm(member: int, name: str, inputs: Vectors) -> Vectors:
    entering, recurrent, *biases = (
        weights()[f"{member} lstm.{part}_{name}"]
        for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    states = [cell := np.zeros(recurrent.shape[1], np.float32)]
    for row in inputs @ entering.T + sum(biases):
        gates = (row + recurrent @ states[-1]).reshape(4, -1)
        admit, keep, _, emit = (1 + np.tanh(gates / 2)) / 2
        cell = keep * cell + admit * np.tanh(gates[2])
        states.append(emit * np.tanh(cell))
    return np.array(states[1:])


def _best_path(scores: Vectors, steps: Vectors) -> list[int]:
    """By Viterbi's algorithm. A sentence begins as if after chatter."""
    steps = steps + allowed_steps()
    best, origins = steps[0] + scores[0], []
    for row in scores[1:]:
        reached = best[:, None] + steps
        origins.append(reached.argmax(axis=0))
        best = reached.max(axis=0) + row
    path = [int(best.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]


@cache
def weights() -> Mapping[str, Vectors]:
    """Each array is stored as bytes, with a scale."""
    with files("genrecrawl").joinpath("data", "sentences", MODEL_FILE).open("rb") as file:
        stored = np.load(file)
        scales = zip(stored["names"], stored["scales"], strict=True)
        return {str(name): stored[name] * np.float32(scale) for name, scale in scales}
