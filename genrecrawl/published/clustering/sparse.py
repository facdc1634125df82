"""The few operations on a sparse matrix that clustering needs. SciPy would add 140 MB for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 256  # rows at a time, so that no copy of the whole matrix is made


@dataclass(frozen=True)
class SparseRows:
    """Row i has the `values` from `starts[i]` to `starts[i + 1]`, in their `columns`."""

    values: NDArray[Any]
    columns: NDArray[np.int32]
    starts: NDArray[np.intp]
    width: int

    __array_ufunc__ = None  # so that `array @ self` comes here

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, rows: Any) -> "SparseRows":
        lengths = np.diff(self.starts)[rows]
        starts = np.r_[0, lengths.cumsum()]
        cells = np.repeat(self.starts[rows] - starts[:-1], lengths) + np.arange(starts[-1])
        return SparseRows(self.values[cells], self.columns[cells], starts, self.width)

    def with_columns(self, chosen: NDArray[np.intp]) -> "SparseRows":
        places = np.full(self.width, -1, np.int32)
        places[chosen] = np.arange(len(chosen))
        columns = places[self.columns]
        kept = columns >= 0
        starts = np.r_[0, kept.cumsum(dtype=np.int32)][self.starts].astype(np.intp)
        return SparseRows(self.values[kept], columns[kept], starts, len(chosen))

    def rows(self) -> Iterator[tuple[NDArray[np.int32], NDArray[Any]]]:
        """Each one's columns, and a view of its values."""
        for start, end in zip(self.starts[:-1], self.starts[1:], strict=True):
            yield self.columns[start:end], self.values[start:end]

    def __matmul__(self, dense: NDArray[Any]) -> NDArray[np.float32]:
        factors = np.ascontiguousarray(np.atleast_2d(dense.T), np.float32)
        product = np.zeros((len(self), len(factors)), np.float32)
        for rows, starts, columns, values in self._blocks():
            for place, factor in enumerate(factors):
                product[rows, place] = np.add.reduceat(factor[columns] * values, starts)
        return product if dense.ndim > 1 else product[:, 0]

    def __rmatmul__(self, dense: NDArray[Any]) -> NDArray[np.float32]:
        factors = np.atleast_2d(dense)
        product = np.zeros((len(factors), self.width), np.float32)
        for rows, starts, columns, values in self._blocks():
            lengths = np.diff(starts, append=len(values))
            for sums, factor in zip(product, factors[:, rows].astype(np.float32), strict=True):
                np.add.at(sums, columns, factor.repeat(lengths) * values)
        return product if dense.ndim > 1 else product[0]

    def _blocks(self) -> Iterator[tuple[NDArray[Any], ...]]:
        """Some of the rows that are not empty, where each starts, and their columns and values."""
        filled = np.flatnonzero(np.diff(self.starts))
        for first in range(0, len(filled), _BLOCK):
            rows = filled[first : first + _BLOCK]
            cells = slice(self.starts[rows[0]], self.starts[rows[-1] + 1])
            columns = self.columns[cells].astype(np.intp)
            yield rows, self.starts[rows] - cells.start, columns, self.values[cells]
