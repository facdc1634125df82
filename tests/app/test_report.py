import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from genrecrawl.app.report import charts, document
from genrecrawl.app.report.marking import marker
from genrecrawl.judge.contract import Verdict
from genrecrawl.page.visit import Outcome
from genrecrawl.store.history import Event, History, Revisit
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.courses import (
    BEST,
    CLASSIC,
    GOOD,
    MARKED,
    MARKUP,
    OTHER,
    PAGES,
    TOPIC,
    add_visit,
    label,
    set_origin,
    write_groups,
)
from tests.support.sites import html


@pytest.fixture
def run(make_run):
    return make_run(PAGES, TOPIC, **CLASSIC)


@pytest.fixture
def report(command, tmp_path):
    def write(run):
        done = command("report", run, "-o", tmp_path / "report.html")
        assert done.returncode == 0, done.stderr
        return Selector((tmp_path / "report.html").read_text("utf-8"))

    return write


def text_of(page, css):
    return [node.xpath("normalize-space()").get() for node in page.css(css)]


def table(page, section):
    return [text_of(row, "td:not(.gauge)") for row in page.css(f"#{section} tr")]


def test_hosts_queries_terms_and_errors_are_counted(run, report):
    for n in range(3):
        add_visit(run, f"http://dead.example/{n}", Outcome.FAILED, detail="time-out")
    add_visit(run, "http://shut.example/", Outcome.REFUSED, detail="robots.txt")
    for url in BEST, OTHER:
        set_origin(run, url, "search", "sql syllabus")
    with Run.open(run) as opened:
        opened.db.execute("INSERT INTO searches VALUES ('searxng', 'in vain', 1, '[]')")
    page = report(run)
    assert text_of(page, "section h2") == [
        "Results",
        "Advice",
        "Harvest",
        "Scores",
        "Yield",
        "Terms",
        "Errors",
    ]
    assert ["uni.example", "5", "3", "60%"] in table(page, "yield")
    assert ["dead.example", "3", "0", "0%"] in table(page, "yield")
    assert ["sql syllabus", "2", "1", "50%"] in table(page, "yield")
    assert ["in vain", "0", "0", "–"] in table(page, "yield")
    assert ["database", "67%", "50%"] in table(page, "terms")
    assert text_of(page, ".never li") == ["quiz"]
    assert [row[:2] for row in table(page, "errors")[1:]] == [
        ["time-out no answer", "3"],
        ["robots.txt never requested", "1"],
    ]


@pytest.mark.parametrize(("cap", "value"), [("MAX_RESULTS", 2), ("MAX_RESULT_BYTES", 3400)])
def test_a_report_says_what_it_left_out(run, report, monkeypatch, cap, value):
    monkeypatch.setattr(document, cap, value)
    monkeypatch.setattr(document, "MAX_OTHER_PAGES", 1)
    page = report(run)
    assert page.css("#list .title a::attr(href)").getall() == [BEST, GOOD]
    assert "Only the best 2 of 3 results" in text_of(page, "#results")[0]
    assert "1 result with lower scores" in text_of(page, "footer")[0]
    assert "1 of the 2 other pages" in text_of(page, "#terms")[0]


def test_the_rest_of_a_report_stays_small_with_many_hosts_and_causes(run, report):
    with Run.open(run) as opened, opened.transaction():
        opened.db.executemany(
            "INSERT INTO visits VALUES (NULL, ?, 'failed', 0, NULL, NULL, ?, 'search', ?, 0)",
            [
                (f"http://h{n}.example/", f"{n}{'&' * 300}", f"{n}{'<' * 300}")
                for n in range(20_000)
            ],
        )
    page = report(run)
    assert len(page.get().encode()) + document.MAX_RESULT_BYTES < 9_000_000
    assert "Left out: the last 19,501 hosts" in text_of(page, "#yield")[0]


@pytest.mark.parametrize(
    ("pages", "topic", "said"),
    [
        ({}, TOPIC, "no page was fetched"),
        ({OTHER: PAGES[OTHER]}, TOPIC, "no page is judged relevant"),
        ({OTHER: PAGES[OTHER]}, Topic("one list", (), ("sql",)), "no page is judged relevant"),
        (PAGES, None, "has no topic"),
    ],
)
def test_a_run_without_results_says_why(make_run, report, pages, topic, said):
    assert said in text_of(report(make_run(pages, topic)), "#results")[0]


