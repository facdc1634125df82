"""The report and the review page, driven in real Chromium."""

# ruff: noqa: F811  (imported fixtures are named again as arguments)

import threading

import pytest
from playwright.sync_api import expect

from genrecrawl.report.review import Review
from genrecrawl.report.review_server import open_server
from genrecrawl.storage.run import Run
from tests.support.browser import browser, tab  # noqa: F401
from tests.support.courses import CLASSIC, MARKED, MARKUP, PAGES, TOPIC, label
from tests.support.sites import html

TITLES = ["Zebra course", "Advanced topics", MARKUP]


@pytest.fixture
def run(make_run):
    return make_run(PAGES, TOPIC, **CLASSIC)


@pytest.fixture
def open_report(tab, command, tmp_path):
    def show(run):
        assert command("report", run, "-o", tmp_path / "report.html").returncode == 0
        tab.goto((tmp_path / "report.html").as_uri())
        return tab.locator("#list tbody tr:visible .title")

    return show


@pytest.fixture
def review_url(run):
    with Run.open(run) as opened:
        server = open_server(Review(opened), 0)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.port}/"
        server.shutdown()


def press(tab, key):
    with tab.expect_navigation():
        tab.keyboard.press(key)


def labels(run):
    with Run.open(run) as opened:
        return opened.labels()


def fits_a_phone(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    return tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_report_is_searched_by_keyboard(tab, run, open_report):
    titles = open_report(run)
    expect(titles).to_have_text(TITLES)
    tab.keyboard.press("/")
    tab.keyboard.type("PAULO sao")
    expect(titles).to_have_text(["Zebra course"])
    tab.keyboard.type(" nowhere")
    expect(titles).to_have_count(0)
    expect(tab.get_by_text("No result matches")).to_be_visible()
    tab.reload()
    expect(titles).to_have_text(TITLES)


def test_the_report_is_sorted_and_filtered(tab, run, open_report):
    titles = open_report(run)
    tab.get_by_role("button", name="Score").click()
    expect(titles).to_have_text(TITLES[::-1])
    tab.keyboard.press("Enter")
    expect(titles).to_have_text(TITLES)
    tab.get_by_role("button", name="Title").click()
    expect(titles).to_have_text(sorted(TITLES))
    tab.get_by_role("button", name="Sure").click()
    expect(tab.locator("#list .band:visible")).to_have_text(["sure"] * titles.count())
    sure = titles.count()
    tab.get_by_role("button", name="Check").click()
    expect(titles).to_have_count(3 - sure)


def test_search_reaches_rows_that_are_not_yet_shown(tab, make_run, open_report):
    pages = {
        f"http://uni.example/{n}": html(f"syllabus sql {n}a {n}b {n}c {n}d", title=f"Course {n}")
        for n in range(10, 70)
    }
    titles = open_report(make_run(pages, TOPIC, **CLASSIC))
    expect(titles).to_have_count(50)
    tab.get_by_role("searchbox").fill("69a")
    expect(titles).to_have_text(["Course 69"])
    tab.get_by_role("searchbox").clear()
    tab.get_by_role("button", name="Show 10 more").click()
    expect(titles).to_have_count(60)


def test_the_report_keeps_markup_as_text_and_loads_nothing(tab, run, open_report):
    expect(open_report(run).last).to_have_text(MARKUP)
    assert tab.evaluate("[window.hacked, document.images.length]") == [None, 0]
    assert tab.requested == [tab.url]
    assert fits_a_phone(tab)


def test_keys_label_skip_and_undo_across_reloads(tab, run, review_url):
    tab.goto(review_url)
    address = tab.locator("#address")
    seen = []
    for key in "yns":
        seen.append(address.inner_text())
        press(tab, key)
    assert len({*seen, address.inner_text()}) == 4
    assert labels(run) == {seen[0]: True, seen[1]: False}

    waiting = address.inner_text()
    tab.reload()
    expect(address).to_have_text(waiting)
    expect(tab.locator("#answers .band")).to_have_text(["skip", "no", "yes"])

    for url, left in zip(seen[::-1], (2, 1, 0), strict=True):
        press(tab, "u")
        expect(address).to_have_text(url)
        assert len(labels(run)) == left
    expect(tab.get_by_role("button", name="Undo")).to_be_disabled()


def test_review_shows_a_page_as_marked_text_and_judges_again(tab, run, review_url):
    label(run, {url: False for url in PAGES if url != MARKED})
    tab.goto(review_url)
    expect(tab.locator("h1")).to_have_text(MARKUP)
    expect(tab.locator(".text")).to_contain_text(MARKUP)
    expect(tab.locator(".text mark")).to_have_text(["Syllabus", "SQL"])
    assert tab.evaluate("[window.hacked, document.images.length]") == [None, 0]
    assert fits_a_phone(tab)

    expect(tab.locator("#results")).to_have_text("1")
    tab.get_by_role("button", name="No").click()
    expect(tab.locator("#results")).to_have_text("0")
    assert all(url.startswith(review_url) for url in tab.requested)
