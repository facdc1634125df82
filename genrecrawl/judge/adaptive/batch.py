"""The features of many pages as flat arrays, so that numpy can score them at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.adaptive.features import BLOCK, HIT, PAGE, unpack
from genrecrawl.judge.adaptive.hashing import COLUMN
from genrecrawl.judge.contract import ScoredPage

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

BATCH_SIZE = 1024


class Batch:
    """`keys`, `words`, `roles` and `main` have an entry a block; `terms` and `offsets` a hit."""

    def __init__(self, pages: Sequence[ScoredPage]) -> None:
        self.pages = pages
        features = [unpack(page.score.features) for page in pages]
        records, blocks, hits, hashed = zip(*features, strict=True)
        self.records = np.frombuffer(b"".join(records), PAGE)
        self.hashed = np.frombuffer(b"".join(hashed), COLUMN)
        block_records = np.frombuffer(b"".join(blocks), BLOCK)
        self.keys: Integers = block_records["key"].copy()
        self.words: Integers = block_records["words"].astype(np.intp)
        self.roles: Integers = block_records["role"].astype(np.intp)
        self.main: Flags = block_records["main"]
        hit_records = np.frombuffer(b"".join(hits), HIT)
        self.terms: Integers = hit_records["term"].astype(np.intp)
        self.offsets: Integers = hit_records["offset"]

        numbers = np.arange(len(pages))
        block_counts = np.array([len(data) // BLOCK.itemsize for data in blocks])
        self._first_block = block_counts.cumsum() - block_counts
        self.page_of_block = numbers.repeat(block_counts)
        self.page_of_hit = numbers.repeat([len(data) // HIT.itemsize for data in hits])
        self.block_of_hit = self._first_block[self.page_of_hit] + hit_records["block"]

    def __len__(self) -> int:
        return len(self.pages)

    def total(self, values: Integers | Flags) -> Integers:
        """For each page, the sum of a value over its blocks."""
        totals: Integers = np.add.reduceat(values, self._first_block, dtype=np.int64)
        return totals

    def before(self, values: Integers | Flags) -> Integers:
        """For each block, the sum of a value over the earlier blocks of its page."""
        running = values.cumsum(dtype=np.int64) - values
        sums: Integers = running - running[self._first_block][self.page_of_block]
        return sums


def batches(pages: Iterable[ScoredPage]) -> Iterator[Batch]:
    remaining = iter(pages)
    while some := list(islice(remaining, BATCH_SIZE)):
        yield Batch(some)
