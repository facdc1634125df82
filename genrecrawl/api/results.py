"""A run's rows in Python: one at a time, or as a table."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from genrecrawl.dataset.arrow import ColumnTypes
from genrecrawl.dataset.chunks import CHUNK_FIELDS
from genrecrawl.dataset.rows import FIELDS, Field
from genrecrawl.errors import import_extra, unknown_name
from genrecrawl.results.request import ROW_OPTIONS, Request
from genrecrawl.results.selection import Selection
from genrecrawl.store.run import Run
from genrecrawl.want.request import TOPIC_OPTIONS

_OPTIONS = (*TOPIC_OPTIONS, *ROW_OPTIONS)
_AS_TEXT = ("topic", "since", "until", "changed_since")  # perhaps given as a path or a date


def read_results(
    run: str | Path, everything: bool = False, **options: Any
) -> Iterator[dict[str, Any]]:
    """The rows that `export` writes, best first: the results, or else every page.

    The keywords are its flags, such as `want`, `exclude`, `where`, `columns` and `skip_opt_out`.
    """
    for name, value in options.items():
        if name not in _OPTIONS:
            raise unknown_name("option", name, _OPTIONS)
        if name in _AS_TEXT and value is not None:
            options[name] = str(value)
        elif name in ("kind", "language", "content") and isinstance(value, list | tuple):
            options[name] = ",".join(value)
    given = {name: value for name, value in options.items() if value is not None}
    with Run.open(run) as opened:
        selection = Selection(opened, Request.parse(opened, everything, **given))
        yield from map(selection.shown, selection.rows())


class Results(list[dict[str, Any]]):
    """A list of rows. `run` is the folder of the crawl that found them."""

    def __init__(self, rows: Iterable[dict[str, Any]] = (), run: Path | None = None) -> None:
        super().__init__(rows)
        self.run = run

    def __repr__(self) -> str:
        """Short, as a notebook prints it and each row holds a page's whole text."""
        first = [f"  {row.get('score', 0):.2f} {row.get('url', '')}" for row in self[:10]]
        return "\n".join([f"Results: {len(self):,} in {self.run}", *first])

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with a column for each field."""
        pandas = import_extra("pandas", "datasets", "A data frame")
        return pandas.DataFrame(list(self), columns=list(self._fields()))

    def to_dataset(self) -> Any:
        """A Hugging Face `datasets.Dataset`, with the schema of a Parquet export."""
        datasets = import_extra("datasets", "datasets", "A Hugging Face dataset")
        types = ColumnTypes(self._fields())
        return datasets.Dataset(types.table(list(types.noting(self))))

    def _fields(self) -> dict[str, Field]:
        names = self[0] if self else FIELDS
        known = CHUNK_FIELDS if "chunk" in names else FIELDS
        return {name: known.get(name, Field(None, "As you named it")) for name in names}
