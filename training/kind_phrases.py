"""Learn which kinds a user's phrase means: `python -m training.kind_phrases`.

The wordings of `kind_phrases.toml` are combined at random. It prints how well names that were left
out are understood.
"""

import random
import tomllib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.feature_extraction import DictVectorizer

from benchmarks.held_out import MODELS
from genrecrawl.page.kinds.names import (
    PAGE_WORDS,
    PHRASE_STEP,
    PHRASES_FILE,
    kind_synonyms,
    listed_names,
    phrase_cues,
    word_cue,
)
from genrecrawl.text.tokens import words

WRITTEN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
KINDS = [*listed_names(), "none"]
NARROWER = 0.7  # the share of its kind in a narrower name's meaning
ROUNDS = 6  # of variants for each kind, and one more for each of its descriptions
DROPPED = 0.3  # of the cues at each step, so that the meaning learns to do without them
EPOCHS, BATCH, RATE, MEANING_SCALE = 10, 128, 0.2, 3.0


class Phrase(NamedTuple):
    name: str
    description: str
    shares: dict[str, float]


def wordings(kind: str, key: str) -> list[str]:
    return [part.strip() for part in WRITTEN.get(kind, {}).get(key, "").split("|") if part]


def names_of(kind: str) -> list[str]:
    return [*kind_synonyms(kind), *wordings(kind, "names")]


def phrases(left_out: Set[str]) -> Iterator[Phrase]:
    draw, subjects = random.Random(0), WRITTEN["any"]["subjects"].split()
    frames, vague, empty = (wordings("any", key) for key in ("frames", "names", "means"))
    nouns = [kind for kind in KINDS[:-1] if " " not in kind]
    broader = defaultdict(list)
    for kind in KINDS:
        own = {kind: 1.0}
        names = [name for name in names_of(kind) if name not in left_out] or [kind]
        english = [*kind_synonyms(kind, "en"), *wordings(kind, "names")]
        english = [name for name in english if name not in left_out] or [kind]
        means = wordings(kind, "means") or empty
        yield from (Phrase(name, "", own) for name in 2 * names)
        for name in wordings(kind, "narrower"):
            yield from [Phrase(name, "", {kind: NARROWER, "none": 1 - NARROWER})] * 4
        for name in wordings(kind, "broader"):
            broader[name].append(kind)
            yield Phrase(name, draw.choice(means), own)
        for _ in range(ROUNDS * (6 if kind == "none" else 1) + len(means)):
            name, other = draw.choices(english, k=2)
            subject, said = draw.choice(subjects), draw.choice(means)
            yield Phrase(draw.choice(frames).replace("_", name), draw.choice(["", *empty]), own)
            yield Phrase(draw.choice(english), draw.choice(means), own)
            yield Phrase(f"{name} {draw.choice(['or', 'and'])} {other}", "", own)
            yield Phrase(f"{subject} {name}", "", own)
            yield Phrase(f"{draw.choice(nouns)} {other}", "", own)  # the last noun decides
            yield Phrase(f"{other} {draw.choice(['of', 'for', 'from'])} {subject}", "", own)
            if means is not empty:
                yield Phrase(f"{draw.choice(vague)} {said}", "", own)
                yield Phrase(draw.choice(vague), draw.choice(means), own)
                under = draw.choice(wordings(kind, "under") or vague)
                yield Phrase(under, ", ".join(draw.choices(means, k=draw.randint(1, 2))), own)
    for name, kinds in broader.items():
        yield from [Phrase(name, "", dict.fromkeys(kinds, 1 / len(kinds)))] * 8
    for subject in subjects:
        yield Phrase(draw.choice(["{}", "{} pages"]).format(subject), "", {"none": 1.0})


def train(left_out: Set[str] = frozenset()) -> dict[str, np.ndarray]:
    """A softmax regression, by AdaGrad."""
    known = list(phrases(left_out))
    cues, meanings = zip(*(phrase_cues(*phrase[:2]) for phrase in known), strict=True)
    matrix = (vectoriser := DictVectorizer(dtype=np.float32)).fit_transform(cues)
    # Pairs that only chance put together are too rare to be kept.
    is_kept = (matrix.getnnz(axis=0) >= 3) | [" " not in c for c in vectoriser.feature_names_]
    matrix, kept = matrix[:, is_kept], vectoriser.get_feature_names_out()[is_kept]
    dense = np.column_stack([MEANING_SCALE * np.array(meanings), np.ones(len(known))]).astype("f4")
    shares = np.array([[phrase.shares.get(kind, 0) for kind in KINDS] for phrase in known], "f4")
    weights = np.zeros((len(kept) + dense.shape[1], len(KINDS)), np.float32)
    squares, draw = np.full_like(weights, 0.1), np.random.default_rng(0)
    for _ in range(EPOCHS):
        for batch in np.array_split(draw.permutation(len(known)), len(known) // BATCH):
            some = matrix[batch]
            some.data *= draw.random(some.nnz) > DROPPED
            used = np.unique(some.indices)
            rows = np.hstack([some[:, used].toarray(), dense[batch]])
            used = np.r_[used, len(kept) : len(weights)]
            slopes = rows.T @ (softmax(rows @ weights[used], axis=1) - shares[batch])
            squares[used] += slopes**2
            weights[used] -= RATE * slopes / np.sqrt(squares[used])
    weights[len(kept) : -1] *= MEANING_SCALE
    return {
        "kinds": np.array(KINDS),
        "cues": np.frombuffer("|".join(kept).encode(), np.uint8),
        "cue_weights": (weights[: len(kept)] / PHRASE_STEP).round().astype(np.int8),
        "meaning_weights": weights[len(kept) :].astype(np.float16),
        "uses": np.column_stack([np.isin(kept, _used_for(kind)) for kind in KINDS]),
    }


def _used_for(kind: str) -> list[str]:
    names = [kind, *names_of(kind), *wordings(kind, "broader"), *PAGE_WORDS]
    names += [*wordings("any", "frames"), *wordings(kind, "under"), "articles", "posts"]
    return list(map(word_cue, words(" ".join(names))))


def accuracy() -> float:
    """The likeliest kind of a fifth of the names, by a model that did not learn from them."""
    names = {n: kind for kind in KINDS for n in names_of(kind) if zlib.crc32(n.encode()) % 5 == 0}
    model, right = train(names.keys()), 0
    rows = dict(zip(model["cues"].tobytes().decode().split("|"), model["cue_weights"], strict=True))
    for name, kind in names.items():
        cues, meaning = phrase_cues(name, "")
        odds = np.append(meaning, 1) @ model["meaning_weights"]
        odds += sum(PHRASE_STEP * rows[cue] for cue in cues if cue in rows)
        right += KINDS[odds.argmax()] == kind
    return right / len(names)


if __name__ == "__main__":
    np.savez_compressed(MODELS / PHRASES_FILE, **train())
    print(f"Names left out that get their kind, of {len(KINDS)}: {accuracy():.3f}")
