# ruff: noqa: F811  (imported fixtures are named again as arguments)

import csv

import pytest
from playwright.sync_api import expect

from tests.support import kitchen
from tests.support.browser import browser, fits_a_phone, tab  # noqa: F401
from tests.support.courses import CLASSIC, MARKUP, PAGES, TOPIC, write_groups

TITLES = ["Zebra course", "Advanced topics", MARKUP]
FRIED, SOUP = "Grandma's fried chicken", "Chicken soup with fried bread"


@pytest.fixture
def run(make_run):
    return make_run(PAGES, TOPIC, **CLASSIC)


@pytest.fixture
def open_report(tab, command, tmp_path):
    def show(run):
        assert command("report", run, "-o", tmp_path / "report.html").returncode == 0
        tab.goto((tmp_path / "report.html").as_uri())
        return tab.locator("#list tbody .title")

    return show


def test_it_is_searched_by_keyboard_and_a_reload_keeps_the_view(tab, dinners, open_report):
    titles = open_report(dinners)
    expect(titles).to_have_count(50)
    tab.keyboard.press("/")
    tab.keyboard.type("FRIED chicken")
    expect(titles).to_have_count(2)
    for query in '"fried chicken"', "“fried chicken”", "grandma’s":
        tab.get_by_role("searchbox").fill(query)
        expect(titles).to_have_text([FRIED])
    tab.reload()
    expect(titles).to_have_text([FRIED])
    tab.get_by_role("searchbox").fill("nowhere")
    expect(tab.get_by_text("No result matches")).to_be_visible()
    tab.get_by_role("link", name="Clear filters").click()
    tab.get_by_role("button", name="Show 10 more").click()
    expect(titles).to_have_count(60)


def test_it_is_sorted_with_the_best_first(tab, run, open_report):
    titles = open_report(run)
    tab.get_by_role("button", name="Title").click()
    expect(titles).to_have_text(sorted(TITLES))
    tab.get_by_role("button", name="Score").click()
    expect(titles).to_have_text(TITLES)
    tab.keyboard.press("Enter")
    expect(titles).to_have_text(TITLES[::-1])
    tab.get_by_role("radio", name="Sure").check()
    expect(tab.locator("#list .band")).to_have_text(["sure"] * titles.count())
    sure = titles.count()
    tab.get_by_role("radio", name="Check").check()
    expect(titles).to_have_count(3 - sure)


def test_a_group_opens_its_members_and_the_rows_shown_are_a_csv(tab, dinners, open_report):
    write_groups(dinners, {"favourites": list(kitchen.PAGES)[:3]})
    titles = open_report(dinners)
    tab.get_by_role("link", name="favourites").click()
    tab.get_by_label("Order").select_option("newest")
    expect(titles).to_have_text(["=1+1 chicken", SOUP, FRIED])
    tab.get_by_label("Published since").fill("2011-01-01")
    with tab.expect_download() as saving:
        tab.get_by_role("button", name="Download as CSV").click()
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["title"], row["published"], row["group"]) for row in csv.DictReader(file)]
    assert rows == [
        ("'=1+1 chicken", "2012-05-04", "favourites"),
        (SOUP, "2011-05-04", "favourites"),
    ]


def test_on_a_phone_a_tap_shows_the_other_terms(tab, dinners, open_report):
    open_report(dinners)
    assert fits_a_phone(tab)
    terms = tab.locator(".found.genre").first
    assert len(terms.inner_text().split(",")) == 4
    terms.get_by_text("and 2 more").click()
    assert all(term in terms.inner_text() for term in kitchen.TOPIC.genre)


def test_it_keeps_markup_as_text_and_loads_nothing(tab, run, open_report):
    expect(open_report(run).last).to_have_text(MARKUP)
    assert tab.evaluate("[window.hacked, document.images.length]") == [None, 0]
    assert tab.requested == [tab.url]
