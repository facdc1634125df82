"""The pages here are written apart from those that the models are trained on."""

import json
import pickle
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.judge.kind import pooling
from genrecrawl.judge.kind.features import RECORD, kind_features
from genrecrawl.judge.kind.forms import FORMS
from genrecrawl.judge.kind.genres import GENRES
from genrecrawl.judge.kind.model import KindJudge
from genrecrawl.page.document import Document
from genrecrawl.page.kinds.names import PAGE_KINDS, known_kind, listed_names, meaning_of, meant_kind
from genrecrawl.page.record import Page
from genrecrawl.reading import glance_at
from tests.support.pages import read_page

CUT = 0.25
MENU = '<nav><a href="/">Home</a> <a href="/walks/">Walks</a> <a href="/blog/">Blog</a></nav>'
PLACES = ("Alder Hill", "Black Tarn", "Cold Fell", "Deer Wood", "Eagle Crag", "Fox Moor")
TEXTS = {
    "legal texts": "By using this website you agree to these terms and conditions. We shall not be "
    "liable for any damages arising from the use of the service. We reserve the right to amend "
    "this agreement at any time without notice. These terms are governed by applicable law.",
    "sports reports": "Rovers beat United 3-1 on Saturday to go top of the league. The striker "
    "scored twice in the second half, and the coach said after the game that his players had "
    "deserved the win. The team play their last match of the season at home next week.",
    "recettes": "Ingrédients : 200 g de farine, 3 oeufs, 50 g de beurre, une pincée de sel. "
    "Préchauffez le four. Mélangez la farine et les oeufs, ajoutez le beurre fondu, versez dans "
    "un moule et faites cuire 30 minutes.",
}


def page(path, title, body):
    markup = f"<title>{title} | Fell Club</title>{MENU}<main><h1>{title}</h1>{body}</main>"
    return read_page(f"http://club.example/{path}", markup.encode())


@cache
def club():
    walk = (
        "<p>This walk starts at the car park and follows the path up to {0}. The route is 9 km "
        "long, and the climb is steep near the top.</p><h2>Route</h2><p>Turn left at the gate.</p>"
    )
    post = (
        "<p>The committee met on Tuesday and agreed to raise the fee, the treasurer said. Members "
        "from {0} asked for a new kettle, and the matter was put off until the spring.</p>"
    )
    links = "".join(f'<li><a href="/walks/{n}">{name}</a>' for n, name in enumerate(PLACES))
    pages = [
        *(page(f"walks/{n}", name, walk.format(name)) for n, name in enumerate(PLACES)),
        *(page(f"blog/{n}", f"Meeting {n}", post.format(name)) for n, name in enumerate(PLACES)),
        page("walks/", "Walks", f"<ul>{links}</ul>"),
        page("login", "Sign in", '<form>Email <input> Password <input type="password"></form>'),
    ]
    return [each.url for each in pages], list(map(kind_features, pages))


def passing(*names):
    urls, features = club()
    shares = KindJudge.fit(names, urls, features)[1]
    return {url.split("/", 3)[3] for url, share in zip(urls, shares, strict=True) if share >= CUT}


def test_a_kind_that_nobody_listed_is_found_without_its_listing():
    assert known_kind("walks") is None
    assert passing("walks") == {f"walks/{n}" for n in range(6)}


def test_a_kind_that_is_not_there_gives_nothing():
    assert passing("patents") == passing("song lyrics") == set()


def test_a_login_page_is_a_result_only_when_asked_for():
    assert passing("login pages") == {"login"}
    assert "login" not in passing() > passing("walks")
    assert passing("walks", "login pages") == passing("walks") | {"login"}


@pytest.mark.parametrize("name", TEXTS)
def test_bare_texts_are_told_by_their_wording(name):
    pages = [
        read_page(f"http://texts.example/{n}.html", f"<p>{text}</p>".encode())
        for n, text in enumerate(TEXTS.values())
    ]
    shares = KindJudge((name,)).probabilities(
        [each.url for each in pages], list(map(kind_features, pages))
    )
    assert [share >= CUT for share in shares] == [other == name for other in TEXTS]


