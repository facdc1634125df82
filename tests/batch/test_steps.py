import io
import pickle
import subprocess
import sys

import pytest

from genrecrawl.batch.sieve import Sieve
from genrecrawl.judge.model import Model
from genrecrawl.warc.reader import WarcReader
from tests.support.documents import pdf
from tests.support.processes import ROOT, environment
from tests.support.recipes import TOPIC, dishes, recipe, record, rows_in, write_archives

steps = pytest.importorskip("genrecrawl.batch.steps")


@pytest.fixture
def soups(tmp_path):
    (tmp_path / "soup.toml").write_text(TOPIC)
    return steps.TopicFilter.from_topic(tmp_path / "soup.toml")


def test_the_steps_give_the_rows_of_the_command(tmp_path, soups):
    reader = steps.ArchiveReader(write_archives(tmp_path / "in", 3))
    [document] = soups(reader(rank=1, world_size=3))
    response = next(WarcReader(io.BytesIO(dishes(1)[0])).responses())
    row = Sieve(Model.from_dict(soups.model)).sift(response).row
    assert row.items() <= (document.metadata | {"text": document.text}).items()
    assert soups.stats["dropped_terms"].total == 1
    assert pickle.loads(pickle.dumps(soups)).model == soups.model


def test_the_filter_takes_the_documents_of_other_readers(soups):
    documents = [steps.Document(recipe(dish), dish) for dish in ("soup", "risotto")]
    [kept] = soups(documents)
    assert (kept.id, kept.metadata["url"]) == ("soup", None)
    assert "simmer" in kept.text
    assert "<" not in kept.text


def test_a_pdf_travels_as_media(tmp_path):
    (tmp_path / "t.toml").write_text('genre = ["syllabus"]\ncontent = ["algebra"]')
    body = pdf(
        "Syllabus of algebra. This syllabus covers linear algebra.", title="Algebra syllabus"
    )
    (tmp_path / "a.warc").write_bytes(record("a", body, headers="Content-Type: application/pdf"))
    [kept] = steps.TopicFilter.from_topic(tmp_path / "t.toml")(steps.ArchiveReader(tmp_path)())
    assert (kept.metadata["title"], kept.media) == ("Algebra syllabus", [])


def test_a_file_that_cannot_be_read_fails_its_task(tmp_path):
    (tmp_path / "a.warc").write_bytes(b"no archive")
    with pytest.raises(OSError, match="is not a WARC file"):
        list(steps.ArchiveReader(tmp_path)())


@pytest.mark.parametrize("expand", [False, True])
def test_parquet_takes_fields_that_the_first_document_lacks(tmp_path, soups, expand):
    parquet = pytest.importorskip("pyarrow.parquet")
    fuller = recipe("soup", "<meta name=author content='Ann Lee'><meta name=robots content=noai>")
    cut = record("b", fuller, headers="Content-Type: text/html\r\nContent-Length: 99999")
    (tmp_path / "a.warc").write_bytes(record("a", recipe("soup")) + cut)
    writer = steps.ParquetWriter(str(tmp_path / "out"), batch_size=1, expand_metadata=expand)
    list(writer(soups(steps.ArchiveReader(tmp_path)())))
    rows = [row.get("metadata", row) for row in parquet.read_table(tmp_path / "out").to_pylist()]
    found = [(row["author"], row["opt_out"], row["truncated"]) for row in rows]
    assert found == [(None, [], False), ("Ann Lee", ["noai"], True)]


def test_the_example_pipeline_runs(tmp_path):
    script = ROOT / "examples" / "datatrove_pipeline.py"
    arguments = write_archives(tmp_path / "in", 2), "Recipes for soups.", tmp_path / "out"
    ended = subprocess.run(
        [sys.executable, script, *arguments], env=environment(), capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    urls = sorted(row["metadata"]["url"] for row in rows_in(tmp_path / "out"))
    assert urls == ["http://a.example/0", "http://a.example/1"]
