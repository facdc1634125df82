"""The table of columns, and changing a run's request."""

import csv
import io
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from genrecrawl.app import screens
from genrecrawl.app.browsing.columns import Columns
from genrecrawl.app.launching.form import CrawlForm
from genrecrawl.results.explain import explain
from genrecrawl.results.explanation import describe
from genrecrawl.results.request import Request
from genrecrawl.results.selection import Selection
from genrecrawl.store.run import Run
from genrecrawl.want.request import requested_topic
from genrecrawl.want.topics.files import load_topic
from tests.support import kitchen
from tests.support.app import PANS, Client
from tests.support.courses import label, labels
from tests.support.crawls import recipe
from tests.support.processes import eventually

RESULTS = "runs/pans/results"


@pytest.fixture
def client(tmp_path, open_app):  # which sets the environment for crawls
    return Client(tmp_path, settings=["DOWNLOAD_DELAY=0.1"])


def column(client, name, **query):
    cells = client.page(RESULTS, **query).css(f'td[data-label="{name}"]')
    return [" ".join(cell.xpath("string()").get().split()) for cell in cells]


def topic_of(path):
    with Run.open(path) as run:
        return run.spec.topic


def edit(client, screen=RESULTS, **changes):
    """Send the request's form as it stands on the screen, but for these fields."""
    form = client.page(screen).css("#request form")
    fields = {i.attrib["name"]: i.attrib["value"] for i in form.css("input[value]")}
    fields |= {t.attrib["name"]: t.css("::text").get("") for t in form.css("textarea")}
    fields |= {s.attrib["name"]: s.css("[selected]").attrib["value"] for s in form.css("select")}
    return client.post(screen, **fields | changes, action="request")


def test_amounts_are_sorted_and_filtered_across_units(pans, client):
    rising = ["900 g", "1.2 kg", "2.4 kg", "–"]
    assert column(client, "weight", sort="up:weight") == rising
    assert column(client, "weight", sort="down:weight") == [*rising[2::-1], "–"]
    prices = ["9.50 EUR", "19.00 EUR", "42.00 EUR", "120.00 EUR"]
    assert column(client, "price", sort="up:price") == prices
    for typed, found in ("< 2 kg", 2), (">=1200 g", 2), ("*", 3), ("<", 4), ("900", 1), ("90", 0):
        assert len(column(client, "weight", **{"is:weight": typed})) == found, typed
    assert column(client, "weight", **{"is:weight": "= 1200 g"}) == ["1.2 kg"]
    assert column(client, "weight", **{"is:weight": "!= *"}) == ["–"]
    page = client.page(RESULTS, **{"is:price": "< 20", "is:gone": "x", "sort": "up:gone"})
    assert page.css("#bands small::text").get() == "2"
    assert "not a number" in client.get(RESULTS, **{"is:price": "< dear"}).text


def test_the_download_is_the_table_on_screen_and_what_export_reads(pans, client):
    client.post(RESULTS, action="add-column", column="material")
    view = {"is:material": "iron", "sort": "down:price"}
    text = client.get("runs/pans/download", format="csv", **view).data.decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text))
    assert " ".join(header) == "rank title url price price_unit weight weight_unit material band"
    assert [row[2] for row in rows] == client.listed("pans", **view)
    assert [row[3:8] for row in rows] == [
        ["42", "EUR", "2.4", "kg", "Cast iron"],
        ["19", "EUR", "", "", "Enamelled iron"],
    ]
    lines = client.get("runs/pans/download", format="jsonl", whole=1).text.splitlines()
    with Run.open(pans) as run:
        selection = Selection(run, Request())
        assert list(map(json.loads, lines)) == list(map(selection.shown, selection.rows()))


def test_a_cell_leads_to_its_evidence_and_names_stay_text(pans, client):
    link = client.page(RESULTS, sort="up:weight").css('[data-label="weight"] a::attr(href)').get()
    page = client.http.get(link).text
    assert "Read from table" in page
    assert '<mark class="hit">Weight | 900 g</mark>' in page
    client.post(RESULTS, action="add-column", column='<b>"x", Price')
    assert topic_of(pans).columns == ("weight", '<b>"x', "Price")
    assert not client.page(RESULTS).css("main b")
    client.post(RESULTS, action="remove-column", column='<b>"x')
    assert topic_of(pans).columns == ("weight", "Price")


