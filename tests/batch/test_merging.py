import pytest

from genrecrawl.batch.merging import merge_copies
from genrecrawl.batch.output import Job, Output, Report
from genrecrawl.batch.sieve import Kept

PLAIN = {"title": "", "score": 1.0, "truncated": False, "fetched_at": "2024-05-01T10:00:00Z"}
FULLER = [
    {"published": "2024-05-31", "data": {"ingredients": ["salt"], "yields": None}},
    {"author": "Ann Lee", "opt_out": ["noai"], "label": True},
    {"published": "2024-05", "data": {"price": 1.5, "currency": "EUR"}},
]


def sifted(folder, extension, files):
    """A folder with these rows, as a list for each archive."""
    output = Output(folder, Job({"topic": {"name": "any"}}, extension=extension))
    with output.claim():
        for number, rows in enumerate(files):
            kept = (
                Kept(PLAIN | row | {"url": f"http://a.example/{number}/{line}"}, b"")
                for line, row in enumerate(rows)
            )
            output.write(kept, Report(f"{number:02}.warc", kept=len(rows)))
        merge_copies(output)
    return sorted(map(str, folder.glob("data/*")))


@pytest.mark.parametrize(("extension", "form"), [(".jsonl.gz", "json"), (".parquet", "parquet")])
def test_fields_that_only_late_files_fill_load_as_they_are(tmp_path, monkeypatch, extension, form):
    datasets, duckdb, pandas = map(pytest.importorskip, ["datasets", "duckdb", "pandas"])
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    empty = [{"opt_out": []}]
    rows = [empty * 30, *[empty] * 35, *([row, row] for row in FULLER)]
    files, cache = sifted(tmp_path / "out", extension, rows), str(tmp_path / "cache")
    for loaded in (
        datasets.load_dataset(form, data_files=files, cache_dir=cache),
        datasets.load_dataset(str(tmp_path / "out"), cache_dir=cache),
    ):
        assert len(set(loaded["train"]["url"])) == len(loaded["train"]) == 71
        assert list(loaded["train"]["author"]).count("Ann Lee") == 2
        days = {day and day[:10] for day in loaded["train"]["published"]}
        assert days == {None, "2024-05-31", "2024-05"}
    table = duckdb.sql(f"FROM '{tmp_path}/out/data/*{extension}'").df()
    assert (len(table), table["published"].count()) == (71, 4)
    read = pandas.read_parquet if form == "parquet" else lambda f: pandas.read_json(f, lines=True)
    assert sum(len(read(file)) for file in files) == 71
