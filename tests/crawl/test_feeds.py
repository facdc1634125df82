import csv
import json
import signal

import pytest

from tests.support import processes
from tests.support.crawls import ONE_AT_A_TIME, recipe
from tests.support.services import wait_until
from tests.support.sites import html


@pytest.fixture
def site(serve):
    recipes = {f"/{name}": recipe(name) for name in "abcdef"}
    return serve(recipes | {"/": html("Index", recipes)})


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


def test_a_feed_holds_what_export_gives_however_often_it_is_called(site, crawl, command, tmp_path):
    for _ in range(2):
        crawl(site, extra=["-O", "feed.jsonl", "-O", "feed.csv"])
    for suffix in "jsonl", "csv":
        command("export", crawl.path, "-o", tmp_path / f"export.{suffix}")
        assert rows_in(tmp_path / f"feed.{suffix}") == rows_in(tmp_path / f"export.{suffix}")
    assert len(rows_in(tmp_path / "feed.csv")) == 6


def test_appending_gives_one_header_and_each_row_once(site, serve, crawl, tmp_path):
    other, extra = serve({"/": recipe("other")}), ["-o", "found.csv"]
    crawl(site, max_pages=3, extra=extra)
    crawl(other, run="other", extra=extra)
    crawl(site, max_pages=9, extra=extra)
    found = [row["url"] for row in rows_in(tmp_path / "found.csv")]
    assert sorted(found) == sorted([other.url(), *(site.url(f"/{name}") for name in "abcdef")])


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_writes_the_feed_and_a_kill_leaves_the_old_one(site, crawl, tmp_path, sent):
    (feed := tmp_path / "found.jsonl").write_text('{"url": "old"}\n')
    process = crawl.start(site, settings={"DOWNLOAD_DELAY": 0.5}, extra=["-O", feed])
    wait_until(lambda: len(site.paths) > 2)
    process.send_signal(sent)
    processes.finish(process)
    expected = [row["url"] for row in crawl.results()] if sent == signal.SIGINT else ["old"]
    assert [row["url"] for row in rows_in(feed)] == expected != []


def test_a_crawl_that_fails_leaves_the_old_file(serve, crawl, tmp_path):
    (feed := tmp_path / "found.jsonl").write_text("old")
    crawl(serve({}), status=2, extra=["-O", feed])
    assert feed.read_text() == "old"


class Appends:
    def process_item(self, item):
        with open("items.txt", "a") as file:  # noqa: PTH123
            print(item["url"], file=file)
        return item


def test_a_pipeline_gets_each_result_once_and_scrapys_item_count_stops(site, crawl, tmp_path):
    settings = {"ITEM_PIPELINES": json.dumps({f"{__name__}.Appends": 300}), **ONE_AT_A_TIME}
    crawl(site, settings=settings | {"CLOSESPIDER_ITEMCOUNT": 2})
    assert len((tmp_path / "items.txt").read_text().split()) == 2
    crawl(site, settings=settings)
    assert sorted((tmp_path / "items.txt").read_text().split()) == sorted(crawl.pages())[1:]


@pytest.mark.parametrize(
    ("feed", "max_pages", "cause"),
    [
        ("/dev/full:csv", 9, "disk full"),
        ("/dev/full:json", 1, "disk full"),  # no result, so it is written only at the end
        ("/dev/null/found.jsonl", 9, "File exists"),
    ],
)
def test_a_file_that_cannot_be_written_gets_one_message(site, crawl, feed, max_pages, cause):
    ended = crawl(site, status=2, max_pages=max_pages, extra=["-O", feed])
    [error] = [line for line in ended.stderr.splitlines() if "error" in line.lower()]
    assert cause in error
    assert "Traceback" not in ended.stderr
    assert crawl.pages()
