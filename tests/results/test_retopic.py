import json
from dataclasses import replace

import pytest

from genrecrawl.results.retopic import set_topic
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.sites import html

BREAD = Topic("bread", content=("bread", "flour", "yeast"))
TEXTS = {"bread": "bread flour yeast ", "chess": "chess bishop gambit "}
PAGES = {
    f"http://a.example/{name}{n}": html(
        f"{text * 9} {' '.join(f'w{n}x{i}{name}' for i in range(40))}", title=name
    )
    for name, text in TEXTS.items()
    for n in range(3)
}
CHESS = ("--content", "chess, bishop, gambit")


@pytest.fixture
def exported(command, tmp_path):
    def export(run):
        assert command("export", run, "-o", tmp_path / "out.jsonl").returncode == 0
        rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
        return {row["url"].rpartition("/")[2][:5] for row in rows}

    return export


def labels(path):
    with Run.open(path) as run:
        return run.labels()


@pytest.mark.parametrize("made", [{}, {"method": "classic", "threshold": 0.1}, None])
def test_the_results_follow_the_new_topic(make_run, command, exported, made):
    run = make_run(PAGES) if made is None else make_run(PAGES, BREAD, **made)
    if made is not None:
        assert exported(run) == {"bread"}
    ended = command("topic", "set", run, *CHESS)
    assert "keeps 6 pages" in ended.stdout
    assert exported(run) == {"chess"}


def test_labels_wait_for_their_topic(make_run, command):
    path, answer = make_run(PAGES, BREAD), {"http://a.example/bread0": True}
    with Run.open(path) as run:
        run.set_labels(answer)
    command("topic", "set", path, "--where", "words > 5", "--columns", "title")
    assert labels(path) == answer
    assert "Set aside: 1 label" in command("topic", "set", path, *CHESS).stdout
    assert labels(path) == {}
    command("topic", "set", path, "--undo")
    assert labels(path) == answer
    command("topic", "set", path, *CHESS)
    command("topic", "set", path, "--content", "tennis")
    command("topic", "set", path, "--content", ",".join(BREAD.content))
    assert labels(path) == answer
    command("topic", "set", path, *CHESS, "--keep-labels")
    assert labels(path) == answer


@pytest.mark.parametrize(
    ("words", "message"),
    [([], "its new topic"), (["--undo"], "nothing to undo"), (["--where", "x"], "not a condition")],
)
def test_a_mistake_changes_nothing(make_run, command, words, message):
    path = make_run(PAGES, BREAD)
    ended = command("topic", "set", path, *words)
    assert (ended.returncode, message in ended.stderr) == (2, True)
    with Run.open(path) as run:
        assert run.spec.topic == BREAD


def test_the_crawl_goes_on_towards_the_new_topic(serve, scrapy, command, exported, tmp_path):
    leaves = {
        f"/{name}{n}": page
        for n, name in enumerate(6 * [*TEXTS])
        for page in [
            html(f"{TEXTS[name] * 9} {' '.join(f'w{n}x{i}' for i in range(40))}", title=name)
        ]
    }
    site = serve({"/": html("bread and chess", links=leaves), **leaves})
    crawl = ("crawl", "genre", "-a", "run=run", "-s", "DOWNLOAD_DELAY=0", "-a")
    scrapy(*crawl, "max_pages=4", "-a", "content=bread,flour,yeast", "-a", f"seeds={site.url()}")
    assert command("topic", "set", tmp_path / "run", *CHESS).returncode == 0
    ended = scrapy(*crawl, "max_pages=10")
    assert ended.returncode == 0, ended.stderr
    with Run.open(tmp_path / "run") as run:
        assert sum("chess" in url for url in run.page_urls()) >= 5  # of 9, by their URLs
    assert exported(tmp_path / "run") >= {"chess"}
    assert "bread" not in exported(tmp_path / "run")


def test_new_columns_cost_neither_the_stored_features_nor_the_results_that_were_kept(make_run):
    url, topic = "http://a.example/", Topic("soups", content=("soup",))
    with Run.lock(make_run({url: "<title>Soup</title><p>A soup of leeks."}, topic)) as run:
        run.set_features({url: b"features"})
        run.put("kept", [url])
        set_topic(run, replace(topic, columns=("price",)))
        assert (run.features(url), run.get("kept")) == (b"features", [url])
        set_topic(run, Topic("breads", content=("bread",)))
        assert (run.features(url), run.get("kept")) == (b"features", [])