def test_values_are_filled_in_the_background_and_kept(pans, client, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(screens, "READ_AT_ONCE", 0)
        assert "Filling the columns: 0 of 4" in client.text(RESULTS, "#progress")
        eventually(lambda: "…" not in column(client, "price"))
    monkeypatch.setattr(Columns, "read", lambda *_: None)
    assert "42.00 EUR" in column(Client(tmp_path), "price")


def test_a_condition_narrows_at_once_and_keeps_the_answers(pans, client):
    url = next(iter(PANS))
    label(pans, {url: True})
    before = topic_of(pans)
    edit(client, where="price < 20 EUR")
    assert topic_of(pans) == replace(before, where=("price < 20 EUR",))
    assert len(client.listed("pans")) == 3
    assert "Where price < 20 EUR" in client.text("runs/pans/review", "#request summary")
    assert edit(client, where="price < dear").status_code == 409
    assert labels(pans) == {url: True}


def test_explain_names_the_condition_that_a_page_fails_and_a_page_that_was_kept(pans, client):
    frying, pancake, *_ = PANS
    edit(client, where="price < 20 EUR")
    client.post(RESULTS, answer="drop", host="shop.example")
    client.post(RESULTS, answer="keep", url=[frying, pancake])
    with Run.open(pans) as run:
        assert "failing price < 20 EUR" in describe(explain(run, frying))
        assert "you kept it" in describe(explain(run, pancake))


def test_another_sentence_judges_again_and_sets_the_answers_aside(make_run, client):
    path = make_run(kitchen.PAGES, requested_topic(want="Recipes with chicken"), "pans")
    label(path, {kitchen.SOUP: False})
    edit(client, want="Pages about boats, in any language", columns="author")
    topic = topic_of(path)
    assert (topic.kind, topic.subject, topic.columns) == ((), ("boats",), ("author",))
    assert {url.split("/")[2] for url in client.listed("pans")} == {"boats.example"}
    assert "1 answer to an earlier request is set aside" in client.text(RESULTS, "#request")
    edit(client, want="Recipes with chicken")
    assert labels(path) == {kitchen.SOUP: False}


def test_an_archive_takes_a_request(make_run, client):
    make_run(kitchen.PAGES, None, "pans")
    assert edit(client).status_code == 409
    edit(client, subject="boats", languages="any")
    assert len(client.listed("pans")) == 5


def test_a_form_that_is_sent_back_unchanged_changes_nothing():
    lines = (Path(__file__).parents[1] / "want/requests.txt").read_text("utf-8").splitlines()
    sentences = [line.split(" => ")[0] for line in lines if line[:1].isalpha()]
    topics = [requested_topic(want=text) for text in random.Random(1).sample(sentences, 40)]
    for topic in *topics, load_topic("demo"), kitchen.TOPIC:
        form = CrawlForm().with_topic(topic)
        assert form.topic(topic) == topic
        other = replace(form, columns="colour").topic(topic)
        assert other == replace(topic, columns=("colour",))


def test_a_crawl_goes_on_with_a_new_request_and_shows_no_password(client, serve, tmp_path):
    def page(request):
        number = int(request.path.strip("/") or 0)
        return recipe("n" + "x" * number, [f"/{number + 1}"])

    site = serve({"/robots.txt": "", "/.well-known/tdmrep.json": "[]", "*": page})
    seed = site.url().replace("//", "//me:sesame@")
    sent = client.post("new", genre="recipe", content="bread", seeds=seed, search="none")
    screen, [path] = sent.location.removeprefix(client.root), tmp_path.iterdir()
    [process] = client.workspace.launcher._processes.values()
    assert "sesame" not in " ".join(process.args)
    eventually(lambda: client.page(screen).css("#list"))
    client.post(screen, action="add-column", column="author")
    assert process.poll() is None
    searxng = serve({"*": '{"results": []}'})
    edit(client, screen, exclude="sourdough", search="searxng", searxng=searxng.url())
    eventually(lambda: process.poll() is not None and client.workspace.launcher.running())
    asked = len(site.log)
    eventually(lambda: len(site.log) > asked + 3)
    client.post(screen, action="stop")
    eventually(lambda: not client.workspace.launcher.running())
    with Run.open(path) as run:
        assert (run.spec.topic.exclude, run.spec.topic.columns) == (("sourdough",), ("author",))
        assert run.get("arguments")["search"] == f"searxng:{searxng.url()}"
    assert all("Authorization" in request.headers for request in site.log)
    assert [request.path for request in site.log].count("/") == 1


def test_a_whole_site_is_started_and_its_changes_are_shown(client, tmp_path):
    assert client.post("new", spider="site").status_code == 409
    sent = client.post("new", spider="site", seeds="shop.demo.example", columns="price")
    screen, [path] = sent.location.removeprefix(client.root), tmp_path.iterdir()
    eventually(lambda: not client.workspace.launcher.running())
    assert "42.00" in client.text(screen, "#list")
    edit(client, screen, where="price < 40")
    assert "42.00" not in client.text(screen, "#list")
    assert "the whole site" in client.text(screen, "#request")
    changes = screen.replace("results", "changes")
    client.post(changes, action="monitor")
    eventually(lambda: not client.workspace.launcher.activity(path, has_pages=True).job)
    assert "price 42 → 36" in client.text(changes, "#changes")
    assert "36.00" in client.text(screen, "#list")
