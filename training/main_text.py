"""Train the block model on the shared pages, and write genrecrawl/data/models/blocks.npz.

Run: python -m training.main_text
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from benchmarks.common import ROOT
from genrecrawl.page.block_features import Inputs, block_features
from genrecrawl.page.block_model import LAYERS, BlockModel, log_odds
from genrecrawl.text.urls import site_of
from training.block_labels import UNKNOWN, labelled_pages, words

WIDTH = 32
EPOCHS = 8
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.1
DROPOUT = 0.1
WORD_DROPOUT = 0.25
F1_WEIGHT = 2.0
FEWEST_SITES = 12  # that use a word, so that nothing is learnt about a single site

# Pages are joined into batches of one size, which JAX compiles once. For each input: what it has
# a row for, and what it is an index into.
_BATCH = {"block": 3072, "box": 3584, "element": 5120, "names": 2048, "page": 24}
_BATCH |= {"name_word": 8192, "text_word": 6144, "page_word": 512}
_AXES = {
    **dict.fromkeys(["blocks", "weight", "text_scale", "label", "size"], ("block", None)),
    **dict.fromkeys(
        ["index", "previous", "next", "window_start", "window_end"], ("block", "block")
    ),
    **dict.fromkeys(["owner", "opened", "closed"], ("block", "box")),
    **dict.fromkeys(["start", "end"], ("box", "block")),
    **dict.fromkeys(["parent", "by_end"], ("box", "box")),
    "merged": ("element", "box"),
    "name_bag": ("name_word", "names"),
    "text_bag": ("text_word", "block"),
    "page_bag": ("page_word", "page"),
    **{f"{bag}_words": (f"{bag}_word", None) for bag in ("name", "text", "page")},
    **dict.fromkeys(["boxes", "box_weight"], ("box", None)),
    "names": ("element", "names"),
    "name_scale": ("names", None),
    "page_scale": ("page", None),
    "page": ("block", "page"),
    "body": ("page", "box"),
}


class Example(NamedTuple):
    url: str
    inputs: Inputs
    repeats: int  # threads are few, and count several times


def read_examples() -> tuple[list[Example], list[bytes]]:
    """The pages' inputs, and the words that their numbers stand for."""
    numbers: dict[bytes, int] = {b"": 0}
    examples = []
    for page, kind, labels in labelled_pages():
        if not (is_read := page.marks.may_be_content).any():
            continue
        inputs = block_features(
            page.layout,
            page.marks,
            page.title,
            page.kind_words,
            lambda word, _: numbers.setdefault(word, len(numbers)),
        )
        size = np.array([len(words(block)) for block in page.blocks]) * (labels != UNKNOWN)
        for name, values in ("label", labels.clip(0)), ("size", size):
            inputs[name] = values[is_read].astype(np.float32)
        examples.append(Example(page.url, inputs, 3 if kind == "forum" else 1))
    return examples, list(numbers)


def train(examples: Sequence[Example], spellings: Sequence[bytes], seed: int = 0) -> BlockModel:
    chance = np.random.default_rng(seed)
    uses = {
        (site_of(url), word)
        for url, inputs, _ in examples
        for bag in ("name", "text", "page")
        for word in np.unique(inputs[f"{bag}_words"]).tolist()
    }
    common = sorted(word for word, n in Counter(w for _, w in uses).items() if n >= FEWEST_SITES)
    common = [word for word in common if spellings[word] != b"\0"]  # it separates the texts
    rows = np.zeros(len(spellings), np.int32)
    rows[common] = np.arange(1, len(common) + 1)
    is_tag = np.array([word.startswith(b"<") for word in spellings])
    pages = [inputs for _, inputs, repeats in examples for _ in range(repeats)]
    groups = [
        group
        for _ in range(EPOCHS)
        for group in _groups(
            _with_words_hidden(page, rows, is_tag, chance) for page in chance.permutation(pages)
        )
    ]

    schedule = optax.cosine_onecycle_schedule(len(groups), LEARNING_RATE, pct_start=0.1)
    optimiser = optax.chain(
        optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=WEIGHT_DECAY)
    )

    @jax.jit
    def step(weights, state, batch):
        updates, state = optimiser.update(jax.grad(_loss)(weights, batch), state, weights)
        return optax.apply_updates(weights, updates), state

    weights = _initial_weights(pages[0], len(common) + 1, chance)
    state = optimiser.init(weights)
    for group in groups:
        batch = _joined(group)
        batch["kept"] = chance.random((_BATCH["box"] + 2 * LAYERS + 2, WIDTH)) > DROPOUT
        weights, state = step(weights, state, batch)
    vocabulary = {spellings[word]: row for row, word in enumerate(common, 1)}
    return BlockModel(vocabulary, {name: np.asarray(value) for name, value in weights.items()})


