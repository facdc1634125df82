import gzip
import io
from dataclasses import replace

import pytest

from genrecrawl import reading
from genrecrawl.batch.sieve import Sieve
from genrecrawl.dataset.filters import RowFilter
from genrecrawl.judge.model import Model
from genrecrawl.want.topics.files import parse_topic
from genrecrawl.warc.reader import WarcReader
from tests.support.documents import warc_record
from tests.support.recipes import TOPIC, recipe, record

MODEL = Model.from_topic(parse_topic(TOPIC, "soup"))
SOUP = recipe("soup")
GERMAN = "<p>Die Soup wird mit frischem Brot gegessen und schmeckt der ganzen Familie. " * 30
INDEX = (
    "<title>Soup</title>"
    + "<div><a href=/p>Soup bowl</a> $9.99 <button>Add to cart</button></div>" * 60
)


def sift(entry, model=MODEL, **options):
    [response] = WarcReader(io.BytesIO(entry)).responses()
    return Sieve(model, **options).sift(response)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (warc_record("http://a.example/", b"", "revisit"), "revisit"),
        (record("a", SOUP, "404 Not Found"), "status"),
        (record("a", "GIF89a", headers="Content-Type: image/gif"), "media type"),
        (record("a", GERMAN), "language"),
        (record("a", recipe("risotto", "<script>chess, chess, chess</script>")), "terms"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_cheap_causes_need_no_full_reading(monkeypatch, entry, cause):
    monkeypatch.delattr(reading, "read_document")
    assert sift(entry, Model.from_topic(replace(MODEL.topic, content=("chess",)))) == cause


def test_the_causes_after_a_parse():
    assert sift(record("a", "")) == "unreadable"
    assert sift(record("a", recipe("soup", "<meta name=robots content=noindex>"))) == "noindex"
    assert sift(record("a", INDEX)) == "kind"
    assert sift(record("a", recipe("risotto")), prefilter=False) == "score"
    assert sift(record("a", SOUP), wanted=RowFilter(since="2024-01-01")) == "no date"


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (SOUP.encode("utf-16"), ""),
        (SOUP.replace("hot", "très chaud").encode("cp1252"), ""),
        (SOUP.replace("soup", "&#83;OUP").encode(), ""),
        (gzip.compress(SOUP.encode()), "\r\nContent-Encoding: gzip"),
    ],
    ids=["UTF-16", "Windows-1252", "references", "gzip"],
)
def test_the_prefilter_changes_no_row(body, headers):
    entry = record("a", body, headers=f"Content-Type: text/html{headers}")
    assert sift(entry) == sift(entry, prefilter=False)
    assert sift(entry).row["kind"] == "recipe"


def test_a_label_overrules_the_prefilter():
    model = replace(MODEL, labels={"http://a.example/a": True})
    assert sift(record("a", GERMAN), model).row["label"] is True
