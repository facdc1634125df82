"""Sentence embeddings: a BERT encoder with mean pooling, in NumPy, which spares users PyTorch."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILES = ("config.json", "tokenizer.json", "model.safetensors")

_MAX_TOKENS = 64
_TOKENS_A_BATCH = 512
_WORDS = "embeddings.word_embeddings.weight"

Vectors = NDArray[np.float32]


class Encoder:
    """Reads a Sentence Transformers folder. Vectors have length 1, so a product is a cosine."""

    def __init__(self, folder: Path) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] != "bert":
            raise ValueError(f"it is of type {config['model_type']}, and only bert can be read")
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        file = safe_open(folder / "model.safetensors", "numpy")
        # Four fifths of the file, of which few rows are ever needed.
        self._words = file.get_slice(_WORDS)
        names = set(file.keys()) - {_WORDS}
        self._weights = {name: file.get_tensor(name).astype(np.float32) for name in names}
        self.known: dict[str, Vectors] = {}

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = {
            text: ids[:-1][: _MAX_TOKENS - 1] + ids[-1:]
            for text in texts
            if text not in self.known and (ids := self._tokens(text))
        }
        # Texts of one length go together, so that none needs padding.
        order = sorted(tokens, key=lambda text: len(tokens[text]))
        for length, group in groupby(order, key=lambda text: len(tokens[text])):
            alike, size = list(group), _TOKENS_A_BATCH // length
            for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
                vectors = self._forward([tokens[text] for text in batch]).mean(axis=1)
                self.known.update(zip(batch, unit(vectors), strict=True))
        known = np.array([self.known[text] for text in texts], np.float32)
        return known.reshape(len(texts), self._words.get_shape()[1])

    def estimate(self, texts: Sequence[str]) -> Vectors:
        """The mean of the input embeddings: far rougher, and a hundred times as fast."""
        sums = [self._rows(self._tokens(text)[1:-1] or [0]).sum(axis=0) for text in texts]
        return unit(np.array(sums))

    def _tokens(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text.encode(errors="replace").decode()).ids
        return ids

    def _rows(self, ids: Sequence[int]) -> Vectors:
        return np.concatenate([self._words[at : at + 1] for at in ids], dtype=np.float32)

    def _forward(self, batch: list[list[int]]) -> Vectors:
        count, length, weights = len(batch), len(batch[0]), self._weights
        state = np.array([self._rows(ids) for ids in batch])
        state += weights["embeddings.position_embeddings.weight"][:length]
        state += weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalise(state.reshape(count * length, -1), "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            query, key, value = (
                self._linear(state, f"{layer}.attention.self.{part}")
                .reshape(count, length, self._heads, -1)
                .swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
            scores = np.exp(scores - scores.max(axis=-1, keepdims=True))
            attended = (scores / scores.sum(axis=-1, keepdims=True) @ value).swapaxes(1, 2)
            state += self._linear(attended.reshape(state.shape), f"{layer}.attention.output.dense")
            state = self._normalise(state, f"{layer}.attention.output")
            inner = _gelu(self._linear(state, f"{layer}.intermediate.dense"))
            state += self._linear(inner, f"{layer}.output.dense")
            state = self._normalise(state, f"{layer}.output")
        return state.reshape(count, length, -1)

    def _linear(self, values: Vectors, name: str) -> Vectors:
        result: Vectors = values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _normalise(self, values: Vectors, name: str) -> Vectors:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        centred = values - values.mean(axis=1, keepdims=True)
        deviation = np.sqrt((centred * centred).mean(axis=1, keepdims=True) + self._epsilon)
        result: Vectors = centred / deviation * scale + shift
        return result


def unit(vectors: Vectors) -> Vectors:
    result: Vectors = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return result


def _gelu(values: Vectors) -> Vectors:
    """By Hendrycks and Gimpel's approximation."""
    result: Vectors = (
        0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.0356774 * values * values)))
    )
    return result