def _initial_weights(inputs: Inputs, words: int, chance: np.random.Generator) -> dict:
    shapes = {name: (inputs[name].shape[1], WIDTH) for name in ("blocks", "boxes")}
    shapes |= {"words": (words, WIDTH), "box_bias": WIDTH, "block_bias": WIDTH, "output": WIDTH}
    for layer in range(LAYERS):
        shapes[f"box_{layer}"], shapes[f"block_{layer}"] = (3, WIDTH, WIDTH), (8, WIDTH, WIDTH)
        shapes[f"bias_{layer}"] = 2, WIDTH
    spread = {"words": 0.01, "blocks": 0.2, "boxes": 0.2}
    return {
        name: chance.normal(0, spread.get(name, 0.06), shape).astype(np.float32)
        for name, shape in shapes.items()
    }


class _JaxOperations:
    group_sums = staticmethod(jax.ops.segment_sum)

    def __init__(self, kept: jax.Array) -> None:
        self._kept = kept

    def running_sum(self, rows: jax.Array) -> jax.Array:
        """By short matrix products, which is many times quicker than XLA's own."""
        parts = rows.reshape(-1, 32, rows.shape[1])
        totals = parts.sum(1)
        before = jnp.tri(len(parts), k=-1) @ totals
        sums = (jnp.tri(32) @ parts + before[:, None]).reshape(rows.shape)
        return jnp.pad(sums, ((1, 0), (0, 0)))

    def activation(self, rows: jax.Array) -> jax.Array:
        self._kept = self._kept[1:]  # another dropout mask each time
        return jax.nn.relu(rows) * self._kept[: len(rows)] / (1 - DROPOUT)


def _loss(weights: dict, batch: Inputs) -> jax.Array:
    """Log loss, in which each page counts alike, less a smooth version of the pages' word F1."""
    odds = log_odds(batch, weights, _JaxOperations(batch["kept"]))

    def by_page(values):
        return jax.ops.segment_sum(values, batch["page"], _BATCH["page"])

    label, size, kept = batch["label"], batch["size"], jax.nn.sigmoid(odds)
    weight = jnp.sqrt(size)
    log_loss = by_page(optax.sigmoid_binary_cross_entropy(odds, label) * weight)
    f1 = 2 * by_page(kept * label * size) / (by_page((kept + label) * size) + 1)
    return (log_loss / (by_page(weight) + 1) - F1_WEIGHT * f1).sum() / 10


def _with_words_hidden(page: Inputs, rows, is_tag, chance: np.random.Generator) -> Inputs:
    """Hide some words, and at times all: pages come in other languages, or without classes."""
    page = dict(page)
    for name in ("name_words", "text_words", "page_words"):
        share = 1 if chance.random() < 0.15 else WORD_DROPOUT
        shown = is_tag[page[name]] | (chance.random(len(page[name])) >= share)
        numbers, bags = rows[page[name]], name.replace("words", "bag")
        shown &= numbers > 0
        page[name], page[bags] = numbers[shown], page[bags][shown]
    return page


def _sizes(page: Inputs) -> Counter[str]:
    return Counter({axis: len(page[name]) for name, (axis, _) in _AXES.items()})


def _fits(sizes: Counter[str]) -> bool:
    return all(sizes[axis] <= most for axis, most in _BATCH.items())


def _groups(pages: Iterable[Inputs]) -> Iterator[list[Inputs]]:
    group, sizes = [], Counter()
    for page in filter(lambda page: _fits(_sizes(page)), pages):
        if not _fits(sizes + _sizes(page)):
            yield group
            group, sizes = [], Counter()
        group.append(page)
        sizes += _sizes(page)
    yield group


def _joined(pages: Sequence[Inputs]) -> Inputs:
    offsets = list(itertools.accumulate(map(_sizes, pages[:-1]), initial=Counter()))
    batch = {}
    for name, (axis, target) in _AXES.items():
        parts = [page[name] + offset[target] for page, offset in zip(pages, offsets, strict=True)]
        joined = np.concatenate(parts)
        # JAX leaves out of its sums the rows whose group is past the last.
        padding = _BATCH[target] if name == "merged" or name.endswith("_bag") else 0
        batch[name] = np.full((_BATCH[axis], *joined.shape[1:]), padding, joined.dtype)
        batch[name][: len(joined)] = joined
    return batch


if __name__ == "__main__":
    (ROOT / "genrecrawl" / "data" / "models" / "blocks.npz").write_bytes(
        train(*read_examples()).to_bytes()
    )
