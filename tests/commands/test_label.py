import json

import pytest

from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.results.collection import Collection
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic

TOPIC = Topic("bread", ("recipe", "ingredients"), ("bread", "dough"))
SURE, DOUBTFUL, OTHER = (f"http://site.test/{name}" for name in ("sure", "doubtful", "other"))
PAGES = {
    SURE: "<title>Bread recipe</title><p>Ingredients for the dough of a plain bread.",
    DOUBTFUL: "<title>Soup</title><p>A recipe, good with bread. " + "Stir it well. " * 30,
    OTHER: "<title>Opening hours</title><p>We are closed on Mondays.",
}


@pytest.fixture
def run(make_run):
    return make_run(PAGES, TOPIC)


@pytest.fixture
def answers(tmp_path):
    def write(*rows):
        path = tmp_path / "answers.csv"
        path.write_text("\n".join(["url,relevant", *rows]))
        return path

    return write


def results(path):
    with Run.open(path) as run:
        return {entry.url for entry in Collection(run).results}


def test_suggestions_are_bare_urls_with_the_most_doubtful_first(command, run):
    assert command("label", run, "--suggest", 1).stdout == f"{DOUBTFUL}\n"
    assert sorted(command("label", run, "--suggest", 9).stdout.splitlines()) == sorted(PAGES)


def test_copies_and_labelled_pages_are_not_suggested(command, make_run, answers):
    run = make_run(PAGES | {f"{DOUBTFUL}-copy": PAGES[DOUBTFUL]}, TOPIC)
    done = command("label", run, answers(f"{DOUBTFUL},no"), "--suggest", 9)
    assert sorted(done.stdout.splitlines()) == [OTHER, SURE]
    done = command("label", run, answers(f"{OTHER},no", f"{SURE},yes"), "--suggest", 9)
    assert done.stdout == ""
    assert "no page left" in done.stderr


@pytest.mark.parametrize("method", ["adaptive", "classic"])
def test_a_label_wins_until_it_is_taken_back(command, make_run, answers, method):
    run = make_run(PAGES, TOPIC, method=method, threshold=0.55)
    before = results(run)
    assert SURE in before
    done = command("label", run, answers(f"{SURE},no", f"{OTHER},yes"), "--json")
    assert json.loads(done.stdout).items() >= {"relevant": 1, "irrelevant": 1}.items()
    assert results(run) - {DOUBTFUL} == {OTHER}
    with Run.open(run) as opened:
        opened.set_labels({SURE: None, OTHER: None})
    assert results(run) == before


def test_urls_are_matched_through_redirects_and_unknown_ones_are_warned_of(command, run, answers):
    with Run.lock(run) as opened, opened.transaction():
        opened.add_visit(Visit("http://site.test/old", Outcome.REDIRECT, 0, 301, location=OTHER))
    done = command("label", run, answers("HTTP://Site.test/old#top,yes", "http://else.test/,no"))
    assert done.returncode == 0
    assert "http://else.test/" in done.stderr
    assert OTHER in results(run)


def test_mistakes_are_refused_and_store_nothing(command, run, answers):
    for arguments, cause in [
        ([], "--suggest N"),
        (["--suggest", 0], "1 or more"),
        ([run / "missing.csv"], "missing.csv"),
    ]:
        done = command("label", run, *arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert cause in done.stderr
    assert command("label", run, answers("http://else.test/,no")).returncode == 2
    assert command("label", run, answers(f"{SURE},no", f"{OTHER},perhaps")).returncode == 2
    with Run.open(run) as opened:
        assert opened.labels() == {}
