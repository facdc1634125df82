"""What a release stored must open, whole, in every later one. Never remake these files.

formats/make_runs.py made the archives. The adaptive scorer and the main text may improve, so
they are compared loosely; all else must be as the release exported it.
"""

import json
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from dataclasses import astuple
from pathlib import Path

import pytest

from genrecrawl.demo import demo_pages
from genrecrawl.store import history, migration, schema
from genrecrawl.store.run import Run
from genrecrawl.store.sqlite_frontier import find_in_frontier
from tests.support import processes

STORED = Path(__file__).parent / "formats"
CLASSIC = ("classic", "classic-examples", "monitored", "merged")
ADAPTIVE = ("adaptive", "examples", "labelled")
FACTS = ("title", "label", "redirected_from", "source", "found_on", "depth", "fetched_at")
VERDICT = ("rank", "relevant", "band", "score", "genre_score", "content_score", "duplicate_of")
EVIDENCE = ("genre_terms", "content_terms")
RECIPE = "http://oven.demo.example/recipes/rye-sourdough"


@pytest.fixture(params=["a95a994", "f0d0362"])
def released(request, tmp_path):
    """released(name) gives a run's folder, and what the release said of it."""

    def unpack(name):
        with tarfile.open(STORED / f"runs-{request.param}.tar.xz") as archive:
            members = [member for member in archive if member.name.startswith(f"{name}/")]
            archive.extractall(tmp_path, members, filter="data")
        return tmp_path / name, json.loads((tmp_path / name / "expected.json").read_bytes())

    return unpack


@pytest.fixture
def exported(command, tmp_path):
    def export(run):
        done = command("export", run, "--all", "-o", tmp_path / "rows.jsonl")
        assert done.returncode == 0, done.stderr
        rows = map(json.loads, (tmp_path / "rows.jsonl").read_bytes().splitlines())
        return {row["url"]: row for row in rows}

    return export


def visits_of(run):
    """Without headers, body and location."""
    rows = map(astuple, run.visits())
    return [[*row[:4], *row[7:11]] for row in rows]


def relevant(rows):
    return {row["url"] for row in rows if row["relevant"]}


@pytest.mark.parametrize("name", [*CLASSIC, *ADAPTIVE, "ingested"])
def test_a_run_opens_whole(released, command, name):
    path, expected = released(name)
    with Run.open(path) as run:
        assert visits_of(run) == expected["visits"]
        assert run.labels() == expected["labels"]
        pages = {row["url"]: row["title"] for row in expected["rows"]}
        assert {page.url: page.title for page in run.pages()} == pages
        assert all(find_in_frontier(run, url).ahead is not None for url in expected["queued"])
    assert command("explain", path, next(iter(pages))).returncode == 0
    assert command("report", path, "-o", path / "report.html").returncode == 0


@pytest.mark.parametrize("name", [*CLASSIC, *ADAPTIVE, "ingested"])
def test_a_run_exports_what_it_did(released, exported, name):
    path, expected = released(name)
    rows = exported(path)
    exact = FACTS if name in ADAPTIVE else FACTS + VERDICT + EVIDENCE
    assert set(rows) == {old["url"] for old in expected["rows"]}
    for old in expected["rows"]:
        new = rows[old["url"]]
        assert [field for field in new if field in old] == list(old)
        assert {field: new[field] for field in exact} == {field: old[field] for field in exact}
        assert new["label"] in (None, new["relevant"])
        if "/recipes/" in old["url"]:
            assert max(old["text"].splitlines(), key=len) in new["text"]
    then, now = relevant(expected["rows"]), relevant(rows.values())
    assert len(then & now) >= len(then | now) / 2


@pytest.mark.parametrize("name", ["classic", "classic-examples", "monitored", *ADAPTIVE])
def test_a_crawl_resumes(released, exported, scrapy, name):
    path, expected = released(name)
    spider = "examples" if "examples" in name else "genre"
    done = scrapy(*processes.crawl_arguments(spider, run=path, max_pages=100))
    assert done.returncode == 0, done.stderr
    with Run.open(path) as run:
        visits = visits_of(run)
        assert run.labels() == expected["labels"]
    assert visits[: len(expected["visits"])] == expected["visits"]  # none was fetched again
    assert set(expected["queued"]) <= {url for url, *_ in visits}
    rows = exported(path)
    assert len(rows) > len(expected["rows"])
    assert rows[RECIPE]["score"] > rows["http://www.demo.example/"]["score"]


