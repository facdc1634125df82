"""A small transformer, for the few words of a request. Pages are too many for it.

It has the design of BERT (Devlin et al. 2019), and `training/encoder.py` makes its weights.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, chain, islice, pairwise
from typing import Any

import numpy as np

from genrecrawl.text.tokens import fold
from genrecrawl.text.vectors import Vectors, unit

MODEL_FILE = "encoder.npz"
LAYERS, HEADS, POSITIONS = 6, 12, 128
GRAMMAR_LAYERS = 4  # those above are tuned to subjects

_WORD = re.compile(r"[^\W_]{1,40}|\S")
_UNKNOWN, _START, _END = 100, 101, 102


def encode(phrases: Sequence[str]) -> Vectors:
    """A row of length 1 for each. Two wordings of one subject lie near each other."""
    texts = list(map(phrase_pieces, phrases))
    *_, last = layer_states(texts)
    return unit(np.add.reduceat(last, [0, *accumulate(map(len, texts[:-1]))]))


def words_in_context(sentences: Sequence[Sequence[str]]) -> Vectors:
    """A row for each word of each sentence: its first piece, as two of the layers see it."""
    texts: list[list[int]] = []
    is_first: list[bool] = []
    for sentence in sentences:
        words = [word_pieces(word) or (_UNKNOWN,) for word in sentence]
        texts.append([_START, *chain(*words), _END])
        is_first += [False, *(not at for word in words for at in range(len(word))), False]
    layers = islice(layer_states(texts), 2, GRAMMAR_LAYERS + 1, 2)
    return np.hstack([states[is_first] for states in layers])


def phrase_pieces(phrase: str) -> list[int]:
    return [_START, *word_pieces(phrase)[: POSITIONS - 2], _END]


@lru_cache(maxsize=1 << 16)
def word_pieces(text: str) -> tuple[int, ...]:
    """By the longest match from the left of each word (Wu et al. 2016)."""
    numbers, found = _vocabulary(), []
    for word in _WORD.findall(fold(text)):
        mark = ""
        while word:
            end = next((n for n in range(len(word), 0, -1) if mark + word[:n] in numbers), 40)
            found.append(numbers.get(mark + word[:end], _UNKNOWN))
            word, mark = word[end:], "##"
    return tuple(found)


def layer_states(texts: Sequence[Sequence[int]]) -> Iterator[Vectors]:
    """Before the first layer and after each: a row for each piece of each text."""
    bounds = list(pairwise(accumulate(map(len, texts), initial=0)))
    places = np.concatenate([np.arange(len(text)) for text in texts]).clip(max=POSITIONS - 1)
    states = _rows("pieces", np.concatenate(texts)) + _rows("positions", places)
    yield (states := _normalised("first", states))
    for layer in range(LAYERS):
        asked = _linear(f"{layer} attention", states)
        seen = np.vstack([_attended(asked[start:end]) for start, end in bounds])
        states = _normalised(f"{layer} middle", states + _linear(f"{layer} mix", seen))
        wide = _linear(f"{layer} widen", states)
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))  # GELU
        yield (states := _normalised(f"{layer} last", states + _linear(f"{layer} narrow", wide)))


def _attended(asked: Vectors) -> Vectors:
    queries, keys, values = asked.reshape(len(asked), 3, HEADS, -1).transpose(1, 2, 0, 3)
    scores = queries @ keys.transpose(0, 2, 1) / keys.shape[-1] ** 0.5
    shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
    seen = shares @ values / shares.sum(axis=-1, keepdims=True)
    return np.asarray(seen.transpose(1, 0, 2).reshape(len(asked), -1))


def _rows(name: str, rows: Any) -> Vectors:
    return np.asarray(weights()[name][rows] * weights()[f"{name} scales"][rows, None])


def _linear(name: str, inputs: Vectors) -> Vectors:
    sums = inputs @ weights()[name].astype(np.float32).T
    return np.asarray(sums * weights()[f"{name} scales"] + weights()[f"{name} bias"])


def _normalised(name: str, states: Vectors) -> Vectors:
    gain, bias = weights()[name]
    centred = states - states.mean(axis=1, keepdims=True)
    return np.asarray(centred / centred.std(axis=1, keepdims=True) * gain + bias)


@cache
def _vocabulary() -> dict[str, int]:
    pieces = weights()["vocabulary"].tobytes().decode().split("\n")
    return dict(zip(pieces, range(len(pieces)), strict=True))


@cache
def weights() -> dict[str, Any]:
    """Matrices are stored as bytes, with a scale for each row."""
    with files("genrecrawl").joinpath("data", "models", MODEL_FILE).open("rb") as file:
        return dict(np.load(file))
