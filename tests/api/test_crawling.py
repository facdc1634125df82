import asyncio
import signal
import subprocess
import sys
import threading

import pytest
from filelock import FileLock

from genrecrawl.api import UserError, crawl, read_results
from genrecrawl.store.run import Run
from tests.support.crawls import TERMS, recipe
from tests.support.processes import environment
from tests.support.sites import html

NO_DELAY = {"DOWNLOAD_DELAY": 0}


class Shout:
    def process_item(self, item):
        print("pipeline saw", item["url"])
        return item


@pytest.fixture
def site(serve):
    recipes = {f"/{name}": recipe(name) for name in ("rye", "spelt", "wheat", "oat")}
    return serve({"/": html("Welcome to our kitchen.", list(recipes)), **recipes})


def test_it_crawls_again_and_inside_a_running_loop(site, tmp_path, capsys):
    first = crawl(**TERMS, seeds=[site.url()], run=tmp_path / "run", max_pages=3, settings=NO_DELAY)
    assert len(site.paths) == 3
    assert "3/3 requests" in capsys.readouterr().err

    async def go_on():
        settings = {**NO_DELAY, "ITEM_PIPELINES": {Shout: 300}}
        return crawl(run=first.run, max_pages=10, settings=settings)

    rows = asyncio.run(go_on())
    assert sorted(site.paths) == ["/", "/oat", "/rye", "/spelt", "/wheat"]
    assert len(rows) == 4
    assert rows == list(read_results(tmp_path / "run"))
    assert "pipeline saw" in capsys.readouterr().err
    assert list(rows.to_pandas()["url"]) == [row["url"] for row in rows]
    assert rows.to_dataset()[0]["text"] == rows[0]["text"]


def test_examples_choose_their_spider_also_on_resuming(site, tmp_path):
    examples = [site.url("/rye"), site.url("/oat")]
    rows = crawl(examples=examples, seeds=site.url(), run=tmp_path / "run", settings=NO_DELAY)
    assert {site.url("/spelt"), site.url("/wheat")} & {row["url"] for row in rows}
    assert crawl(run=rows.run) == rows


def test_mistakes_raise_user_errors(site, tmp_path):
    with pytest.raises(UserError, match="Did you mean 'max_pages'"):
        crawl(**TERMS, max_page=3, run=tmp_path / "run")
    with pytest.raises(UserError, match="No page could be fetched: HTTP 404"):
        crawl(**TERMS, seeds=site.url("/gone"), run=tmp_path / "run", settings=NO_DELAY)
    with pytest.raises(UserError, match="cannot import"):
        crawl(**TERMS, settings={"ITEM_PIPELINES": {lambda: None: 1}})


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_or_killed_caller_leaves_a_run_that_resumes(site, tmp_path, ending):
    reached = threading.Event()
    for name in "rye", "spelt", "wheat", "oat":  # whichever comes first
        site.routes[f"/{name}"] = lambda _, name=name: reached.set() or recipe(name)
    keywords = {**TERMS, "seeds": site.url(), "run": "run", "settings": {"DOWNLOAD_DELAY": 1}}
    script = f"from genrecrawl.api import crawl; crawl(**{keywords!r})"
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment(), stderr=subprocess.PIPE
    ) as caller:
        assert reached.wait(60)
        caller.send_signal(ending)
        said = caller.communicate(timeout=60)[1]
    assert (b"KeyboardInterrupt" in said) == (ending == signal.SIGINT)
    with FileLock(tmp_path / "run" / "lock", timeout=60), Run.open(tmp_path / "run") as run:
        assert run.page_count() < 5
    assert len(crawl(run=tmp_path / "run", settings=NO_DELAY)) == 4
