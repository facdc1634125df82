"""A small graph network that gives each block the log-odds of being main text.

Boxes and blocks start from their own features and words. Then, in each layer, a box hears from
its parent and from the blocks inside it, and a block from the boxes around it, its neighbours and
the whole page. The last is how a post can count on a forum but not under an article.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np

from genrecrawl.page.block_features import Inputs

LAYERS = 2


class BlockModel(NamedTuple):
    vocabulary: Mapping[bytes, int]  # other words have row 0, and are left out
    weights: Mapping[str, Any]

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {name: w.astype(np.float16) for name, w in self.weights.items()}
        words = np.frombuffer(b"\n".join(self.vocabulary), np.uint8)
        np.savez_compressed(file := BytesIO(), vocabulary=words, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes) -> "BlockModel":
        arrays = dict(np.load(BytesIO(packed)))
        words = arrays.pop("vocabulary").tobytes().split(b"\n")
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        return cls({word: row for row, word in enumerate(words, 1)}, weights)


@cache
def bundled_model() -> BlockModel:
    """Made by training/main_text.py."""
    return BlockModel.from_bytes(
        (files("genrecrawl") / "data" / "models" / "blocks.npz").read_bytes()
    )


class NumpyOperations:
    """What training does in another way."""

    def running_sum(self, rows: Any) -> Any:
        sums = np.zeros((len(rows) + 1, rows.shape[1]), np.float32)
        # As complex numbers, two columns are summed in one pass.
        np.cumsum(rows.view(np.complex64), axis=0, out=sums[1:].view(np.complex64))
        return sums

    def group_sums(self, rows: Any, groups: Any, count: int) -> Any:
        """`groups` is sorted."""
        sums = self.running_sum(rows).take(groups.searchsorted(np.arange(count + 1)), axis=0)
        return sums[1:] - sums[:-1]

    def activation(self, rows: Any) -> Any:
        return np.maximum(rows, 0)


def log_odds(x: Inputs, w: Mapping[str, Any], operations: Any = None) -> Any:
    """Training runs this same code on JAX's arrays."""
    operations = operations or NumpyOperations()
    running, relu = operations.running_sum, operations.activation

    def at(rows: Any, name: str) -> Any:
        return rows.take(x[name], axis=0)  # in a third of the time that indexing takes

    def bag(name: str) -> Any:
        rows, scale = at(w["words"], f"{name}_words"), x[f"{name}_scale"]
        return operations.group_sums(rows, x[f"{name}_bag"], len(scale)) * scale

    def box_sums(rows: Any) -> Any:
        totals = running(rows)
        return at(totals, "end") - at(totals, "start")

    names = operations.group_sums(at(bag("name"), "names"), x["merged"], len(x["boxes"]))
    boxes = relu(x["boxes"] @ w["boxes"] + names + w["box_bias"])
    blocks = relu(x["blocks"] @ w["blocks"] + bag("text") + w["block_bias"])
    page, box_weight = bag("page"), x["box_weight"] + 0.01
    for layer in range(LAYERS):
        box, block, bias = w[f"box_{layer}"], w[f"block_{layer}"], w[f"bias_{layer}"]
        inside = box_sums(blocks * x["weight"]) / box_weight
        boxes = boxes + relu(
            boxes @ box[0] + inside @ box[1] + at(boxes, "parent") @ box[2] + bias[0]
        )
        outer = boxes @ block[2] / 4
        around = at(running(outer), "opened") - at(running(at(outer, "by_end")), "closed")
        totals = running(blocks)
        here = at(totals, "index")
        heard = (
            blocks @ block[0]
            + at(boxes, "owner") @ block[1]
            + around
            + at(blocks, "previous") @ block[3]
            + at(blocks, "next") @ block[4]
            + (here - at(totals, "window_start")) @ block[5] / 6
            + (at(totals, "window_end") - here) @ block[6] / 6
            + at((at(inside, "body") + page) @ block[7], "page")
        )
        blocks = blocks + relu(heard + bias[1])
    return blocks @ w["output"]
