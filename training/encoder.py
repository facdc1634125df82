"""Make the transformer that reads requests: `python -m training.encoder`.

It starts from all-MiniLM-L6-v2 (Reimers and Gurevych, Apache-2.0). The upper layers then learn to
tell which subject of `subject_wordings.tsv` a wording means, while they stay near what they knew.
The wordings that the judge learns from are left out. It needs torch and transformers, and five CPU
minutes. Fit `training.subject_space` and `training.judge` again afterwards.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from benchmarks.held_out import MODELS
from genrecrawl.text import encoder
from training.subject_space import Subject, split_subjects, wordings_of
from training.vectors import ENGLISH_MODEL

EPOCHS, BATCH, RATE = 2, 64, 3e-4
SHARPNESS = 20  # of the choice among subjects
LOYALTY = 4  # the weight of staying near the first meaning


def batches(texts: Sequence[Sequence[int]], order: np.ndarray) -> Iterator[np.ndarray]:
    """Of texts of one length."""
    lengths = np.array([len(texts[at]) for at in order])
    for length in np.unique(lengths):
        alike = order[lengths == length]
        yield from np.array_split(alike, -(-len(alike) // BATCH))


def through(layers: Sequence[Any], states: torch.Tensor) -> torch.Tensor:
    for layer in layers:
        states = layer(states)
    return states


def tune(model: Any, subjects: Sequence[Subject]) -> None:
    phrases, owners = wordings_of(subjects)
    texts, random = list(map(encoder.phrase_pieces, phrases)), np.random.default_rng(0)
    lower = model.encoder.layer[: encoder.GRAMMAR_LAYERS]
    upper = model.encoder.layer[encoder.GRAMMAR_LAYERS :]
    lessons, first = [], torch.zeros(len(texts), model.config.hidden_size)
    with torch.no_grad():
        for batch in batches(texts, random.permutation(len(texts))):
            states = through(lower, model.embeddings(torch.tensor([texts[at] for at in batch])))
            first[batch] = functional.normalize(through(upper, states).mean(1))
            lessons.append((batch, states))
    answers = torch.from_numpy(owners)
    centres = functional.normalize(
        first.new_zeros(len(subjects), first.shape[1]).index_add(0, answers, first)
    )
    optimizer, steps = torch.optim.AdamW(upper.parameters(), fused=True), EPOCHS * len(lessons)
    for step, at in enumerate(np.hstack([random.permutation(len(lessons)) for _ in range(EPOCHS)])):
        optimizer.param_groups[0]["lr"] = RATE * min((step + 1) / 40, 1 - step / steps)
        batch, states = lessons[at]
        meanings = functional.normalize(through(upper, states).mean(1))
        loss = functional.cross_entropy(SHARPNESS * meanings @ centres.T, answers[batch])
        loss += LOYALTY * (1 - (meanings * first[batch]).sum(1)).mean()
        optimizer.zero_grad()
        (loss * len(batch) / BATCH).backward()
        optimizer.step()


def packed(model: Any) -> dict[str, np.ndarray]:
    """By the names that `genrecrawl.text.encoder` uses."""
    start = model.embeddings
    positions = start.position_embeddings.weight + start.token_type_embeddings.weight[0]
    matrices = {"pieces": start.word_embeddings.weight, "positions": positions[: encoder.POSITIONS]}
    found = {"first": torch.stack(list(start.LayerNorm.parameters()))}
    for number, layer in enumerate(model.encoder.layer):
        own, mixing = layer.attention.self, layer.attention.output
        parts = {"attention": [own.query, own.key, own.value], "mix": [mixing.dense]}
        parts |= {"widen": [layer.intermediate.dense], "narrow": [layer.output.dense]}
        for name, linears in parts.items():
            matrices[f"{number} {name}"] = torch.cat([linear.weight for linear in linears])
            found[f"{number} {name} bias"] = torch.cat([linear.bias for linear in linears])
        for name, part in ("middle", mixing), ("last", layer.output):
            found[f"{number} {name}"] = torch.stack(list(part.LayerNorm.parameters()))
    for name, matrix in matrices.items():
        found[f"{name} scales"] = scales = matrix.abs().amax(1) / 127
        found[name] = (matrix / scales[:, None]).round().to(torch.int8)
    return {name: array.detach().numpy() for name, array in found.items()}


def save(model: Any) -> None:
    numbers = AutoTokenizer.from_pretrained(ENGLISH_MODEL).get_vocab()
    vocabulary = np.frombuffer("\n".join(sorted(numbers, key=numbers.get)).encode(), np.uint8)
    np.savez(MODELS / encoder.MODEL_FILE, vocabulary=vocabulary, **packed(model))


if __name__ == "__main__":
    pretrained = AutoModel.from_pretrained(ENGLISH_MODEL).eval()
    tune(pretrained, split_subjects()[0])
    save(pretrained)
