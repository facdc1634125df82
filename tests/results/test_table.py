"""Columns, conditions and evidence, from the command line and from Python."""

import csv
import json

import pytest

from genrecrawl.api import Results, UserError, extract, read_results
from genrecrawl.dataset.arrow import ColumnTypes
from genrecrawl.dataset.rows import Field
from genrecrawl.results.collection import Collection
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.fields import declared

SHOP = "http://shop.example"


def product(name, price):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"} if price else {}
    return (
        f"<html lang=en><title>{name}</title>{declared('Product', name=name, offers=offer)}"
        f"<h1>{name}</h1><p>The {name} is made by hand, and we send it within the week.</p>"
        f"<p class=maker>{name} works</p><button>Add to cart</button>"
    )


PAGES = {
    f"{SHOP}/kettle": product("Copper kettle", 80),
    f"{SHOP}/pan": product("Iron pan", 30),
    f"{SHOP}/pot": product("Clay pot", None),
}
TOPIC = Topic("wares", kind=("product",), where=("price < 50",), columns=("price",))


@pytest.fixture
def exported(command, tmp_path):
    def export(run, *flags, name="out.jsonl"):
        done = command("export", run, "-o", tmp_path / name, *flags)
        assert done.returncode == 0, done.stderr
        if name.endswith(".jsonl"):
            done.rows = list(map(json.loads, (tmp_path / name).read_text().splitlines()))
        return done

    return export


def test_rows_have_exactly_the_named_columns(make_run, exported):
    run = make_run(PAGES)
    done = exported(run, "--all", "--columns", "Price,URL,Price unit,words", "--where", "price<99")
    assert [list(row) for row in done.rows] == [["Price", "URL", "Price unit", "words"]] * 2
    assert {(row["Price"], row["Price unit"]) for row in done.rows} == {(80, "EUR"), (30, "EUR")}
    assert "Price: 2 of 2 (100%), in EUR" in done.stdout
    assert "1 not telling whether price < 99" in done.stdout
    assert exported(run, "--all", "--columns", "Price,price unit").rows[0]["price unit"] == "EUR"
    names = ["Price", "URL", "Price unit", "words"]
    assert list(read_results(run, True, columns=names, where="price<99")) == done.rows
    assert extract(PAGES[f"{SHOP}/pan"], f"{SHOP}/pan", names) in done.rows


def test_a_topics_conditions_decide_what_is_a_result(make_run, exported):
    run = make_run(PAGES, TOPIC)
    done = exported(run)
    assert [(row["url"], row["price"], row["price_unit"]) for row in done.rows] == [
        (f"{SHOP}/pan", 30, "EUR")
    ]
    assert "1 failing price < 50" in done.stdout
    assert [row["relevant"] for row in exported(run, "--all").rows].count(True) == 1
    assert [row["price"] for row in exported(run, "--where", "price > 50").rows] == [80]
    with Run.open(run) as opened:
        opened.set_labels({f"{SHOP}/pot": True})
        assert Collection(opened).counts().results == 2
    assert len(exported(run).rows) == 2


def test_evidence_stands_beside_each_value(make_run, exported):
    flags = "--all", "--evidence", "--where", "price = 30"
    [row] = exported(run := make_run(PAGES), *flags, "--columns", "url,price,headline").rows
    assert "30" in row["price_evidence"]
    assert "Iron pan" in row["headline_evidence"]
    assert row["price_means"]
    [whole] = exported(run, *flags).rows
    assert (whole["price_evidence"], whole["data"]["price"]) == (row["price_evidence"], 30)


def test_a_column_may_be_a_selector(make_run, exported):
    topic = Topic("t", kind=("product",), columns=("by",), selectors=(("by", "css:.maker"),))
    rows = exported(make_run(PAGES, topic), "--where", "by = Iron pan works").rows
    assert [row["by"] for row in rows] == ["Iron pan works"]
    assert extract(PAGES[f"{SHOP}/pan"], columns={"by": "css:.maker"}) == {"by": "Iron pan works"}


