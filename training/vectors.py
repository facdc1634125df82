"""Make the shipped table of vectors for words and word pieces, after the method of model2vec.

Each entry goes through a transformer alone. English words go through two, all-MiniLM-L6-v2 and
paraphrase-multilingual-MiniLM-L12-v2 (Reimers and Gurevych, Apache-2.0), as the first knows far
more of them. Their whitened principal components are the table's space. All else goes through the
multilingual model only, and is carried into that space by regression and by its nearest English
word. The words and their frequencies are from wordfreq (Speer 2022).

It needs torch, transformers and wordfreq, and fifteen CPU minutes. Run: python -m training.vectors
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np

from genrecrawl.text.vectors import DIMENSIONS, WORD_START, split_word

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TABLE = Path(__file__).parents[1] / "genrecrawl/data/models/vectors.npz"
ROWS = 222_000  # as many as fit in 25 MB
ENGLISH_WORDS = 60_000
OTHER_WORDS = {"de": 28_000, "fr": 13_000, "es": 13_000, "pt": 12_000, "it": 9_000, "nl": 8_000}
_COUNTED_WORDS = 30_000  # of each language, for the frequencies of pieces
_TRANSLATIONS = 30_000  # the commonest English words, among which the nearest is sought
_RAREST = 1e-8
_STEP = 0.335  # of 16 even levels for a normal variable, the one with the least error (Max 1960)


def encode(name: str, texts: list[str] | list[list[int]]) -> np.ndarray:
    """The mean of a model's last layer, for words or for lists of its own tokens."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(name).eval()
    is_text = isinstance(texts[0], str)
    tokens = AutoTokenizer.from_pretrained(name)(texts)["input_ids"] if is_text else texts
    lengths = np.array(list(map(len, tokens)))
    found = np.zeros((len(texts), model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, len(alike) // 256 + 1):
                ids = torch.tensor([tokens[number] for number in batch])
                found[batch] = model(input_ids=ids).last_hidden_state.mean(1).numpy()
    return found


def choose_entries() -> tuple[list[str], dict[str, int], dict[str, float]]:
    """English words; the multilingual model's tokens, by piece; and each entry's frequency."""
    import wordfreq
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MULTILINGUAL_MODEL)
    vocabulary = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
    tokens, frequencies = {}, {}
    for token in sorted(range(len(vocabulary)), key=lambda token: -vocabulary[token][1]):
        piece, log_probability = vocabulary[token]
        if log_probability < 0 and any(map(str.isalnum, piece)) and piece.casefold() not in tokens:
            tokens[piece.casefold()] = token
            frequencies[piece.casefold()] = float(np.exp(log_probability))

    def commonest(language: str, count: int) -> list[str]:
        return list(filter(str.isalpha, wordfreq.top_n_list(language, count * 16 // 15)))[:count]

    english = commonest("en", ENGLISH_WORDS)
    others = [word for each in OTHER_WORDS.items() for word in commonest(*each)]
    whole = dict.fromkeys(WORD_START + word for word in [*english, *others])
    entries = {entry: entry for entry in [*tokens, *whole]}
    for language in wordfreq.available_languages():
        listed, counts = wordfreq.get_frequency_dict(language), Counter[str]()
        for word in commonest(language, ENGLISH_WORDS if language == "en" else _COUNTED_WORDS):
            for entry in split_word(word, entries):
                counts[entry] += listed[word]
        for entry, count in counts.items():
            frequencies[entry] = max(count, frequencies.get(entry, 0))
    frequencies = dict.fromkeys(whole, _RAREST) | frequencies
    kept = sorted(entries, key=lambda entry: (entry not in whole, -frequencies[entry]))[:ROWS]
    return english, tokens, {entry: frequencies[entry] for entry in kept}


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def whitening(centred: np.ndarray) -> np.ndarray:
    variances, components = np.linalg.eigh(centred.T @ centred)
    return (components / np.sqrt(variances.clip(1e-6)))[:, : -DIMENSIONS - 1 : -1]


def carried_over(foreign: np.ndarray, english: np.ndarray, space: np.ndarray) -> np.ndarray:
    """The multilingual model's vectors in the space in which its English words have these rows."""
    foreign, english = (unit(some - english.mean(axis=0)) for some in (foreign, english))
    ridge = english.T @ english + np.eye(english.shape[1], dtype=np.float32)
    found = unit(foreign @ np.linalg.solve(ridge, english.T @ space))
    whiten = whitening(english)
    candidates = unit(english[:_TRANSLATIONS] @ whiten)
    for batch in np.array_split(np.arange(len(foreign)), len(foreign) // 1024 + 1):
        cosines = unit(foreign[batch] @ whiten) @ candidates.T
        trust = np.interp(cosines.max(axis=1), (0.6, 0.9), (0, 2))
        found[batch] += trust[:, None] * space[cosines.argmax(axis=1)]
    return unit(found)


def main() -> None:
    import wordfreq

    english, tokens, frequencies = choose_entries()
    multilingual = encode(MULTILINGUAL_MODEL, english)
    both = [unit(some - some.mean(0)) for some in (encode(ENGLISH_MODEL, english), multilingual)]
    joined = np.hstack([both[0], 0.6 * both[1]])
    space = unit((joined - joined.mean(0)) @ whitening(joined - joined.mean(0)))
    vectors = {
        WORD_START + word: vector
        for word, vector in zip(english, space, strict=True)
        # English lists also hold some words that are at home elsewhere, such as "pollo".
        if 30 * wordfreq.get_frequency_dict("en")[word]
        > max(wordfreq.get_frequency_dict(other).get(word, 0) for other in OTHER_WORDS)
    }
    pieces = [entry for entry in frequencies if entry not in vectors and entry in tokens]
    words = [entry for entry in frequencies if entry not in vectors and entry not in tokens]
    foreign = [
        encode(MULTILINGUAL_MODEL, [[0, tokens[piece], 2] for piece in pieces]),  # <s> and </s>
        encode(MULTILINGUAL_MODEL, [word.removeprefix(WORD_START) for word in words]),
    ]
    carried = carried_over(np.vstack(foreign), multilingual, space)
    vectors.update(zip([*pieces, *words], carried, strict=True))

    scaled = np.array([vectors[entry] for entry in frequencies]) * DIMENSIONS**0.5 / _STEP
    levels = (np.floor(scaled).clip(-8, 7) + 8).astype(np.uint8)
    np.savez(
        TABLE,
        pieces=np.frombuffer("\n".join(frequencies).encode(), np.uint8),
        surprise=-np.log(list(frequencies.values())).astype(np.float16),
        levels=levels[:, : DIMENSIONS // 2] << 4 | levels[:, DIMENSIONS // 2 :],
    )


if __name__ == "__main__":
    main()
