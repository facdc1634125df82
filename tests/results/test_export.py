import csv
import json
import sys
from datetime import UTC, datetime

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from genrecrawl.dataset.rows import FIELDS
from genrecrawl.dataset.writers import MAX_CELL_UNITS, csv_cell
from genrecrawl.judge.contract import Judgement, Verdict
from genrecrawl.page import document
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.results import collection
from genrecrawl.results.collection import Collection
from genrecrawl.store.run import Run
from tests.support.courses import (
    BEST,
    CLASSIC,
    GOOD,
    MARKED,
    OTHER,
    PAGES,
    TOPIC,
    WEAK,
    add_visit,
    label,
)
from tests.support.crawls import recipe
from tests.support.documents import warc_record
from tests.support.sites import Reply, html

COPY = "http://mirror.example/a/longer/address"


@pytest.fixture
def run(make_run):
    return make_run(PAGES | {COPY: PAGES[BEST]}, TOPIC, **CLASSIC)


@pytest.fixture
def exported(command, tmp_path):
    def export(run, *flags):
        done = command("export", run, "-o", tmp_path / "out.jsonl", *flags)
        assert done.returncode == 0, done.stderr
        rows = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
        return {row["url"]: row for row in rows}

    return export


def test_results_come_best_first_with_their_evidence(run, exported):
    rows = exported(run)
    assert list(rows) == [BEST, GOOD, MARKED]
    best = rows[BEST]
    assert list(best) == list(FIELDS)
    assert (best["rank"], best["relevant"], best["band"]) == (1, True, "sure")
    assert best["genre_terms"] == ["syllabus", "office hours"]
    assert best["content_terms"] == ["database", "sql", "índice"]
    assert "office hours" in best["snippet"]
    assert "São Paulo" in best["text"]
    assert datetime.fromisoformat(best["fetched_at"]).tzinfo == UTC


def test_a_page_at_many_urls_is_one_row(run, exported):
    add_visit(run, "http://uni.example/old", Outcome.REDIRECT, status=301, location=BEST)
    best = exported(run)[BEST]
    assert best["duplicates"] == [COPY]
    assert best["redirected_from"] == ["http://uni.example/old"]
    with Run.open(run) as opened:
        assert Collection(opened).counts().results == 3


def test_all_gives_every_page(run, exported):
    rows = exported(run, "--all")
    assert set(rows) == {*PAGES, COPY}
    assert rows[COPY]["duplicate_of"] == BEST
    assert (rows[OTHER]["relevant"], rows[OTHER]["band"]) == (False, None)


def test_labels_win_and_reach_copies(run, exported):
    label(run, {OTHER: True, BEST: False})
    rows = exported(run)
    assert list(rows) == [GOOD, MARKED, OTHER]
    assert rows[OTHER]["label"] is True
    assert not exported(run, "--all")[COPY]["relevant"]


def test_a_labelled_copy_shows_under_its_own_url(run, exported):
    label(run, {COPY: True})
    assert exported(run)[COPY]["duplicates"] == [BEST]
    label(run, {BEST: False})
    assert exported(run)[COPY]["duplicates"] == []


def test_sub_pages_join_their_result_even_through_a_copy(run, exported, monkeypatch):
    verdicts = [
        Verdict(BEST, 0.9, 1, 1, True, "sure"),
        Verdict(COPY, 0.8, 1, 1, True, "sure"),
        Verdict(GOOD, 0.7, 1, 1, False, part_of=BEST),
        Verdict(WEAK, 0.6, 1, 1, False, part_of=COPY),
        Verdict(OTHER, 0.5, 1, 1, False, part_of=BEST),
    ]
    monkeypatch.setattr(collection, "judgement", lambda run: Judgement(0.3, verdicts))
    label(run, {OTHER: False})
    assert {url: row["sub_pages"] for url, row in exported(run).items()} == {BEST: [GOOD, WEAK]}


def test_a_noindex_page_is_never_exported(make_run, exported):
    hidden = html("syllabus database sql", head='<meta name="robots" content="noindex">')
    run = make_run({BEST: hidden, GOOD: PAGES[GOOD]}, TOPIC, **CLASSIC)
    label(run, {BEST: True})
    assert list(exported(run)) == list(exported(run, "--all")) == [GOOD]


def test_an_archive_without_a_topic_needs_all(make_run, exported, command, tmp_path):
    run = make_run(PAGES)
    done = command("export", run, "-o", tmp_path / "none.csv")
    assert done.returncode == 2
    assert "--all" in done.stderr
    assert list(exported(run, "--all")) == list(PAGES)


def test_export_works_while_a_crawl_holds_the_run(run, exported):
    with Run.lock(run) as crawl, crawl.transaction():
        crawl.add_visit(Visit("http://uni.example/slow", Outcome.FAILED, 0.0))
        crawl.db.commit()
        assert len(exported(run)) == 3


def test_csv_suits_spreadsheets_and_plain_readers(make_run, command, tmp_path):
    long = " ".join(
        f"<p>Lesson {n} of the syllabus is on the SQL database.</p>" for n in range(900)
    )
    run = make_run({BEST: html(long, title="=1+1 ação")}, TOPIC, **CLASSIC)
    command("export", run, "-o", tmp_path / "out.CSV")
    assert (tmp_path / "out.CSV").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.CSV").open(encoding="utf-8", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["url"], row["title"], row["relevant"]) == (BEST, "'=1+1 ação", "true")
    assert row["content_terms"] == "database | sql"
    assert len(row["text"]) == MAX_CELL_UNITS