def test_csv_is_flat_and_parquet_is_typed(make_run, exported, tmp_path):
    from pyarrow import parquet

    exported(run := make_run(PAGES), "--all", name="a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").open(encoding="utf-8-sig")))
    assert "data" not in rows[0]
    assert {(row["price"], row["currency"]) for row in rows} >= {("80.0", "EUR"), ("30.0", "EUR")}
    exported(run, "--all", "--columns", "price,url,wingspan", name="a.parquet")
    table = parquet.read_table(tmp_path / "a.parquet")
    assert list(map(str, table.schema.types)) == ["int64", "string", "string"]
    rows = Results(read_results(run, True, columns="price,url,wingspan"))
    assert rows.to_dataset().to_list() == table.to_pylist()


def test_a_misspelt_option_is_named(make_run):
    with pytest.raises(UserError, match="Did you mean 'columns'"):
        next(read_results(make_run(PAGES), colums="url"))


def test_a_files_mode_and_a_link_stay(make_run, exported, tmp_path):
    (target := tmp_path / "private.jsonl").write_text("old")
    target.chmod(0o600)
    (tmp_path / "out.jsonl").symlink_to(target)
    exported(make_run(PAGES), "--all")
    assert (tmp_path / "out.jsonl").is_symlink()
    assert (target.stat().st_mode & 0o777, len(target.read_text().splitlines())) == (0o600, 3)


def test_a_label_does_not_overrule_a_condition_of_the_export(make_run):
    run = make_run(PAGES, TOPIC)
    with Run.open(run) as opened:
        opened.set_labels({f"{SHOP}/kettle": True, f"{SHOP}/pan": True})
    assert {row["price"] for row in read_results(run)} == {80, 30}
    assert [row["price"] for row in read_results(run, where="price < 40")] == [30]
    assert not list(read_results(run, since="2020"))


def test_the_account_of_a_sentence_shows_what_flags_overruled(make_run, exported):
    done = exported(make_run(PAGES), "--want", "Products under 20 EUR", "--where", "price < 99")
    assert "price < 99" in done.stderr
    assert "price < 20" not in done.stderr


def test_id_and_section_are_read_from_a_page_that_is_not_cut_into_chunks():
    facts = "<table><tr><th>Section<td>Kitchen<tr><th>ID<td>K-17</table>"
    row = extract(product("Iron pan", 30) + facts, columns="section,ID")
    assert row == {"section": "Kitchen", "ID": "K-17"}


def test_a_selector_may_have_the_name_of_a_field(make_run, exported):
    selectors = ("published", "css:h1, .maker"), ("rank", "css:h1"), ("Price", "css:.price")
    topic = Topic("wares", kind=("product",), columns=tuple(dict(selectors)), selectors=selectors)
    run = make_run(PAGES, topic)
    rows = exported(run, "--card").rows
    assert {row["rank"] for row in rows} == {"Copper kettle", "Iron pan", "Clay pot"}
    assert all(row["published"][0] == row["rank"] for row in rows)
    assert not list(read_results(run, where="price < 99"))  # its selector finds nothing
    with pytest.raises(UserError, match="another name"):
        extract(product("Iron pan", 30), columns={"url": "css:a::attr(href)"})


def test_a_very_long_number_makes_its_column_text():
    pytest.importorskip("pyarrow")
    rows, types = [{"code": 7}, {"code": 10**22}], ColumnTypes({"code": Field(None, "")})
    assert types.table(list(types.noting(rows)))["code"].to_pylist() == ["7", str(10**22)]


def test_a_requests_column_is_the_pages_own_though_a_field_has_its_name(make_run, exported):
    desk = product("Oak desk", 40) + "<table><tr><th>Depth<td>60 cm<tr><th>Width<td>90 cm</table>"
    topic = Topic("t", kind=("product",), columns=("depth",), where=("depth > 50 cm",))
    [row] = exported(make_run({f"{SHOP}/desk": desk}, topic)).rows
    assert (row["depth"], row["depth_unit"]) == (60, "cm")
