"""What the list says agrees with itself, with the download, and with the user's answers."""

import json
from dataclasses import replace

import pytest

from genrecrawl.app import downloads
from genrecrawl.app.browsing import listing
from genrecrawl.store.run import Run
from tests.support import kitchen
from tests.support.app import Client
from tests.support.courses import labels, write_groups

LIST = "runs/dinners/results"


@pytest.fixture
def client(tmp_path):
    return Client(tmp_path)


def downloaded(client, **query):
    lines = client.get("runs/dinners/download", format="jsonl", **query).text.splitlines()
    return list(map(json.loads, lines))


def test_with_dates_the_counts_the_list_and_the_download_agree(make_run, client):
    make_run(
        kitchen.PAGES, replace(kitchen.TOPIC, since="2016-01-01"), "dinners", **kitchen.CHOICES
    )
    listed = client.listed()
    assert len(listed) == 4
    assert [row["url"] for row in downloaded(client)] == listed
    assert client.text(LIST, "#masthead .results dd") == "4"
    assert not client.page(LIST).css("#clear")
    assert "Left out: 50 " in client.text(LIST, "#left-out")
    assert "Left out:" in client.text(LIST, "#list", band="out", q="grandma")
    assert "date" in client.text("runs/dinners/page", "#verdict", url=kitchen.FRIED)


def test_a_rejected_page_of_an_archive_goes_with_its_copy(make_run, client):
    mirror = "http://mirror.example/of/fried"
    make_run(kitchen.PAGES | {mirror: kitchen.PAGES[kitchen.FRIED]}, name="dinners")
    assert len(downloaded(client)) == 66
    client.post(LIST, answer="no", url=kitchen.FRIED)
    assert {row["url"] for row in downloaded(client)} == kitchen.PAGES.keys() - {kitchen.FRIED}
    assert set(client.listed(band="out")) == {kitchen.FRIED, mirror}


def test_what_earlier_answers_removed_stays_named_and_is_kept_without_a_label(dinners, client):
    client.listed()
    client.post(LIST, answer="drop", host="b.example")
    client.listed(after=1)
    client.post(f"{LIST}?after=1", answer="no", url=kitchen.FRIED)
    assert client.text(LIST, ".removed h3", after=2) == "Your answers removed 20 other results"
    client.post(f"{LIST}?after=2", answer="keep", url=kitchen.SOUP)
    assert client.text(LIST, ".removed h3", after=3) == "Your answers removed 19 other results"
    assert "19 other" in client.text("runs/dinners/answers", "#others")
    assert labels(dinners) == {kitchen.FRIED: False}

    later = Client(dinners.parent)
    assert kitchen.SOUP in [row["url"] for row in downloaded(later)]
    assert "you kept it" in later.text("runs/dinners/page", "#verdict", url=kitchen.SOUP)
    later.post("runs/dinners/answers", answer="let-go", url=kitchen.SOUP)
    assert later.listed(q="soup") == []


@pytest.mark.parametrize(
    ("query", "marked"),
    [("sao", "São"), ("ZA'ATAR", "za’atar"), ("宫保", "宫保"), ('"jorge chee"', "Jorge chee")],
)
def test_a_search_shows_where_it_matched(dinners, client, query, marked):
    assert client.text(LIST, ".snippet .hit", q=query) == marked


def test_the_counts_beside_the_filters_follow_the_search(dinners, client):
    page = client.page(LIST, q="fried", host="a.example")
    hosts = page.css("[name=host] option::text").getall()
    assert sorted(hosts[1:]) == ["a.example (1)", "b.example (1)"]
    assert page.css("#bands small::text").getall()[::4] == ["1", "1"]
    assert client.text(LIST, "#bands label:nth-child(4)", q="boat") == "Left out 5"


def test_a_download_keeps_the_ranks_and_shows_its_progress(dinners, client, monkeypatch):
    seen, export = [], downloads.export

    def watched(selection, path):
        for _ in selection.rows():
            seen.append(client.text(LIST, "#progress"))
        export(selection, path)

    monkeypatch.setattr(downloads, "export", watched)
    ranks = {url: rank for rank, url in enumerate(client.listed() + client.listed(page=2), 1)}
    rows = downloaded(client, q="fried", sort="title")
    assert [row["rank"] for row in rows] == [ranks[kitchen.SOUP], ranks[kitchen.FRIED]]
    assert seen[-1] == "Writing your file: 1 of 2 rows."
    assert client.text(LIST, "#progress") == ""


def test_a_run_that_is_not_yet_judged_again_asks_about_other_pages(dinners, monkeypatch):
    monkeypatch.setattr(listing, "SMALL_RUN", 0)
    with Run.open(dinners) as run:
        stale, asked = listing.Listing(run), set()
        while url := stale.question(run, asked):
            assert url not in asked
            asked.add(url)
    assert asked == kitchen.PAGES.keys()


def test_groups_are_offered_once_there_are_some_and_name_what_they_lack(dinners, client):
    assert "By group" not in client.text(LIST, "#facets")
    write_groups(dinners, {"soups": [kitchen.SOUP]})
    assert "By group" in client.text(LIST, "#facets")
    assert "59 newer results are in no group" in client.text(LIST, "#progress", group=1)
    assert "59 results came after" in client.text("runs/dinners/overview", "#clusters")


def test_pages_are_not_called_left_out_while_examples_are_read(make_run, client):
    with Run.lock(make_run(kitchen.PAGES, name="dinners")) as run:
        with run.transaction():
            run.put("spider", "examples")
        assert "Reading its first pages" in client.text("runs", "#runs")
        assert "left out" not in client.text(LIST, "#list")
        assert "0.000" not in client.text(LIST, "#list")
        assert client.text("runs/dinners/page", "#verdict", url=kitchen.SOUP) == "Not judged yet."


def test_only_terms_that_the_user_typed_may_be_misspelt(make_run, client):
    topic = replace(kitchen.TOPIC, want="Chicken or hne", content=("chicken", "hne", "poultry"))
    make_run(kitchen.PAGES, topic, "dinners", method="classic", threshold=0.1)
    assert "pages: “hne”. Check their" in client.text("runs/dinners/overview", "#advice")
