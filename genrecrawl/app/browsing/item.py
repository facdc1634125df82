"""A page of a listing, and the two ways to choose some of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrecrawl.results.collection import Entry

Mask = NDArray[np.bool_]  # one for each page, best first
Places = NDArray[np.intp]


class Item(NamedTuple):
    entry: Entry
    url: str
    place: int
    rank: int | None  # None unless it is a result
