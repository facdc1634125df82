"""The tools of data engineers read what `export` writes."""

import json

import pytest

from genrecrawl.dataset import specimens
from genrecrawl.dataset.arrow import arrow_schema
from genrecrawl.dataset.rows import FIELDS
from genrecrawl.dataset.writers import WRITERS
from genrecrawl.demo import demo_pages
from genrecrawl.results.export import export
from genrecrawl.results.request import Request
from genrecrawl.results.selection import Selection
from genrecrawl.store.run import Run

FORMATS = {"jsonl": "json", "jsonl.gz": "json", "csv": "csv", "parquet": "parquet"}


@pytest.fixture
def folder(make_run, tmp_path):
    """The demo's pages in each format."""
    (folder := tmp_path / "dataset").mkdir()
    pages = {url: page for url, page in demo_pages().items() if "<title>" in page}
    with Run.open(make_run(pages)) as run:
        for extension in FORMATS:
            card = folder / "README.md" if extension == "jsonl" else None
            export(Selection(run, Request(True)), folder / f"pages.{extension}", card)
    return folder


@pytest.fixture
def load_dataset(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    return lambda path, **options: datasets.load_dataset(
        str(path), split="train", cache_dir=tmp_path / "cache", **options
    )


def essentials(rows):
    return [(row["rank"], row["url"], row["text"] or "") for row in rows]


def written(folder):
    lines = (folder / "pages.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def test_pandas(folder):
    import pandas

    for extension, reader in FORMATS.items():
        options = {"lines": True} if reader == "json" else {}
        frame = getattr(pandas, f"read_{reader}")(folder / f"pages.{extension}", **options)
        assert essentials(frame.to_dict("records")) == essentials(written(folder))


def test_duckdb(folder):
    duckdb = pytest.importorskip("duckdb")
    for extension in FORMATS:
        rows = duckdb.sql(f"SELECT rank, url, text FROM '{folder}/pages.{extension}'").fetchall()
        assert rows == essentials(written(folder))


def test_datasets(folder, load_dataset):
    for extension, reader in FORMATS.items():
        loaded = load_dataset(reader, data_files=str(folder / f"pages.{extension}"))
        assert essentials(loaded) == essentials(written(folder))


def test_the_card_types_fields_that_the_first_rows_lack(folder, load_dataset):
    from datasets import Features

    rows = written(folder)
    assert rows[0]["data"] is None
    loaded = load_dataset(folder, chunksize=100)  # as if each row were 10 MB
    assert loaded.features == Features.from_arrow_schema(arrow_schema())
    ingredients = [(row["data"] or {}).get("ingredients") for row in rows]
    assert any(ingredients)
    assert [(row["data"] or {}).get("ingredients") for row in loaded] == ingredients


LATE = [
    {"author": "A. Writer", "published": "2024-05-31", "opt_out": ["noai"], "label": True},
    {"published": "2024-05", "data": {"price": 9.5, "sku": "123"}},
    {"data": {"price": 10.0, "sku": "AB-1"}},
    {"data": {"ingredients": ["rye"], "total_minutes": 30}},
    {"data": {"posts": [{"author": None, "published": None, "text": "Hello"}]}},
]


@pytest.mark.parametrize("extension", ["jsonl", "csv"])
def test_fields_that_are_first_filled_late(extension, tmp_path, load_dataset, monkeypatch):
    """At a hundredth of the size: the readers look at as few rows as the writer's head holds."""
    import duckdb

    monkeypatch.setattr(specimens, "HEAD_ROWS", 90)
    empty = dict.fromkeys(FIELDS) | {"url": "http://a.example/", "opt_out": []}
    rows = [empty | late | {"rank": n} for n, late in enumerate([{}] * 3000 + LATE + LATE, 1)]
    WRITERS[f".{extension}"](rows, path := tmp_path / f"rows.{extension}")
    size = len(b"".join(path.read_bytes().splitlines()[:110])) if extension == "jsonl" else 100
    loaded = load_dataset(FORMATS[extension], data_files=str(path), chunksize=size)
    assert sorted(loaded["rank"]) == list(range(1, len(rows) + 1))
    assert list(loaded["rank"][:90]) == list(range(1, 91))
    table = f"read_{FORMATS[extension]}('{path}', sample_size=100)"
    assert len(duckdb.sql(f"SELECT * FROM {table} WHERE author = 'A. Writer'").fetchall()) == 2
