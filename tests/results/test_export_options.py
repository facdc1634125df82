import gzip
import json
import os
import shlex
import signal
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet
import pytest
from markdown_it import MarkdownIt

from genrecrawl.api import read_results
from genrecrawl.results import parallel
from genrecrawl.results.export import export
from genrecrawl.results.request import Request
from genrecrawl.results.selection import Selection
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support import processes
from tests.support.services import wait_until
from tests.support.sites import html

SOUP, SUPPE, NEWS, UNDATED = (f"http://{name}.example/" for name in ("soup", "de", "news", "old"))
BY = "https://creativecommons.org/licenses/by/4.0/"
TOPIC = Topic("soup", content=("soup", "Suppe"))


def page(kind, title, text, date=None, head=""):
    item = {"@type": kind, "name": title, "headline": title, "datePublished": date}
    if kind == "Recipe":
        item |= {"recipeIngredient": ["2 leeks", "1 l water"], "recipeInstructions": text}
    head += f'<script type="application/ld+json">{json.dumps(item)}</script>'
    listed = "<h2>Ingredients</h2><ul><li>2 leeks<li>1 l water<li>1 tsp salt</ul>" * (
        kind == "Recipe"
    )
    body = f"<h1>{title}</h1>{listed}<p>{text}</p><h2>More</h2><p>{text} {text}</p>"
    return f"<title>{title}</title>{head}<article>{body}</article>"


PAGES = {
    SOUP: page(
        "Recipe",
        "Leek soup",
        "Ingredients: two leeks and water. Cook the soup for an hour, and serve it with bread.",
        "2023-03-01",
        f'<link rel="license" href="{BY}">',
    ),
    SUPPE: page(
        "Recipe",
        "Suppe mit Lauch",
        "Zutaten: Lauch und Wasser. Die Suppe eine Stunde kochen und dann mit Brot servieren.",
        "2024-06-15",
    ),
    NEWS: page(
        "NewsArticle",
        "The council votes",
        "The city council voted on the new budget on Monday, the mayor told reporters.",
        "2024-12-31",
        '<meta name="robots" content="noai">',
    ),
    UNDATED: html("We once had some words to say about the weather in the hills.", title="Notes"),
}


@pytest.fixture
def archive(make_run):
    return make_run(PAGES)


@pytest.fixture
def exported(command, tmp_path):
    def rows(run, *flags):
        done = command("export", run, "-o", tmp_path / "out.jsonl.gz", *flags)
        assert done.returncode == 0, done.stderr
        with gzip.open(tmp_path / "out.jsonl.gz") as lines:
            return list(map(json.loads, lines))

    return rows


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--kind recipes", [SOUP, SUPPE]),
        ("--all --kind recipe --language German", [SUPPE]),
        ("--since 2024", [SUPPE, NEWS]),
        ("--since 2023-03-01 --until 2024-06", [SOUP, SUPPE]),
        ("--all --skip-opt-out", [SOUP, SUPPE, UNDATED]),
        ("--content council", [NEWS]),
        ("--want 'Recipes for soup'", [SOUP]),
    ],
)
def test_filters_narrow_an_archive(archive, exported, flags, expected):
    rows = exported(archive, *shlex.split(flags))
    assert [(row["rank"], row["url"]) for row in rows] == list(enumerate(expected, 1))


def test_what_is_left_out_is_counted(archive, command, tmp_path):
    done = command("export", archive, "-o", tmp_path / "a.csv", "--since", 2024, "--skip-opt-out")
    for cause in "published outside the dates", "with an opt-out", "without a date":
        assert f"1 {cause}" in done.stdout
    assert "robots.txt or tdmrep.json of 1 site" in done.stderr


def test_another_topic_chooses_its_own_pages_and_changes_nothing(make_run, exported, tmp_path):
    run = make_run(PAGES, TOPIC)
    with Run.open(run) as opened:
        opened.set_labels({SOUP: True, NEWS: False})
    before = exported(run)
    (tmp_path / "t.toml").write_text('content = ["council"]')
    [row] = exported(run, "--topic", tmp_path / "t.toml")
    assert (row["url"], row["content_terms"], row["label"]) == (NEWS, ["council"], None)
    assert exported(run) == before


def test_a_topics_dates_narrow_its_results(make_run, exported):
    run = make_run(PAGES, replace(TOPIC, since="2024-01-01"))
    assert [row["url"] for row in exported(run)] == [SUPPE]
    assert [row["url"] for row in read_results(run)] == [SUPPE]
    assert (len(exported(run, "--since", "2020")), len(exported(run, "--all"))) == (2, 4)


def test_a_crawls_kinds_are_not_worked_out_again(make_run, archive, exported, monkeypatch):
    def kinds(run):
        return {row["url"]: (row["kind"], row["language"]) for row in exported(run, "--all")}

    expected, run = kinds(archive), make_run(PAGES, TOPIC, name="crawled")
    monkeypatch.delattr("genrecrawl.page.kinds.pages.features_of")
    assert kinds(run) == expected


