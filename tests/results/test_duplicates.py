import random

import pytest

from genrecrawl.page.visit import Outcome
from genrecrawl.results.collection import Collection
from genrecrawl.store.run import Run
from tests.support.courses import add_visit

SITE = "http://news.example"
STORY = f"{SITE}/2024/a-long-story"


def prose(seed, words=150):
    rng = random.Random(seed)
    text = " ".join("".join(rng.choices("abcdefgh", k=6)) for _ in range(words))
    return f"<p>{text}.</p>"


def page(title, text, canonical=None, template=0):
    link = f'<link rel="canonical" href="{canonical}">' if canonical else ""
    menu = f"<nav>{prose(template, 80)}</nav>" if template else ""
    return f"<title>{title}</title>{link}{menu}<main><h1>{title}</h1>{text}</main>"


def copies(path):
    with Run.open(path) as run:
        entries = Collection(run).entries.values()
        return {entry.url: entry.duplicate_of for entry in entries if entry.duplicate_of}


@pytest.fixture
def twins(make_run):
    story = prose("story")
    others = {
        f"{SITE}/a": page("Floods", story, "https://www.news.example/2024/a-long-story/"),
        f"{SITE}/p": page("Print view", story + prose("notice", 10), "/moved", template=2),
        f"{STORY}?print=1": page("Floods (print)", story, template=3),
    }
    path = make_run({STORY: page("Floods | News", story, STORY, template=1), **others})
    add_visit(path, f"{SITE}/moved", Outcome.REDIRECT, status=301, location=STORY)
    return path, dict.fromkeys(others, STORY)


def test_twins_go_under_their_canonical_url(twins):
    path, expected = twins
    assert copies(path) == expected


def test_a_migrated_run_is_read_once_for_its_twins(twins, monkeypatch):
    path, expected = twins
    with Run.open(path) as run:
        run.db.executescript("DELETE FROM readings; UPDATE pages SET fingerprint = x''")
    assert copies(path) == expected
    monkeypatch.delattr(Run, "page")
    assert copies(path) == expected


def test_twins_need_not_have_their_original_in_the_run(make_run):
    pages = {f"{SITE}/{n}": page(f"View {n}", prose("story"), STORY, n) for n in (1, 2)}
    assert len(copies(make_run(pages))) == 1


@pytest.mark.parametrize("count", [2, 30])
def test_different_pages_that_share_a_canonical_url_stay_apart(make_run, count):
    pages = {f"{SITE}/{n}": page("News", prose(n), "/", template=1) for n in range(count)}
    assert copies(make_run(pages | {f"{SITE}/": page("News", prose("home"), "/", 1)})) == {}


def test_many_pages_with_one_canonical_url_stay_apart_though_mostly_alike(make_run):
    pages = {f"{SITE}/{n}": page(f"Shoe {n}", prose("shoe") + prose(n, 9), "/") for n in range(9)}
    assert copies(make_run(pages)) == {}
