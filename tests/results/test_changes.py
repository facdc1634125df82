"""Changes by field, and an export of what changed."""

import json

import pytest

from genrecrawl.api import read_results
from genrecrawl.crawl.monitor.recorder import Recorder
from genrecrawl.published.revisit.comparison import text_differs
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.fields import declared
from tests.support.pages import read_visit

SHOP = "http://shop.example"
LATER, SINCE = 4_200_000_000, "2100-01-01"


def product(name, price, care="Wash it by hand."):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    return (
        f"<html lang=en><title>{name}</title>{declared('Product', name=name, offers=offer)}"
        f"<h1>{name}</h1><p>The {name} is made by hand, and we send it within the week.</p>"
        f"<h2>Care</h2><p>{care}</p><button>Add to cart</button>"
    )


@pytest.fixture
def monitored(make_run):
    names = "kettle", "pan", "pot", "jug", "bowl"
    topic = Topic("wares", kind=("product",), where=("price < 50",))
    path = make_run({f"{SHOP}/{name}": product(name, 30) for name in names}, topic)
    answers = {
        "kettle": (200, product("kettle", 25)),
        "pan": (200, product("pan", 30, "Oil it after each use.")),
        "pot": (410, ""),
        "jug": (200, product("jug", 60)),
        "bowl": (200, product("bowl", 30) + "<!-- again -->"),
    }
    with Run.open(path) as run:
        recorder = Recorder(run, text_differs)
        for name, (status, markup) in answers.items():
            url = f"{SHOP}/{name}"
            recorder.record(url, [], *read_visit(url, status, {}, markup.encode(), LATER))
        recorder.record_new(
            [], *read_visit(f"{SHOP}/cup", 200, {}, product("cup", 9).encode(), LATER)
        )
    return path


def test_only_what_differs_is_exported(monitored):
    rows = read_results(monitored, changed_since=SINCE, columns="url,price")
    assert {row["url"].split("/")[3]: (row["change"], row["price"]) for row in rows} == {
        "kettle": ("changed", 25),
        "pan": ("changed", 30),
        "pot": ("removed", 30),
        "jug": ("removed", 30),  # it no longer meets the condition
        "cup": ("added", 9),
    }
    assert {row["change"] for row in read_results(monitored, changed_since="2020-01-01")} == {
        "added"
    }
    assert list(read_results(monitored, changed_since="2200-01-01")) == []


def test_chunks_keep_their_ids_while_their_text_stays(monitored):
    rows = read_results(monitored, changed_since=SINCE, chunks=100)
    pan = [row for row in rows if row["url"].endswith("pan")]
    assert [(row["change"], row["text"]) for row in pan] == [
        ("added", "Care\nOil it after each use."),
        ("removed", "Care\nWash it by hand."),
    ]
    ids = [row["id"] for row in read_results(monitored, chunks=100)]
    assert (len(set(ids)), pan[0]["id"] in ids, pan[1]["id"] in ids) == (len(ids), True, False)


def test_diff_shows_old_and_new_values(monitored, command):
    [change] = json.loads(command("diff", monitored, f"{SHOP}/kettle", "--json").stdout)["changes"]
    assert change["fields"] == {"price": {"old": 30, "new": 25}}
    assert "price: 30.0 -> 25.0" in command("diff", monitored).stdout