def test_the_frozen_form_judges_one_page_as_the_run_did():
    urls, features = club()
    judge, shares = KindJudge.fit(["walks", "news"], urls, features)
    thawed = pickle.loads(
        pickle.dumps(KindJudge.from_dict(json.loads(json.dumps(judge.to_dict()))))
    )
    alone = [thawed.probabilities([u], [f])[0] for u, f in zip(urls, features, strict=True)]
    assert alone == pytest.approx(shares, abs=1e-3)
    assert "“walks” in its folder; the 6 pages of its folder" in judge.explain(urls[0], features[0])


def test_a_large_run_is_judged_in_parts_as_it_would_be_whole(monkeypatch):
    whole = KindJudge.fit(["walks", "articles"], *club())[1]
    monkeypatch.setattr(pooling, "_PART", 4)
    judge, in_parts = KindJudge.fit(["walks", "articles"], *club())
    assert in_parts == pytest.approx(whole, abs=1e-3)
    assert judge.probabilities(*club()) == pytest.approx(whole, abs=1e-3)


def test_a_glance_rules_out_only_the_kinds_that_it_tells_well():
    def glance(text):
        return glance_at(
            Document("http://a.example/2024/05/a-b", f"<p>{text}".encode(), {}), kinds=True
        )

    match, cake = glance(TEXTS["sports reports"]), glance(TEXTS["recettes"])
    assert [KindJudge(("recipe",)).may_fit(each) for each in (match, cake)] == [False, True]
    assert KindJudge(("recipe", "walks")).may_fit(match)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=300), max_size=3), st.text(min_size=1, max_size=30))
def test_any_text_and_name_give_probabilities(texts, name):
    pages = [Page(f"http://a.example/{text[:9]}", text, [text], [text]) for text in texts]
    features = list(map(kind_features, pages))
    assert {len(each) for each in features} <= {RECORD.itemsize}
    shares = KindJudge.fit([name], [each.url for each in pages], features)[1]
    assert [0 <= share <= 1 for share in shares] == [True] * len(pages)


def test_every_learnt_kind_has_names():
    assert set(listed_names()) == {*PAGE_KINDS, *GENRES, *FORMS} - {"other"}
    assert [known_kind(kind) for kind in listed_names()] == list(listed_names())
    assert {known_kind(name) for name in ("Interviews", "entretien", "intervjuer")} == {"interview"}


@pytest.mark.parametrize(
    ("name", "description", "kind"),
    [
        ("category pages", "of a web shop", "collection"),
        ("articles", "that say what a job will cost you", "cost guide"),
        ("posts", "weighing two products against each other", "comparison"),
        ("Pressemitteilungen", "", "press release"),
        ("shop pages", "", None),  # one product, or many
        ("privacy policies", "", None),  # not all legal texts
        ("volcano interviews", "", None),
        ("bird ringing records", "", None),
    ],
)
def test_a_phrase_means_a_learnt_kind_only_if_nothing_is_lost(name, description, kind):
    assert meant_kind(name, description) == kind


def test_a_narrower_name_keeps_its_kind_and_its_own_word():
    shares, rest = meaning_of("volcano interviews")
    assert (max(shares, key=shares.get), rest) == ("interview", ["volcano"])


HEADS = {
    "cost guides": (
        "How much does a new kayak cost in 2024?",
        ["Average prices", "What affects the cost", "Ways to save"],
        "Most people pay between $400 and $1,200, and the price depends on the size.",
    ),
    "articles: that set two things side by side": (
        "Kayak vs. canoe: which is right for you?",
        ["Kayak vs. canoe at a glance", "Key differences", "Which should you pick?"],
        "Both will get you on the water, but they differ in speed and in comfort.",
    ),
    "release notes": (
        "Kayak 2.3.1 released",
        ["New features", "Bug fixes", "Upgrading"],
        "We are happy to announce this release, which fixes a crash at start-up.",
    ),
}


@pytest.mark.parametrize("name", HEADS)
def test_forms_are_told_apart_on_one_subject(name):
    pages = [
        page(f"blog/{n}", title, "".join(f"<h2>{part}</h2><p>{text}</p>" for part in parts))
        for n, (title, parts, text) in enumerate(HEADS.values())
    ]
    shares = KindJudge((name,)).probabilities(
        [each.url for each in pages], list(map(kind_features, pages))
    )
    assert [share >= CUT for share in shares] == [other == name for other in HEADS]
