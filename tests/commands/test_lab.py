"""`simulate`, `refine` and `experiment`, as a user runs them."""

import csv
import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.store.database import DATABASE
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from genrecrawl.want.topics.files import load_topic, topic_to_toml

TOPIC = Topic("db", ("course", "exam"), ("sql", "query"))
FULL, HALF, OTHER, CATS = (f"http://a.test/{n}" for n in range(4))
PAGES = {
    FULL: "<p>course timetable exam sql joins query",
    HALF: "<p>course sql indexes",
    OTHER: "<p>course exam poetry",
    CATS: "<p>cats",
}
CLASSIC = ("simulate", "run", "--method", "classic")
COMMANDS = [
    ("simulate", "--gold", "gold.txt", "--scores", "out"),
    ("experiment", "--gold", "gold.txt", "-o", "out"),
    ("refine", "-o", "out"),
]


@pytest.fixture(autouse=True)
def folder(make_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_run(PAGES, TOPIC, method="classic", threshold=0.4)
    Path("gold.txt").write_text(f"{FULL}\n{HALF}\n")
    Path("db.toml").write_text(topic_to_toml(TOPIC))
    Path("cats.toml").write_text(topic_to_toml(Topic("=1+1 <b>|", (), ("cats",))))


@pytest.fixture
def figures(command):
    def run(*args):
        done = command(*args, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(command, arguments, cause):
    before = files()
    done = command(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) <= 2
    assert files() == before


def test_simulate_gives_the_oracle_beside_the_threshold(command, figures):
    found = figures(*CLASSIC, "--gold", "gold.txt", "--threshold", "0.6", "--scores", "s.csv")
    assert (found["precision"], found["recall"], found["oracle"]["f1"]) == (1, 0.5, 1)
    assert [(row["url"], row["relevant"]) for row in rows("s.csv")] == [
        *[(FULL, "1"), (HALF, "0"), (OTHER, "0"), (CATS, "0")]
    ]
    assert float(rows("s.csv")[0]["score"]) == pytest.approx(0.7)
    text = command(*CLASSIC, "--gold", "gold.txt", "--threshold", "kmeans").stdout
    assert "\nautomatic " in text
    assert "\noracle " in text


def test_simulate_without_gold_shows_both_sides(command):
    kept, dropped = command(*CLASSIC).stdout.split("Best dropped")
    assert "2 of 4 pages kept" in kept
    assert HALF in kept
    assert OTHER in dropped


@pytest.mark.parametrize("method", ["adaptive", "classic"])
def test_simulate_leaves_the_run_unchanged(figures, method):
    def contents():  # what was read from the pages may be kept, for the next time
        with Run.open("run") as run:
            return files().keys(), run.spec, run.labels(), list(run.visits(bodies=True))

    before = contents()
    assert figures("simulate", "run", "--topic", "cats.toml", "--method", method)["pages"] == 4
    assert contents() == before


def test_labels_count_only_under_the_runs_own_topic(figures):
    with Run.open("run") as run:
        run.set_labels({OTHER: True})
    assert figures(*CLASSIC, "--topic", "db.toml")["kept"] == 3
    assert [p["url"] for p in figures(*CLASSIC, "--topic", "cats.toml")["best_kept"]] == [CATS]


def test_named_seeds_set_the_threshold(figures):
    found = figures(*CLASSIC, "--threshold", "mean", "--seeds", f"{FULL},{CATS}")
    assert found["threshold"] == pytest.approx(0.35)


def test_gold_is_matched_after_normalising_and_redirects(command):
    with Run.lock("run") as run:
        run.add_visit(Visit("http://a.test/old", Outcome.REDIRECT, 0, 301, location=HALF))
    Path("gold.txt").write_text("HTTP://A.test:80/0#top\na.test/old\na.test/1\nhttp://b.test/\n")
    done = command(*CLASSIC, "--gold", "gold.txt", "--json")
    assert json.loads(done.stdout)["true_positives"] == json.loads(done.stdout)["gold"] == 2
    assert "1 of the 4 relevant URLs" in done.stderr


def test_refine_by_matrix_reads_the_top_pages_or_the_named_seeds(command):
    matrix = "refine", "run", "--strategy", "matrix", "-p", 1, "-o", "new.toml"
    assert "+ content  joins: MenorDistância 0.500 with 'sql'" in command(*matrix).stdout
    assert load_topic("new.toml").genre == ("course", "exam", "timetable")
    command(*matrix, "--seeds", OTHER, "--metric", "dice")
    assert load_topic("new.toml") == replace(TOPIC, genre=("course", "exam", "poetry"))


def test_refine_by_pln_records_its_steps(figures):
    found = figures("refine", "run", "--strategy", "pln", "--steps", "stem,plural", "-o", "n.toml")
    assert [change["term"] for change in found["changes"]] == ["course", "query"]
    assert set(load_topic("n.toml").analysis) == {"stem", "plural"}


def test_refine_leaves_a_topic_alone_on_four_pages(command):
    assert "too weak" in command("refine", "run", "-o", "new.toml").stdout
    assert load_topic("new.toml") == TOPIC


def test_experiment_with_a_gold_list_for_each_topic(figures):
    Path("cats.txt").write_text(CATS)
    topics = "--topic", "db.toml", "--topic", "cats.toml"
    found = figures(
        "experiment", "run", *topics, "--gold", "gold.txt", "--gold", "cats.txt", "-o", "grid"
    )
    cases = rows("grid/cases.csv")
    assert [int(row["case"]) for row in cases] == 2 * list(range(178))
    assert [topic["case_0"]["f1"] for topic in found["topics"]] == [1, 1]
    assert (cases[-1]["topic"], cases[-1]["f1"]) == ("'=1+1 <b>|", "1.0")
    tables = Path("grid/tables.md").read_text(encoding="utf-8")
    assert tables.count("### MenorDistância") == 2
    assert "## =1+1 &lt;b>\\|" in tables
    assert Path("grid/heatmap.png").read_bytes().startswith(b"\x89PNG")


def test_experiment_without_matplotlib_writes_the_rest(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = command("experiment", "run", "--gold", "gold.txt", "-o", "grid")
    assert done.returncode == 0
    assert "'plots' extra" in done.stderr
    assert "178/178" in done.stderr
    assert {path.name for path in Path("grid").iterdir()} == {"cases.csv", "tables.md"}


@pytest.mark.parametrize("arguments", COMMANDS)
def test_runs_that_cannot_be_used(command, make_run, arguments):
    make_run({}, TOPIC, "empty")
    make_run(PAGES, None, "archive")
    with closing(sqlite3.connect(Path("run", DATABASE))) as db:
        db.execute("PRAGMA user_version = 999")
    causes = {"empty": "no pages", "archive": "--topic", "run": "newer", "absent": "no run"}
    for run, cause in causes.items():
        assert_refused(command, (*arguments, run), cause)


@pytest.mark.parametrize("arguments", COMMANDS[:2])
def test_a_gold_file_that_matches_nothing(command, arguments):
    Path("gold.txt").write_text("http://b.test/\n")
    assert_refused(command, (*arguments, "run"), "belong together")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("simulate run --method clasic", "'classic'"),
        ("simulate run --threshold 7", "0 to 1"),
        ("simulate run --url-weight 0", "--method classic"),
        ("simulate run --seeds http://b.test/", "seeds"),
        ("simulate run --gold gold.txt --scores gold.txt", "is an input"),
        (f"simulate run --scores run/{DATABASE}", "is an input"),
        ("refine run --topic db.toml -o db.toml", "is an input"),
        ("refine run -o run", "is a folder"),
        ("refine run -o n.toml --strategy matriz", "'matrix'"),
        ("refine run -o n.toml -m 2", "--strategy matrix"),
        ("refine run -o n.toml --strategy matrix -p 0", "p is 0"),
        ("experiment run --gold gold.txt --gold gold.txt -o grid", "one for each"),
        ("experiment run --gold gold.txt -o db.toml", "Cannot write"),
    ],
)
def test_mistakes(command, line, cause):
    assert_refused(command, line.split(), cause)
