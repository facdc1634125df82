"""Rows set aside on disk, for the outputs that must see all of them before writing one."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any


@contextmanager
def spooled(rows: Iterable[Mapping[str, Any]], scratch: Path) -> Iterator[Iterator[dict[str, Any]]]:
    """Takes all the rows at once, and gives them again."""
    with TemporaryFile(dir=scratch) as file:
        count = 0
        for row in rows:
            pickle.dump(dict(row), file)
            count += 1
        file.seek(0)
        yield (pickle.load(file) for _ in range(count))