@given(st.text("=+-@ \t\r\n\0a😀"), st.sampled_from([1, 20_000]))
def test_no_cell_is_a_formula_or_too_long(text, repeats):
    cell = csv_cell(text * repeats)
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
    assert len(cell.encode("utf-16-le")) <= 2 * MAX_CELL_UNITS


def test_parquet_holds_the_same_rows(run, exported, command, tmp_path, monkeypatch):
    monkeypatch.setattr("genrecrawl.dataset.arrow.GROUP_CHARACTERS", 4000)
    command("export", run, "-o", tmp_path / "out.parquet", "--all")
    table = pyarrow.parquet.read_table(tmp_path / "out.parquet")
    assert table.to_pylist() == list(exported(run, "--all").values())
    assert table.schema.field("depth").metadata[b"description"].decode() == FIELDS["depth"].meaning


@pytest.mark.parametrize("name", ["out.warc.gz", "out.warc"])
def test_a_warc_reads_back(run, command, tmp_path, name):
    add_visit(run, "http://uni.example/old", Outcome.REDIRECT, status=200, location=BEST)
    with Run.open(run) as opened:
        headers = {"content-type": "text/html", "content-encoding": "gzip", "set-cookie": "id=7"}
        opened.db.execute("UPDATE bodies SET headers = ?", (json.dumps(headers),))
    command("export", run, "-o", tmp_path / name)
    with (tmp_path / name).open("rb") as file:
        records = {
            (record.rec_type, record.rec_headers["WARC-Target-URI"]): record.content_stream().read()
            for record in ArchiveIterator(file, check_digests="raise")
        }
    assert records["response", BEST] == PAGES[BEST].encode()
    assert json.loads(records["metadata", BEST])["band"] == "sure"
    assert command("ingest", tmp_path / name, "--run", tmp_path / "again").returncode == 0
    with Run.open(tmp_path / "again") as again:
        assert [page.url for page in again.pages()] == [BEST, GOOD, MARKED]
        assert again.resolve("http://uni.example/old") == BEST
        assert not {"set-cookie", "content-encoding"} & set(again.visit(BEST).headers)


def test_a_warc_keeps_headers_byte_for_byte(command, tmp_path):
    lines = [
        'link: </café>; rel="alternate"; title="Åsa à"'.encode(),
        b"link: </caf\xe9>; rel=next",
        b"content-security-policy: " + b"a" * 20_000,
        b"x-empty: ",
    ]
    head = b"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n" + b"\r\n".join(lines) + b"\r\n"
    (tmp_path / "in.warc").write_bytes(warc_record(BEST, head + b"\r\n<p>text"))
    command("ingest", tmp_path / "in.warc", "--run", tmp_path / "run")
    assert command("export", tmp_path / "run", "--all", "-o", tmp_path / "out.warc").returncode == 0
    assert head in (tmp_path / "out.warc").read_bytes()
    with (tmp_path / "out.warc").open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        assert b"<p>text" in [record.content_stream().read() for record in records]


def test_a_crawled_header_reaches_the_warc_intact(serve, crawl, command, tmp_path):
    link = f'</café>; rel=next; title="Åsa {"a" * 20_000}"'.encode()
    crawl(serve({"/": Reply(recipe(), headers={"Link": link.decode("latin-1")})}))
    command("export", crawl.path, "--all", "-o", tmp_path / "out.warc")
    assert b"\r\nlink: %b\r\n" % link in (tmp_path / "out.warc").read_bytes()


@pytest.mark.parametrize("extension", ["jsonl", "warc"])
def test_no_page_is_parsed_again(make_run, command, tmp_path, monkeypatch, extension):
    run, parsed, build_tree = make_run(PAGES, TOPIC), [], document.build_tree
    monkeypatch.setattr(document, "build_tree", lambda m: parsed.append(m) or build_tree(m))
    command("export", run, "--all", "-o", tmp_path / f"out.{extension}")
    assert (tmp_path / f"out.{extension}").stat().st_size
    assert parsed == []


@pytest.mark.parametrize("extension", ["jsonl", "csv", "parquet", "warc.gz"])
def test_no_results_make_a_valid_empty_file(make_run, command, tmp_path, extension):
    run = make_run({OTHER: PAGES[OTHER]}, TOPIC, **CLASSIC)
    done = command("export", run, "-o", tmp_path / f"out.{extension}", "--json")
    assert json.loads(done.stdout)["rows"] == 0
    assert (tmp_path / f"out.{extension}").exists()


def test_an_unknown_extension_is_refused(run, command, tmp_path):
    done = command("export", run, "-o", tmp_path / "out.xlsx")
    assert done.returncode == 2
    assert ".csv" in done.stderr
    assert not (tmp_path / "out.xlsx").exists()


def test_parquet_without_its_extra_names_it(run, command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    done = command("export", run, "-o", tmp_path / "out.parquet")
    assert done.returncode == 2
    assert "[parquet]" in done.stderr


def test_a_failed_export_leaves_the_old_file(run, command, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(Run, "page", full_disk)
    (tmp_path / "out.csv").write_text("old")
    assert command("export", run, "-o", tmp_path / "out.csv").returncode == 2
    assert (tmp_path / "out.csv").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "run"]
