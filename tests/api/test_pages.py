import subprocess
import sys

import pytest

from genrecrawl.api import Classifier, UserError, extract
from genrecrawl.demo import demo_pages
from genrecrawl.want.topics.files import load_topic
from tests.support.documents import pdf
from tests.support.processes import environment

PAGES = {url: html for url, html in demo_pages().items() if not url.endswith("robots.txt")}
LOAF = "http://oven.demo.example/recipes/rye-sourdough"


def kept(classifier):
    return {url for url, html in PAGES.items() if classifier.score(html, url)["relevant"]}


def test_extract_gives_text_and_fields():
    row = extract(PAGES[LOAF], LOAF)
    assert (row["url"], row["kind"], row["language"]) == (LOAF, "recipe", "en")
    assert row["data"]["ingredients"][0] in row["text"]
    assert "Your account" not in row["text"]
    assert "score" not in row


def test_extract_takes_text_bytes_and_pdfs_with_or_without_a_url():
    page = '<meta charset="iso-8859-2"><title>Żurek</title><p>Żurek to kwaśna zupa.</p>'
    assert extract(page) == extract(page.encode("iso-8859-2"))
    assert (extract(page)["title"], extract(page)["url"]) == ("Żurek", "")
    assert extract(pdf("Exams are in May"), "a.example/a.pdf")["text"] == "Exams are in May"
    assert not extract("")["text"]


def test_mistakes_are_named():
    with pytest.raises(UserError, match="the page first"):
        extract(LOAF, PAGES[LOAF])
    with pytest.raises(UserError, match="str or bytes"):
        extract(None, LOAF)
    with pytest.raises(UserError, match="no file"):
        Classifier.load("missing.model")


def test_a_topic_a_sentence_and_a_frozen_run_each_make_a_classifier(make_run, command, tmp_path):
    command("freeze", make_run(PAGES, load_topic("demo")), "-o", tmp_path / "bread.model")
    for classifier in (
        Classifier.from_topic("demo"),
        Classifier.from_sentence("Recipes for bread or sourdough"),
        Classifier.load(tmp_path / "bread.model"),
    ):
        found = kept(classifier)
        assert LOAF in found
        assert not [url for url in found if "gazette" in url or url.endswith("/")]
        assert kept(classifier) == found  # it learnt nothing on the way


def test_what_a_crawl_would_not_keep_scores_nothing():
    classifier = Classifier.from_topic("demo")
    for html in "", "<title>Page not found</title>", '<meta name="robots" content="noindex">':
        row = classifier.score(html + (PAGES[LOAF] if "noindex" in html else ""), LOAF)
        assert (row["score"], row["relevant"]) == (0, False)


def test_scoring_and_extracting_import_no_scrapy():
    script = """
import sys
from genrecrawl.api import Classifier, crawl, extract, read_results
extract("<p>Bread</p>"), Classifier.from_topic("demo").score("<p>Bread</p>")
assert not {"scrapy", "twisted"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], env=environment(), check=True)
