"""A run's rows in Python: one at a time, or as a table."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from genrecrawl.dataset.rows import FIELDS
from genrecrawl.dataset.writers import arrow_schema
from genrecrawl.errors import import_extra
from genrecrawl.results.rows import results
from genrecrawl.store.run import Run


def read_results(run: str | Path, everything: bool = False) -> Iterator[dict[str, Any]]:
    """The rows that `export` writes, best first: the results, or else every page."""
    with Run.open(run) as opened:
        yield from map(dict, results(opened, everything))


class Results(list[dict[str, Any]]):
    """A list of rows. `run` is the folder of the crawl that found them."""

    def __init__(self, rows: Iterable[dict[str, Any]] = (), run: Path | None = None) -> None:
        super().__init__(rows)
        self.run = run

    def __repr__(self) -> str:
        """Short, as a notebook prints it and each row holds a page's whole text."""
        first = [f"  {row['score']:.2f} {row['url']}" for row in self[:10]]
        return "\n".join([f"Results: {len(self):,} in {self.run}", *first])

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with a column for each field."""
        pandas = import_extra("pandas", "datasets", "A data frame")
        return pandas.DataFrame(list(self), columns=list(FIELDS))

    def to_dataset(self) -> Any:
        """A Hugging Face `datasets.Dataset`, with the schema of a Parquet export."""
        datasets = import_extra("datasets", "datasets", "A Hugging Face dataset")
        arrow = import_extra("pyarrow", "datasets", "A Hugging Face dataset")
        return datasets.Dataset(arrow.Table.from_pylist(self, arrow_schema()))