def test_the_history_is_whole_and_goes_on(released, command, scrapy):
    path, expected = released("monitored")
    assert {change["event"] for change in expected["changes"]} == {"changed", "gone"}
    changes = json.loads(command("diff", path, "--patch", "--json").stdout)["changes"]
    loose = {"diff": None, "fields": None}
    assert [old | loose for old in expected["changes"]] == [new | loose for new in changes]
    assert "five minutes more" in str(changes)
    with Run.open(path) as run:
        assert history.summary(run)["visits"] == len(expected["revisits"])
        seen = sum(len(seen.page) for seen in history.History(run).rounds())
        assert seen == sum(elapsed is not None for _, elapsed in expected["revisits"])

    done = scrapy(*processes.crawl_arguments("monitor", run=path, due=0))
    assert done.returncode == 0, done.stderr
    later = json.loads(command("diff", path, "--json").stdout)["changes"][len(changes) :]
    assert {change["event"] for change in later} == {"changed", "back"}


@pytest.mark.parametrize("name", ["merged", "ingested"])
def test_monitoring_finds_only_the_pages_that_changed(released, command, scrapy, name):
    path, expected = released(name)
    today = demo_pages()
    with Run.open(path) as run:
        edited = {url for url in run.page_urls() if run.visit(url).body != today[url].encode()}
    done = scrapy(*processes.crawl_arguments("monitor", run=path, due=0, discover=0))
    assert done.returncode == 0, done.stderr
    with Run.open(path) as run:
        assert history.summary(run)["watched"] == len(expected["rows"]) > len(edited)
    changes = json.loads(command("diff", path, "--json").stdout)["changes"]
    assert {change["url"] for change in changes} == edited


def test_the_report_shows_stored_clusters(released, command):
    path, _ = released("ingested")
    groups = json.loads((path / "clusters/clusters.json").read_bytes())["groups"]
    done = command("report", path, "-o", path / "report.html")
    assert "clusters.json" not in done.stderr
    report = (path / "report.html").read_text("utf-8")
    assert len(groups) == 3
    assert all(f'"{group["representative"]["url"]}"' in report for group in groups)


@pytest.mark.parametrize("name", ["adaptive", "examples", "monitored"])
def test_a_host_is_purged_from_it(released, command, exported, name):
    path, expected = released(name)
    (path / "expected.json").unlink()
    host = RECIPE.split("/")[2]
    titles = {row["url"]: row["title"] for row in expected["rows"]}
    assert command("purge", path, host).returncode == 0
    kept = exported(path).keys()
    assert kept == {url for url in titles if host not in url}
    stored = b"".join(file.read_bytes() for file in path.rglob("*") if file.is_file())
    purged = {title for url, title in titles.items() if url not in kept}
    assert purged
    assert [title for title in purged if title.encode() in stored] == []


def dump(path):
    with closing(sqlite3.connect(path / "run.sqlite")) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


KILLED_WHILE_MIGRATING = """
import os, sys
from genrecrawl.store import migration, run
migration._as_digests = lambda purged: os._exit(9)  # in its last statement
run.Run.open(sys.argv[1])
"""


def test_a_kill_leaves_the_run_as_it_was_and_its_purges_still_hold(released):
    path, expected = released("adaptive")
    purged = {"sites": ["a.example/x*"], "pages": ["b.example/p"]}
    with closing(sqlite3.connect(path / "run.sqlite")) as db, db:
        db.execute("REPLACE INTO meta VALUES ('purged', ?)", (json.dumps(purged),))
    before = dump(path)
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_WHILE_MIGRATING, path], cwd=processes.ROOT
    )
    assert (killed.returncode, dump(path)) == (9, before)
    with Run.open(path) as run:
        assert visits_of(run) == expected["visits"]
        urls = "http://a.example/xy", "https://b.example/p", "http://a.example/y"
        assert list(map(run.purged().covers, urls)) == [True, True, False]
    assert dump(path)[0] == schema.FORMAT_VERSION > before[0]


def test_a_run_that_cannot_be_written_is_migrated_in_a_copy(released):
    path, expected = released("labelled")
    before, read_only = dump(path), schema.connect(f"{(path / 'run.sqlite').as_uri()}?mode=ro")
    with Run(path, migration.migrated(read_only), None) as run:
        assert {page.url for page in run.pages()} == {row["url"] for row in expected["rows"]}
    assert dump(path) == before
