"""A page takes one way through the product, so all five doors give it the same row."""

import json

import pytest

from genrecrawl.api import Classifier, read_results
from genrecrawl.demo import demo_pages
from tests.support.app import Client
from tests.support.recipes import rows_in

pytest.importorskip("datatrove")

WANT = "Bread recipes under 5 hours, without rosemary, with servings"
# Only a crawl knows these.
OF_THE_CRAWL = {"rank", "source", "found_on", "depth", "fetched_at"}


def parsed(text):
    return {row["url"]: row for row in map(json.loads, text.splitlines())}


def test_feed_export_sift_app_and_python_agree(scrapy, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = "-a", f"want={WANT}", "-a", "seeds=www.demo.example", "-a", "run=run"
    crawled = scrapy("crawl", "genre", *arguments, "-O", "feed.jsonl")
    assert crawled.returncode == 0, crawled.stderr
    for words in (
        "export run -o export.jsonl",
        "export run --all -o all.warc.gz",
        "freeze run -o model",
        "sift all.warc.gz --model model -o sifted --workers 1",
    ):
        assert (done := command(*words.split())).returncode == 0, done.stderr

    exported = parsed((tmp_path / "export.jsonl").read_text())
    assert len(exported) >= 3
    assert all(row["servings"] and "focaccia" not in url for url, row in exported.items())
    assert parsed((tmp_path / "feed.jsonl").read_text()) == exported
    downloaded = Client(tmp_path).get("runs/run/download", format="jsonl", whole=1)
    assert parsed(downloaded.text) == exported
    assert {row["url"]: row for row in read_results("run")} == exported

    sifted = {row["url"]: row for row in rows_in(tmp_path / "sifted")}
    assert sifted.keys() == exported.keys()
    classifier = Classifier.load("model")
    for url, row in exported.items():
        for other in sifted[url], classifier.score(demo_pages()[url], url):
            for name in other.keys() - OF_THE_CRAWL:
                is_score = name.endswith("score")  # its last digit may round either way
                assert other[name] == (
                    pytest.approx(row[name], abs=2e-4) if is_score else row[name]
                )
