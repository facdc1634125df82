import json
from dataclasses import asdict

import pytest

from genrecrawl.page.visit import Response, Visit
from genrecrawl.reading import TextIsEnough, read
from genrecrawl.store import run as run_module
from genrecrawl.store.run import Run
from tests.support.recipes import recipe

RESPONSE = Response(
    "http://a.test/", 200, {}, f"{recipe('soup')}<a href=/b>B</a>".encode(), truncated=True
)


def plain(page):
    return json.loads(json.dumps(asdict(page), default=bytes.hex))


@pytest.fixture
def stored(tmp_path):
    with Run.create(tmp_path, None) as run:

        def store(page):
            run.add_visit(Visit.of(RESPONSE, page), page)
            return run

        yield store


def test_a_page_comes_back_without_being_parsed(stored, monkeypatch):
    run = stored(page := read(RESPONSE))
    monkeypatch.delattr(run_module, "parse_visit")
    assert plain(run.page(page.url)) == plain(page)
    assert run.page(page.url).links[-1].anchor == "B"


def test_what_the_first_look_skipped_is_read_once_and_kept(stored, monkeypatch):
    glance, whole = read(RESPONSE, TextIsEnough()), read(RESPONSE)
    run = stored(glance)
    assert run.page(glance.url, full=False).glanced
    assert plain(run.page(glance.url)) == plain(whole) != plain(glance)
    monkeypatch.delattr(run_module, "parse_visit")
    assert plain(run.page(glance.url)) == plain(whole)
