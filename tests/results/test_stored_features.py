"""Runs whose pages lack today's features, and topics with a kind as a user gives them."""

import json
import sqlite3
from contextlib import closing

import pytest

from genrecrawl.errors import UserError
from genrecrawl.judge.features import is_glanced
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.page.visit import Response, Visit
from genrecrawl.reading import read
from genrecrawl.results.judgement import frozen_model, judgement
from genrecrawl.results.stored_features import note_first_look, page_kinds, scored_pages
from genrecrawl.store.database import DATABASE
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.sites import html

TOPIC = Topic("soup", (), ("soup", "leek", "broth"), kind=("recipe",))
SOUP, SUPPE, BUSES = (f"http://a.test/{name}" for name in ("leek", "lauch", "buses"))


def recipe(title, labels, ingredients, steps):
    data = {"@type": "Recipe", "name": title, "recipeIngredient": ingredients}
    lists = ("".join(f"<li>{item}" for item in items) for items in (ingredients, steps))
    return (
        f'<title>{title}</title><script type="application/ld+json">{json.dumps(data)}</script>'
        f"<h1>{title}</h1><h2>{labels[0]}</h2><ul>{next(lists)}</ul>"
        f"<h2>{labels[1]}</h2><ol>{next(lists)}</ol>"
    )


PAGES = {
    SOUP: recipe(
        "Leek soup recipe",
        ("Ingredients", "Instructions"),
        ["3 leeks", "4 cups broth", "2 tbsp butter", "1 tsp salt"],
        ["Chop the leeks and stir them into the butter.", "Simmer the soup for 20 minutes."],
    ),
    SUPPE: recipe(
        "Lauchsuppe Rezept",
        ("Zutaten", "Zubereitung"),
        ["3 Stangen Lauch", "1 l Brühe", "2 EL Butter", "1 Prise Salz"],
        ["Den Lauch schneiden und in der Butter braten.", "Die Suppe 20 Minuten köcheln lassen."],
    ),
    BUSES: "<title>Buses</title><p>The number 4 leaves the square every forty minutes until dusk.",
}


def with_old_features(path):
    with closing(sqlite3.connect(path / DATABASE)) as db, db:
        db.execute("UPDATE pages SET features = x'0200'")
    return path


def forbid_parsing(monkeypatch):
    monkeypatch.setattr(Run, "page", lambda *_: pytest.fail("a page was parsed"))


@pytest.mark.parametrize("made", [{}, {"topic": TOPIC}, {"topic": TOPIC, "method": "classic"}])
def test_any_run_knows_its_kinds_and_languages_after_one_parse(make_run, monkeypatch, made):
    path = with_old_features(make_run(PAGES, **made))
    with Run.open(path) as run:
        kinds = page_kinds(run)
    assert (kinds[SOUP], kinds[SUPPE]) == (("recipe", "en"), ("recipe", "de"))
    assert kinds[BUSES].kind != "recipe"
    forbid_parsing(monkeypatch)
    with Run.open(path) as run:
        assert page_kinds(run) == kinds


@pytest.mark.parametrize("read_only", [False, True])
def test_an_old_run_is_judged_as_a_new_one(make_run, monkeypatch, read_only):
    with Run.open(make_run(PAGES, TOPIC, "new")) as run:
        expected = judgement(run)
    assert [verdict.url for verdict in expected.verdicts if verdict.relevant] == [SOUP]
    with Run.open(with_old_features(make_run(PAGES, TOPIC))) as run:
        run.db.execute(f"PRAGMA query_only = {read_only}")
        assert judgement(run) == expected
        forbid_parsing(monkeypatch)
        assert judgement(run) == expected
        assert frozen_model(run).topic == TOPIC


@pytest.mark.parametrize("made", [{}, {"topic": TOPIC, "method": "classic"}])
def test_only_an_adaptive_run_can_be_frozen(make_run, made):
    with Run.open(make_run(PAGES, **made)) as run, pytest.raises(UserError, match="learnt nothing"):
        frozen_model(run)


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ("--kind Recipes", {SOUP}),
        ("--kind recipe --language German --content suppe", {SUPPE}),
        ("--kind recipe,forum --language any", {SOUP, SUPPE}),
    ],
)
def test_simulate_takes_a_kind_without_a_file(make_run, command, flags, kept):
    done = command("simulate", make_run(PAGES), *flags.split(), "--json")
    assert {page["url"] for page in json.loads(done.stdout)["best_kept"]} == kept


def test_simulate_and_export_say_what_came_closest(make_run, command):
    path = make_run(PAGES, Topic("t", language="fr", kind=("recipe",)))
    for done in command("simulate", path), command("export", path, "-o", path / "rows.csv"):
        assert "left out for their language" in done.stdout
        assert SOUP in done.stdout


def test_a_crawl_needs_only_a_kind(crawl, serve):
    routes = {url.removeprefix("http://a.test"): markup for url, markup in PAGES.items()}
    site = serve({"/": html("Our village.", list(routes)), **routes})
    crawl(site, kind="recipe", genre="", content="")
    assert [row["url"] for row in crawl.results()] == [site.url("/leek")]
    assert "cannot be resumed" in crawl(site, kind="forum", genre="", content="", status=2).stderr


def test_a_glance_is_looked_at_once_for_each_request_and_read_if_wanted(make_run, monkeypatch):
    buses = Topic("buses", subject=("buses",))
    with Run.open(make_run({}, TOPIC)) as run:
        scorer = AdaptiveScorer(TOPIC)
        note_first_look(run, look := scorer.first_look())
        response = Response(BUSES, 200, {}, PAGES[BUSES].encode())
        glance = read(response, look)
        run.add_visit(Visit.of(response, glance), glance, scorer.score(glance))
        with monkeypatch.context() as patched:
            forbid_parsing(patched)
            assert is_glanced(next(iter(scored_pages(run, scorer))).score.features)
        assert not is_glanced(next(iter(scored_pages(run, AdaptiveScorer(buses)))).score.features)
