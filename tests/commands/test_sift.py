import json
import os
import random
import signal
import sys
import time
from pathlib import Path

import pytest

from genrecrawl.batch.sieve import Sieve
from genrecrawl.dataset.rows import FIELDS
from genrecrawl.want.topics.files import load_topic
from tests.support import processes
from tests.support.archives import CRAWL, common_crawl, download, gzipped, s3_bucket
from tests.support.recipes import (
    TOPIC,
    dishes,
    names_in,
    recipe,
    record,
    rows_in,
    soup,
    write_archives,
)
from tests.support.sites import Reply, in_turn

pytest.importorskip("datatrove")

OUT = Path("out")
# Runs each task of a job array in turn, with stand-ins for what the script calls.
SLURM = {
    "sbatch": """for script; do :; done
last=$(sed -n 's/^#SBATCH --array=0-\\([0-9]*\\).*/\\1/p' "$script")
grep -q '^#SBATCH --wait$' "$script" || exit 1
for id in $(seq 0 "$last"); do SLURM_NODELIST=here SLURM_ARRAY_TASK_ID=$id bash "$script"; done
echo Submitted batch job 1""",
    "srun": 'shift 3; exec "$@"',
    "scontrol": "echo here",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("genrecrawl.warc.download.sleep", lambda seconds: None)
    Path("soup.toml").write_text(TOPIC)


@pytest.fixture
def sift(command):
    """In this process. Later flags override earlier ones."""

    def run(*arguments, topic=("--topic", "soup.toml"), workers=("--workers", 1)):
        result = command("sift", *topic, "-o", OUT, *workers, "--json", *arguments)
        result.figures = json.loads(result.stdout or "{}")
        return result

    return run


def start(*arguments, **options):
    return processes.start(
        "sift", "--topic", "soup.toml", "-o", OUT, *arguments, cwd=".", **options
    )


def test_rows_are_those_of_export_however_the_input_is_split(sift):
    write_archives(Path("many"), 6)
    records = dishes(0, 6)
    random.Random(0).shuffle(records)
    Path("one.warc").write_bytes(b"".join(records))
    ended = processes.finish(start("many", "--workers", 2))
    assert (ended.returncode, ended.stderr) == (0, "")
    assert "Kept 6 of 12 pages from 6 files.\nDropped:" in ended.stdout
    assert sift("one.warc", "-o", "whole").figures["dropped"] == {"terms": 6}
    assert rows_in(OUT) == rows_in(Path("whole"))
    assert names_in(OUT) == list("012345")
    assert list(rows_in(OUT)[0]) == list(FIELDS)


def test_a_sentence_or_a_frozen_run_can_be_the_model(sift, command, make_run):
    pages = {f"http://{dish}.example/a": recipe(dish) for dish in ("soup", "pie")}
    assert command("freeze", make_run(pages, load_topic("soup.toml")), "-o", "m").returncode == 0
    for topic in ("--model", "m"), ("--want", "Recipes for soups."):
        sift(write_archives(Path("in"), 2), "-o", topic[0][2:], topic=topic)
        assert names_in(Path(topic[0][2:])) == ["0", "1"]


def test_parquet(sift):
    parquet = pytest.importorskip("pyarrow.parquet")
    sift(write_archives(Path("in"), 2), "--format", "parquet")
    table = parquet.read_table(OUT / "data")
    assert (table.num_rows, table.column_names) == (2, list(FIELDS))


def test_faulty_files_are_named_and_only_they_are_tried_again(sift, serve):
    whole = [download(gzipped(dishes(2 * n, 2))) for n in range(4)]
    cut = download(gzipped(dishes(2, 2))[:-1200])
    refused, busy = Reply(status=404), Reply(status=503)
    first = [[], [cut], [refused], [busy, busy]]
    site = serve(common_crawl([in_turn(*a, b) for a, b in zip(first, whole, strict=True)]))
    source = site.url(f"/{CRAWL}/warc.paths.gz")

    result = sift(source)
    assert (result.returncode, result.figures["complete"]) == (1, False)
    assert "CC-MAIN-00001.warc.gz ends early" in result.stderr
    assert "CC-MAIN-00002.warc.gz cannot be read: HTTP 404" in result.stderr
    assert names_in(OUT) == list("01267")

    site.log.clear()
    result = sift(source)
    assert (result.returncode, result.figures["kept"], len(site.log)) == (0, 8, 3)
    assert names_in(OUT) == list("01234567")


@pytest.mark.parametrize("is_common_crawl", [True, False])
def test_a_server_that_blocks_the_job_is_left_alone(sift, serve, is_common_crawl):
    paths = [f"/{CRAWL if is_common_crawl else 'files'}/{n}.warc.gz" for n in range(9)]
    files = {path: download(gzipped(dishes(n))) for n, path in enumerate(paths)}
    site = serve({paths[0]: files[paths[0]], "*": Reply(status=403)})
    result = sift(*map(site.url, paths))
    asked = 2 if is_common_crawl else 4
    assert (result.returncode, len(site.log), len(result.figures["problems"])) == (1, asked, 8)
    assert result.stderr.count("Warning") == asked - 1

    site.routes |= {path: files[path] for path in paths[asked:]}  # the others stay forbidden
    assert sift(*map(site.url, paths)).figures["kept"] == 10 - asked


def test_a_block_stops_every_worker(serve):
    site = serve({"*": Reply(status=403)})
    sources = (site.url(f"/{CRAWL}/{n}.warc.gz") for n in range(12))
    ended = processes.finish(start(*sources, "--workers", 2))
    assert (ended.returncode, len(site.log) <= 2) == (1, True)
    assert "A server refused this job" in ended.stdout


@pytest.mark.parametrize(("source", "workers"), [("in", 100), ("http://a.example/a.warc", 10)])
def test_a_cluster_opens_few_connections(sift, monkeypatch, source, workers):
    write_archives(Path("in"), 1)
    asked = []
    monkeypatch.setattr("genrecrawl.batch.executors.check_executor", str)
    monkeypatch.setattr("genrecrawl.batch.executors.run_tasks", lambda *a: asked.append(a[3]))
    sift(source, "--executor", "ray", workers=())
    assert asked == [workers]


def test_the_rows_of_a_deleted_archive_stay(sift):
    sift(write_archives(Path("in"), 2))
    Path("in/0.warc.gz").unlink()
    for sources in ["in"], ["in/0.warc.gz", "in"]:
        result = sift(*sources)
        assert (result.returncode, result.figures["kept"], names_in(OUT)) == (0, 2, ["0", "1"])


def test_a_reading_that_fails_only_adds_rows(sift, serve):
    def cut(first, count):
        return download(gzipped(dishes(first, count))[:-100])

    replies = cut(0, 3), Reply(status=403), cut(0, 1), cut(2, 2), download(gzipped(dishes(0, 5)))
    url = serve({"/a.warc.gz": in_turn(*replies)}).url("/a.warc.gz")
    for status, rows in (1, 3), (1, 3), (1, 3), (1, 4), (0, 5):
        result = sift(url)
        assert (result.returncode, result.figures["kept"]) == (status, rows)
        assert names_in(OUT) == list("01234")[:rows]


def test_a_sample_outlasts_a_job_that_fails(sift):
    sift(write_archives(Path("in"), 2), "--limit", 4)
    Path("bad.warc").write_text("no archive")
    assert (sift("bad.warc").returncode, names_in(OUT)) == (1, ["0", "1"])
    assert (sift("in/1.warc.gz").returncode, names_in(OUT)) == (0, ["1"])
    assert not (OUT / "earlier-sample").exists()


def test_a_folder_without_its_unmerged_rows_is_left_as_it_is(sift):
    sift(write_archives(Path("in"), 2))
    next(OUT.glob("unmerged/*")).unlink()
    assert (sift("in").returncode, names_in(OUT)) == (2, ["0", "1"])


def test_no_secret_is_stored_or_shown_and_a_new_signature_resumes(sift, serve):
    site = serve({"/gone.warc": Reply(status=404), "*": download(gzipped(dishes(0)))})
    login = site.url("/").replace("//", "//me:SECRET@")
    signed = site.url("/b.warc?X-Amz-Signature=SECRET")
    result = sift(f"{login}a.warc", f"{login}gone.warc", signed)
    assert "gone.warc cannot be read" in result.stderr
    stored = b"".join(path.read_bytes() for path in OUT.rglob("*") if path.is_file())
    assert "SECRET" not in result.stderr + result.stdout + stored.decode("latin-1")
    assert sift(f"{signed}2").figures["finished_before"] == 1


@pytest.mark.parametrize("batch", [2, 1000])
def test_copies_are_merged_however_they_are_split(sift, monkeypatch, batch):
    monkeypatch.setattr("genrecrawl.batch.copies.BATCH_ROWS", batch)
    page = soup(0).replace("<a href='/about'>", "<b>")
    mirror = record("z", page).replace(b"a.example", b"z.example")
    near = record("near", page.replace("Serves 4", "Serves 4 today"))
    records = [*dishes(1, 3), *[record("0", page)] * 2, record("copy", page), near, mirror]
    for seed, files in enumerate([1, 3, 12]):
        random.Random(seed).shuffle(records)
        (folder := Path(f"in{seed}")).mkdir()
        for number in range(files):
            (folder / f"{number}.warc").write_bytes(b"".join(records[number::files]))
        figures = sift(folder, "-o", f"out{seed}").figures
        assert (figures["kept"], figures["dropped"]["copy"]) == (4, 4)
        assert rows_in(Path(f"out{seed}")) == rows_in(Path("out0"))
    assert sorted(len(row["duplicates"]) for row in rows_in(Path("out0"))) == [0, 0, 0, 3]


def test_a_copy_comes_back_when_its_original_goes(sift):
    write_archives(Path("in"), 1)
    Path("in/copy.warc").write_bytes(record("copy", soup(0)))
    sift("in")
    assert names_in(OUT) == ["0"]
    written = [path.stat().st_mtime_ns for path in OUT.glob("data/*")]
    sift("in")
    assert [path.stat().st_mtime_ns for path in OUT.glob("data/*")] == written
    Path("in/0.warc.gz").write_bytes(gzipped(dishes(7)))
    sift("in")
    assert names_in(OUT) == ["7", "copy"]


def test_the_opt_outs_that_it_cannot_see_are_named(sift):
    assert "robots.txt" in sift(write_archives(Path("in"), 1), "--skip-opt-out").stderr
    assert "robots.txt" in (OUT / "README.md").read_text()


def test_s3(sift, serve, monkeypatch):
    pytest.importorskip("s3fs")
    s3_bucket(serve, monkeypatch, {f"crawl/{n}.warc.gz": gzipped(dishes(n)) for n in range(2)})
    assert processes.finish(start("s3://bucket/crawl/", "--workers", 2)).returncode == 0
    assert names_in(OUT) == ["0", "1"]


@pytest.mark.parametrize("victim", ["job", "worker", "Ctrl-C"])
def test_a_killed_job_finishes_on_a_rerun_and_doubles_no_row(sift, serve, victim):
    data = b"".join(dishes(1, 60))

    def stall(request):
        head = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(data)
        request.wfile.write(head + data[: len(data) // 2])
        site.closing.wait()

    def ignore_sigterm():  # by which a pool asks its workers to end
        signal.signal(signal.SIGTERM, signal.SIG_IGN)

    site = serve({"/a.warc": in_turn(stall, download(data))})
    sources = write_archives(Path("in"), 1), site.url("/a.warc")
    job = start(*sources, "--workers", 2, preexec_fn=ignore_sigterm)
    processes.eventually(lambda: any(OUT.glob("logs/*/completions/*")))
    processes.eventually(lambda: any(OUT.glob(".drafts/*/*.zst")))
    time.sleep(1)  # for the finished task's result, which an orphan would send into a broken pipe
    if victim == "worker":
        tasks = Path(f"/proc/{job.pid}/task").glob("*/children")
        for pid in sorted(int(pid) for task in tasks for pid in task.read_text().split())[-2:]:
            os.kill(pid, signal.SIGKILL)
    else:
        job.send_signal(signal.SIGKILL if victim == "job" else signal.SIGINT)
    ended = processes.finish(job, 30)  # which waits for the workers too, as they share its pipes
    assert ended.returncode == {"job": -signal.SIGKILL, "worker": 1, "Ctrl-C": 130}[victim]
    assert "Traceback" not in ended.stderr
    assert names_in(OUT) == ["0"]

    assert sift(*sources).figures["finished_before"] == 1
    assert names_in(OUT) == sorted(map(str, range(61)))
    assert not (OUT / ".drafts").exists()


def test_a_folder_holds_one_job(sift):
    sift(write_archives(Path("in"), 2))
    for arguments, message in [
        (["in", "--kind", "article"], "another topic or model"),
        (["in", "--since", "2024"], "other filters"),
        (["in", "--limit", 1], "without --limit"),
    ]:
        result = sift(*arguments)
        assert (result.returncode, names_in(OUT)) == (2, ["0", "1"])
        assert message in result.stderr


def test_added_changed_and_lost_files_are_sifted_on_a_rerun(sift):
    sift(write_archives(Path("in"), 3))
    Path("in/0.warc.gz").write_bytes(gzipped(dishes(7)))
    Path("in/3.warc.gz").write_bytes(gzipped(dishes(3)))
    next(OUT.glob("data/1-*")).unlink()
    assert sift("in").figures["finished_before"] == 2
    assert names_in(OUT) == list("1237")


def test_a_sample_projects_the_whole_and_gives_way_to_it(sift):
    write_archives(Path("in"), 20, 5)
    figures = sift("in", "--limit", 20).figures
    assert (figures["pages"], figures["kept"], len(rows_in(OUT))) == (20, 10, 10)
    whole = figures["projection"]
    assert (whole["pages"], whole["kept"]) == pytest.approx((200, 100), rel=0.02)
    assert whole["cpu_seconds"] == pytest.approx(10 * figures["cpu_seconds"], rel=0.1)
    assert sift("in/1.warc.gz").figures["kept"] == len(rows_in(OUT)) == 5


def test_an_error_costs_only_its_page(sift, monkeypatch):
    sound = Sieve.sift
    monkeypatch.setattr(Sieve, "sift", lambda s, r: 1 / 0 if r.url[-2:] == "/0" else sound(s, r))
    result = sift(write_archives(Path("in"), 1, 2))
    assert (result.figures["dropped"]["error"], names_in(OUT)) == (1, ["1"])
    assert "http://a.example/0: ZeroDivisionError" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_the_slurm_script_runs_under_a_stand_in(sift, tmp_path, monkeypatch):
    for name, script in SLURM.items():
        Path(name).write_text(f"#!/bin/sh\n{script}")
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(processes.ROOT))
    result = sift(write_archives(Path("in"), 2), "--executor", "slurm")
    assert (result.returncode, names_in(OUT)) == (0, ["0", "1"])
    assert not any(OUT.rglob("*.pik"))  # it holds the addresses, secrets and all


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in"], "Say what to keep"),
        (["in", "--model", "soup.toml"], "is no model"),
        (["in", "--model", "m", "--kind", "recipe"], "not both"),
        (["gone.warc", "--kind", "recipe"], "There is no file"),
        (["in", "--kind", "recipe", "--workers", 0], "1 or more"),
        (["in", "--kind", "recipe", "-o", "soup.toml"], "is a file"),
        (["in", "--kind", "recipe", "-o", "s3://bucket/out"], "must be a folder"),
    ],
)
def test_a_mistake_writes_nothing(sift, arguments, message):
    write_archives(Path("in"), 1)
    result = sift(*arguments, topic=())
    assert (result.returncode, OUT.exists()) == (2, False)
    assert message in result.stderr


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_columns_and_conditions(sift, form):
    import duckdb

    sources = [write_archives(Path("in"), 3, 2)]
    flags = "--columns", "URL,words,wingspan", "--format", form
    everything = sift(*sources, *flags).figures["kept"]
    table = duckdb.sql(f"SELECT * FROM '{OUT}/data/*.{'jsonl.gz' if form == 'jsonl' else form}'")
    assert (table.columns, len(table)) == (["URL", "words", "wingspan"], everything)
    none = sift(*sources, "-o", "other", "--where", "words > 100000").figures
    assert (none["kept"], none["dropped"]["failing words > 100000"]) == (0, everything)


def test_a_selector_named_title_may_find_nothing(sift):
    Path("soup.toml").write_text(f'{TOPIC}\n[selectors]\ntitle = "css:.absent"\n')
    assert sift(write_archives(Path("in"), 3, 2)).figures["kept"]
    assert {row["title"] for row in rows_in(OUT)} == {None}