def test_chunks_repeat_the_pages_metadata(archive, command, tmp_path):
    output = tmp_path / "a.parquet"
    done = command("export", archive, "--until", 2023, "--chunks", 25, "-o", output, "--json")
    rows = pyarrow.parquet.read_table(output).to_pylist()
    assert json.loads(done.stdout)["rows"] == len(rows) > 2
    assert [row["chunk"] for row in rows] == list(range(1, len(rows) + 1))
    assert {(row["url"], row["published"], row["license"]) for row in rows} == {
        (SOUP, "2023-03-01", BY)
    }
    assert max(len(row["markdown"].split()) for row in rows) <= 25
    assert rows[-1]["section"][-1] == "More"


@pytest.mark.parametrize(
    "flags",
    ["--chunks 0", "--workers 0", "--since soon", "--chunks 9 -o a.warc", "--card a.csv"],
)
def test_bad_options_are_refused(archive, command, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    done = command("export", archive, "--all", "-o", "a.csv", *flags.split())
    assert (done.returncode, list(tmp_path.glob("a.*"))) == (2, [])


def test_a_card_counts_the_pages_and_keeps_secrets_and_markup_out(make_run, command, tmp_path):
    hostile = page("Recipe", "Soup", "soup", head='<link rel=license href="/x|`<img src=y>">')
    run = make_run(PAGES | {"http://x.example/": hostile}, replace(TOPIC, name="<b>soup</b>\n# x"))
    with Run.open(run) as opened:
        opened.put("arguments", {"search": "searxng:http://inside/s3cret", "max_pages": "70"})
        opened.db.execute(
            "INSERT INTO visits VALUES (NULL, 'http://a.example/?api_key=s3cret', 'failed', "
            "0, NULL, NULL, '', 'seed', NULL, 0)"
        )
    assert command("export", run, "--all", "-o", tmp_path / "a.csv", "--card").returncode == 0
    card = (tmp_path / "a.csv.card.md").read_text()
    assert 'language: ["en", "de"]' in card.split("---\n")[1]
    for fact in f"| `{BY}` | 1 |", "| `de` | 1 |", "| `soup.example` | 1 |", "| `noai` | 1 |":
        assert fact in card
    assert "2023-03-01 to 2024-12-31" in card
    assert "-a max_pages=70\ngenrecrawl export run -o a.csv --all" in card
    assert "a.example/?api_key=" in card
    assert "s3cret" not in card
    assert str(tmp_path) not in card
    shown = MarkdownIt().enable("table").render(card)
    assert "<b>" not in shown
    assert "<img" not in shown


def test_markdown_is_one_document_in_which_titles_stay_text(make_run, command, tmp_path):
    run = make_run(PAGES | {"http://x.example/": html("Text.", title="&lt;b&gt;[x](y)")})
    assert command("export", run, "--all", "-o", tmp_path / "a.md").returncode == 0
    shown = MarkdownIt().render((tmp_path / "a.md").read_text())
    assert '<a href="http://x.example/">&lt;b&gt;[x](y)</a>' in shown
    assert (shown.count("<hr />"), shown.count("<h2>More</h2>")) == (4, 3)


def test_workers_write_the_same_file_and_few_pages_get_none(make_run, tmp_path, monkeypatch):
    pages = {f"http://a.example/{n}": html(f"soup {n} " * n, title=n) for n in range(1, 120)}
    with Run.open(make_run(pages, TOPIC)) as run:
        with monkeypatch.context() as patch:
            patch.delattr(parallel, "ProcessPool")
            export(Selection(run, Request(True), workers=8), tmp_path / "one.jsonl")
        monkeypatch.setattr(parallel, "PAGES_A_WORKER", 10)
        assert export(Selection(run, Request(True), workers=2), tmp_path / "two.jsonl").rows == len(
            pages
        )
    assert (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "two.jsonl").read_bytes()


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="needs Linux")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command(make_run, tmp_path, stop):
    count = 2 * parallel.PAGES_A_WORKER
    run = make_run({f"http://a.example/{n}": html(f"page {n}") for n in range(count)})
    words = "export", run, "--all", "--workers", 2, "-o", "a.jsonl"
    process = processes.start(*words, cwd=tmp_path, start_new_session=True)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    wait_until(lambda: len(children.read_text().split()) == 3)  # with Python's tracker
    if stop == signal.SIGKILL:  # a worker has been told its job once it loads numpy
        maps = [Path(f"/proc/{child}/maps") for child in children.read_text().split()]
        commands = [path.with_name("cmdline") for path in maps]
        wait_until(lambda: sum("spawn_main" in path.read_text() for path in commands) == 2)
        wait_until(lambda: sum("numpy" in path.read_text() for path in maps) == 2)
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    ended = processes.finish(process, timeout=60)  # its pipes end only when all workers have
    assert ended.returncode == (130 if stop == signal.SIGINT else -stop)
    assert "Traceback" not in ended.stderr
    assert not (tmp_path / "a.jsonl").exists()
