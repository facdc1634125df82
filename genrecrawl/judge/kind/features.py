"""What is kept of a page to tell its kind, whatever kind is asked for later."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genrecrawl.page.kinds.names import KINDS
from genrecrawl.page.record import Page
from genrecrawl.text.vectors import embed

RECORD = np.dtype([("kinds", "<f2", len(KINDS)), ("name", "<f2", 96)])


def kind_features(page: Page) -> bytes:
    """Always `RECORD.itemsize` bytes, also for a page that was only glanced at."""
    kinds = [page.kinds.get(kind, 0.0) for kind in KINDS]
    return np.array((kinds, embed([f"{page.title} {page.url}"])[0]), RECORD).tobytes()


def records(features: Sequence[bytes]) -> NDArray[Any]:
    return np.frombuffer(b"".join(features), RECORD)
