import json

import pytest

from genrecrawl.page.visit import Outcome
from genrecrawl.steering.frontier import Candidate
from genrecrawl.store.run import Run
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.topic import Topic
from tests.support.courses import (
    BEST,
    CLASSIC,
    GOOD,
    OTHER,
    PAGES,
    TOPIC,
    WEAK,
    add_visit,
    label,
    set_origin,
)
from tests.support.sites import html

HOME, OLD, COPY = "http://uni.example/", "http://uni.example/old", "http://uni.example/copy"


@pytest.fixture
def run(make_run):
    home = html("Welcome", links=[("/old", "Our courses")], title="Home \x9b31m\u202e")
    path = make_run(PAGES | {HOME: home, COPY: PAGES[BEST]}, TOPIC, **CLASSIC)
    add_visit(path, OLD, Outcome.REDIRECT, status=301, location=BEST)
    set_origin(path, HOME, "search", "sql syllabus")
    set_origin(path, OLD, "link", HOME)
    set_origin(path, BEST, "link", HOME)
    return path


def test_a_result_is_explained_with_its_terms_and_its_way(run, command):
    facts = json.loads(command("explain", run, "UNI.example/1#top", "--json").stdout)
    assert (facts["url"], facts["rank"], facts["threshold"]) == (BEST, 1, 0.3)
    assert facts["genre_terms"] == {"syllabus": 1, "office hours": 1}
    assert facts["missing_terms"] == ["quiz"]
    assert facts["duplicates"] == [COPY]
    assert facts["path"] == [
        {"url": HOME, "source": "search", "query": "sql syllabus", "anchor": None},
        {"url": BEST, "source": "link", "query": None, "anchor": "Our courses"},
    ]


@pytest.mark.parametrize(
    ("url", "said"),
    [
        (BEST, "Result 1 of 2"),
        (BEST, 'search for "sql syllabus"'),
        (OLD, f"{OLD} redirects to\n{BEST}"),
        (COPY, f"a copy of {BEST}"),
        (WEAK, "is under the threshold"),
        (OTHER, "it scores 0"),
        (GOOD, "you labelled it not relevant"),
    ],
)
def test_each_verdict_is_worded(run, command, url, said):
    label(run, {GOOD: False})
    assert said in command("explain", run, url).stdout


@pytest.mark.parametrize(
    ("outcome", "facts", "said"),
    [
        (Outcome.HTTP_ERROR, {"detail": "HTTP 404"}, "an error (HTTP 404)"),
        (Outcome.FAILED, {"detail": "time-out"}, "failed (time-out)"),
        (Outcome.UNREADABLE, {"detail": "broken PDF"}, "not readable (broken PDF)"),
        (Outcome.REFUSED, {"detail": "robots.txt"}, "never requested (robots.txt)"),
        (Outcome.REDIRECT, {"location": "http://uni.example/x"}, "redirects loop"),
        (Outcome.SITEMAP, {}, "A sitemap"),
        (Outcome.REDIRECT, {"location": "http://far.example/"}, "did not follow"),
    ],
)
def test_a_url_that_gave_no_page_says_why(run, command, outcome, facts, said):
    add_visit(run, "http://uni.example/x", outcome, **facts)
    done = command("explain", run, "http://uni.example/x")
    assert done.returncode == 0
    assert said in done.stdout


def test_a_queued_url_shows_its_place_and_its_way(run, command):
    with Run.lock(run) as opened:
        waiting = [Candidate(f"{HOME}q{n}", n / 10, found_on=BEST) for n in (1, 2)]
        SqliteFrontier(opened.db).add(waiting)
    facts = json.loads(command("explain", run, f"{HOME}q1", "--json").stdout)
    assert (facts["outcome"], facts["ahead"]) == ("queued", 1)
    assert [step["url"] for step in facts["path"]] == [HOME, BEST, f"{HOME}q1"]
    assert "Still queued" in command("explain", run, f"{HOME}q1").stdout


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("https://uni.example/copy", f"Did you mean {COPY}"),
        ("http://far.example/", "not in this run"),
        ("mailto:a@uni.example", "no web address"),
    ],
)
def test_an_unknown_url_is_a_mistake_with_a_cure(run, command, url, said):
    done = command("explain", run, url)
    assert done.returncode == 2
    assert said in done.stderr


def test_a_title_cannot_steer_the_terminal(run, command):
    shown = command("explain", run, HOME).stdout
    assert "Home" in shown
    assert not {"\x9b", "\u202e"} & set(shown)


def test_unjudged_pages_say_why(make_run, command):
    hidden = html("syllabus", head='<meta name="robots" content="noindex">')
    run = make_run({BEST: PAGES[BEST], GOOD: hidden})
    assert "without a topic" in command("explain", run, BEST).stdout
    assert "not to be indexed" in command("explain", run, GOOD).stdout


def test_the_reasons_are_those_of_the_judge_that_gave_the_score(make_run, command):
    run = make_run(PAGES, Topic("sql", subject=("databases",)))
    label(run, {BEST: True, WEAK: False})
    facts = json.loads(command("explain", run, GOOD, "--json").stdout)
    said = f"It is {facts['content_score']:.0%} likely to be about"
    assert any(reason.startswith(said) for reason in facts["reasons"]), facts
