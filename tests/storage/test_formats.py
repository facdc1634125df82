"""What a release stored must open, whole, in every later one. Never remake these files.

run-1: 18 requests of the demo, then one label and one call of the monitor.
"""

import gzip
from pathlib import Path

import pytest

from genrecrawl.api import read_results
from genrecrawl.storage.run import Run
from genrecrawl.storage.schema import FORMAT_VERSION

STORED = Path(__file__).parent / "formats"
REJECTED = "http://oven.demo.example/recipes/country-loaf"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def released_run(request, crawl):
    crawl.path.mkdir()
    packed = (STORED / f"run-{request.param}.sqlite.gz").read_bytes()
    (crawl.path / "run.sqlite").write_bytes(gzip.decompress(packed))
    return crawl.path


def test_a_released_run_is_read_judged_again_and_resumed(released_run, crawl, command):
    with Run.open(released_run) as run:
        assert (run.spent(), run.labels()) == (18, {REJECTED: False})
        assert len(list(run.pages())) == run.page_count() > 10
        run.set_labels({"http://www.demo.example/": False})
    before = {row["url"] for row in read_results(released_run)}
    assert before
    assert command("diff", released_run).returncode == 0
    crawl(topic="demo", max_pages=100)
    after = {row["url"] for row in read_results(released_run)}
    assert len(crawl.pages()) == 27
    assert before <= after
    assert REJECTED not in after