def test_a_plural_that_counts_as_its_singular_is_not_called_unmatched(make_run, report):
    topic = Topic("twins", ("syllabus",), ("database", "databases", "btree"))
    assert text_of(report(make_run(PAGES, topic)), ".never li") == ["btree"]


def test_clusters_show_once_they_are_made(run, report, command):
    assert command("cluster", run, "-k", "2").returncode == 0
    assert len(report(run).css("#clusters .panel")) == 2


def test_freshness_shows_what_the_monitor_saw(run, report):
    with Run.open(run) as opened:
        history = History(opened)
        number = history.start_round()
        history.watch(OTHER)
        history.add(number, Revisit(OTHER, 2_000_000_000.0, Event.GONE, "HTTP 410", None, None))
    assert [OTHER, "gone", "18 May 2033"] in table(report(run), "freshness")


def test_a_stored_address_becomes_a_link_only_if_it_is_a_web_address(run, report):
    with Run.open(run) as opened:
        opened.db.execute("UPDATE visits SET url = 'javascript:alert(1)' WHERE url = ?", (BEST,))
    write_groups(run, {MARKUP: ["javascript:alert(1)"]})
    page = report(run)
    assert text_of(page, "#clusters h3") == [MARKUP]
    assert text_of(page, "#clusters .members li") == ["Zebra course"]
    assert not page.css("a[href^=javascript], img")


def test_groups_follow_the_list(run, report):
    write_groups(run, {"first": [BEST, GOOD], "second": [MARKED]})
    assert text_of(report(run), "#clusters .snippet") == ["About first.", "About second."]
    label(run, {BEST: False, MARKED: False})
    assert text_of(report(run), "#clusters .panel") == ["1 page first Advanced topics"]


def test_advice_names_the_terms_that_tell_nothing(make_run, report):
    pages = {
        f"http://uni.example/{n}": html(f"{text} {n}a {n}b {n}c {n}d", title=f"Page {n}")
        for n, text in enumerate(["syllabus office hours sql database", "database of boats"] * 6)
    }
    untelling, unmatched, *_ = text_of(report(make_run(pages, TOPIC, **CLASSIC)), "#advice dd")
    assert "“database” (100% against 100%)" in untelling
    assert "sql" not in untelling
    assert "none of 12 pages: “quiz”, “índice”" in unmatched


def test_damaged_clusters_are_named_and_left_out(run, command, tmp_path):
    (run / "clusters").mkdir()
    (run / "clusters/clusters.json").write_text("[1")
    done = command("report", run, "-o", tmp_path / "report.html", "--json")
    assert json.loads(done.stdout)["listed"] == 3
    assert "clusters.json" in done.stderr


def test_only_a_web_page_is_written(run, command):
    done = command("report", run, "-o", run / "run.sqlite")
    assert done.returncode == 2
    assert ".html" in done.stderr


@pytest.mark.parametrize("formula", [lambda g, c: g * c, lambda g, c: 0.3 * g + 0.4 * c])
def test_the_drawn_cut_off_follows_the_score(formula):
    draw = random.Random(1).random
    points = [(draw(), draw()) for _ in range(200)]
    verdicts = [Verdict("", formula(*point), *point, False) for point in points]
    line = charts.cut_off(verdicts, 0.25, 1, 1)
    assert len(line) > 100
    assert [formula(*point) for point in line] == pytest.approx([0.25] * len(line))


def test_the_harvest_curve_climbs_where_results_were_found():
    chart = charts.harvest_chart([True, False, False, True], "visits")
    assert chart.paths["curve"] == "M0.0 1000.0 250.0 500.0 500.0 500.0 750.0 500.0 1000.0 0.0"


def test_terms_are_marked_as_they_are_written():
    pieces = marker(TOPIC)("Office  Hours: two DATABASES, I\u0301ndice, SQL92; no officer.")
    assert [piece for piece in pieces if piece.kind] == [
        ("Office  Hours", "genre"),
        ("DATABASES", "content"),
        ("I\u0301ndice", "content"),
        ("SQL", "content"),
    ]


@given(st.lists(st.sampled_from(["office", " ", "hours", "sql", "ß", "İ", "<", "2"])).map("".join))
def test_marking_keeps_the_text(text):
    assert "".join(piece.text for piece in marker(TOPIC)(text)) == text
