import json
import pickle
import random
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.judge.closest import closest
from genrecrawl.judge.contract import passes
from genrecrawl.judge.features import page_features
from genrecrawl.judge.model import Model
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.judge.suggest import suggest
from genrecrawl.page.record import Link, Page
from genrecrawl.published.thresholds import as_rule, automatic_threshold
from genrecrawl.want.topic import Topic
from tests.support.subjects import DISHES, dish, dishes, judge, results, stored, urls


def about(*subject, **parts):
    return Topic("t", kind=("recipe",), subject=subject, **parts)


BREAD = about("bread")
BY_TERMS = Topic("t", ("ingredients", "directions", "serves"), ("bread", "dough", "yeast", "loaf"))
OTHERS = [name for name in DISHES if name != "Rye bread"]
SMALL_TALK = "We had it again on Sunday, when the neighbours came over for the afternoon. " * 12
NEWS = [
    Page(f"http://news.test/{n}", f"Council meeting {n}", ["The council discussed the bridge."] * 9)
    for n in range(9)
]


@pytest.mark.parametrize("topic", [BREAD, BY_TERMS, replace(BY_TERMS, genre=(), kind=("recipe",))])
@pytest.mark.parametrize(("matches", "others"), [(1, 0), (1, 50), (3, 1), (60, 0), (0, 1), (0, 20)])
def test_it_holds_whether_matches_are_all_rare_or_absent(topic, matches, others):
    wanted = dishes(matches, "Rye bread")
    assert results([*wanted, *dishes(others, *OTHERS), *NEWS[:others]], topic) == urls(wanted)


@pytest.mark.parametrize(
    ("topic", "names"),
    [
        (about("chocolate cake"), ["Chocolate cake"]),
        (about("cakes"), ["Chocolate cake", "Lemon cake"]),
        (about("steak", "bread"), ["Grilled steak", "Rye bread"]),
        (about("seafood"), ["Garlic shrimp"]),
        (about("sopa", language="es", languages=("en",)), ["Leek soup", "Pea soup"]),
        (about("soup", exclude=("garlic",)), ["Pea soup"]),
        (about("cake", exclude=("chocolate",)), ["Lemon cake"]),
        (about("chess"), []),
    ],
    ids=lambda value: str(getattr(value, "subject", "")),
)
def test_the_users_words_rule(topic, names):
    assert results(dishes(4), topic) == {url for name in names for url in urls(dishes(4, name))}


def test_a_page_that_says_it_lacks_a_thing_is_not_left_out_for_it():
    free = dish("Lemon cake").replace(title="Gluten-free lemon cake")
    assert results([free], about("cake", exclude=("gluten",))) == {free.url}


def test_a_passing_mention_is_never_sure_and_no_result_beside_real_matches():
    mentions = dishes(1, *OTHERS, more=f"{SMALL_TALK} It is good with bread.")
    alone = judge([*mentions, *dishes(3, *OTHERS)], BREAD).verdicts
    assert max(verdict.score for verdict in alone) < 0.5
    mentions = [page.replace(url=f"{page.url}-b") for page in mentions]
    assert results([*mentions, *dishes(3)], BREAD) == urls(dishes(3, "Rye bread"))


@pytest.mark.parametrize(
    ("term", "title", "is_found"),
    [("Suppe", "Kürbissuppe", True), ("Kürbis", "Kürbissuppe", True), ("Reis", "Kaufpreis", False)],
)
def test_a_word_is_found_in_a_compound_but_not_in_another_word(term, title, is_found):
    page = Page("http://a.test/1", title, [f"Alles über {title}. Mehr zu {title}."], language="de")
    model = Model.from_topic(Topic("t", language="de", subject=(term,)))
    assert (model.score(page).content > 0.5) == is_found


def test_a_result_has_one_of_the_kinds():
    pages = [dish("Rye bread", kind=kind) for kind in ("recipe", "forum", "article")]
    assert results(pages, BREAD) == urls(pages[:1])
    assert results(pages, Topic("t", kind=("recipe", "forum"))) == urls(pages[:2])


@pytest.mark.parametrize(
    ("languages", "kept"), [((), "en None"), (("de", "fr"), "de None"), (("any",), "en de None")]
)
def test_the_language_is_a_gate_that_lets_the_unknown_pass_and_counts_the_rest(languages, kept):
    pages = {str(code): dish("Rye bread", language=code) for code in ("en", "de", None)}
    judged = judge(
        [*pages.values(), dish("Pea soup", language="it")], about("bread", languages=languages)
    )
    assert {v.url for v in judged.verdicts if v.relevant} == urls(map(pages.get, kept.split()))
    assert judged.left_out.get("language", 0) == 3 - len(kept.split())


def test_a_few_genre_terms_narrow_a_kind_and_many_only_describe_it():
    interview = "An interview. In this interview we asked her twice. We asked again."
    talks = [page.replace(title="Interview") for page in dishes(4, "Pea soup", more=interview)]
    pages = [*talks, *dishes(9, "Leek soup")]
    assert results(pages, Topic("t", ("interview", "we asked"), kind=("recipe",))) == urls(talks)
    usual = ("ingredients", "directions", "serves", "preheat", "teaspoon")
    assert results(pages, Topic("t", usual, kind=("recipe",))) == urls(pages)


def family(name, folder):
    home = dish("Rye bread", url=f"http://site.test/{folder}/").replace(title=f"Bread {name}")
    parts = [home.replace(url=f"{home.url}{n}.html", title=f"{name}, step {n}") for n in range(3)]
    return home, parts


@pytest.mark.parametrize(("name", "folder"), [("B204", "b204"), ("by Quill", "~quill")])
def test_sub_pages_are_grouped_under_their_home_unless_labelled(name, folder):
    home, parts = family(name, folder)
    first, *rest = judge([home, *parts], BY_TERMS).verdicts
    assert first.relevant
    assert [(v.relevant, v.band, v.part_of) for v in rest] == [(False, None, home.url)] * 3
    assert results([home, *parts], BY_TERMS, {parts[0].url: True}) == {home.url, parts[0].url}
    assert not any(v.part_of for v in judge([home, *parts], BY_TERMS, {home.url: False}).verdicts)


@pytest.mark.parametrize("count", [1, 5, 30])
def test_siblings_under_an_index_stay_results(count):
    siblings = [dish("Rye bread", n, url=f"http://site.test/p/{n}.html") for n in range(count)]
    links = [Link(sibling.url, sibling.title) for sibling in siblings]
    index = dish("Rye bread", 99, url="http://site.test/p/").replace(links=links)
    assert results([index, *siblings], BY_TERMS) >= urls(siblings)


def test_a_label_wins_and_teaches_also_after_a_restart():
    leek, pea, steak = (dishes(12, name) for name in ("Leek soup", "Pea soup", "Grilled steak"))
    pages, topic = [*leek, *pea, *steak], about("soup")
    labels = dict.fromkeys(urls(leek[:5]), True) | dict.fromkeys(urls(pea[:5]), False)
    assert results(pages, topic) == urls(leek + pea)
    assert results(pages, topic, labels) == urls(leek)
    assert steak[0].url in results(pages, topic, {steak[0].url: True})

    resumed = AdaptiveScorer(topic)
    resumed.judge(stored([*leek[:-1], *pea[:-1]]), labels)
    for _ in range(30):  # past the next refit
        assert passes(resumed.score(leek[-1]).total, resumed.threshold)
        assert not passes(resumed.score(pea[-1]).total, resumed.threshold)


def test_the_users_answer_wins_over_a_models():
    soups = dishes(9, "Pea soup")
    opinions = dict.fromkeys(urls(soups), True)
    judged = AdaptiveScorer(about("soup")).judge(stored(soups), {soups[0].url: False}, opinions)
    assert [verdict.relevant for verdict in judged.verdicts[:2]] == [False, True]


def test_a_number_is_a_fixed_cut_and_a_name_a_strategy():
    pages = [dish("Pea soup", n, more="Rye bread. " * 2 * n) for n in range(9)]
    pages += dishes(2, "Rye bread")
    fixed = judge(pages, BREAD, threshold=0.6)
    assert fixed.threshold == 0.6
    assert [v.relevant for v in fixed.verdicts] == [v.score >= 0.6 for v in fixed.verdicts]
    named = judge(pages, BREAD, threshold=as_rule("kmeans"))
    scores = [v.score for v in named.verdicts if v.score > 0.01]
    assert named.threshold == pytest.approx(automatic_threshold("kmeans", scores), abs=1e-3)


def test_the_judgement_does_not_depend_on_the_order_of_pages():
    pages = dishes(5)
    forward, backward = judge(pages, BREAD), judge(pages[::-1], BREAD)
    assert forward == judge(pages, BREAD)
    scores = [verdict.score for verdict in backward.verdicts[::-1]]
    assert [verdict.score for verdict in forward.verdicts] == pytest.approx(scores, abs=1e-3)


def test_the_live_cut_agrees_with_the_final_one_and_survives_a_restart():
    pages = dishes(12)
    random.Random(0).shuffle(pages)
    first, second = AdaptiveScorer(BREAD), AdaptiveScorer(BREAD)
    for page in pages[:40]:
        first.score(page)
    second.restore(json.loads(json.dumps(first.state())))
    assert second.model.judge(pages[0]) == first.model.judge(pages[0])
    live = {p.url for p in pages[40:] if passes(second.score(p).total, second.threshold)}
    assert live == results(pages, BREAD) & urls(pages[40:])
    assert len(json.dumps(second.state())) < 100_000


@pytest.mark.parametrize("topic", [about("soup", exclude=("garlic",)), BY_TERMS])
def test_a_saved_model_judges_each_page_alone_as_its_run_did(topic):
    pages, scorer = dishes(5), AdaptiveScorer(topic)
    judged = scorer.judge(stored(pages), {page.url: "ea" in page.title for page in pages[::4]})
    model = Model.from_dict(json.loads(json.dumps(scorer.model.to_dict())))
    assert [model.judge(page) for page in pages] == judged.verdicts


def test_the_first_look_travels_and_turns_down_only_what_is_far_off():
    look = pickle.loads(pickle.dumps(AdaptiveScorer(BREAD).first_look()))
    bread = dish("Rye bread")
    far = NEWS[0].replace(kinds=bread.kinds)
    pages = [bread, bread.replace(language="de"), dish("Rye bread", kind="forum"), far]
    pages[2] = pages[2].replace(kinds={"forum": 1.0})
    glances = [page.replace(glanced=True, blocks=(), headings=(), fields={}) for page in pages]
    assert list(map(look.rejects, glances)) == [None, "language", "kind", "terms"]
    assert not Model.from_topic(BREAD, threshold=0.01).first_look().rejects(glances[-1])


def test_evidence_is_in_the_users_words_and_teaches_nothing():
    scorer = AdaptiveScorer(about("seafood", "rye bread", exclude=("garlic",)))
    before = scorer.state()
    bread, shrimp = (scorer.evidence(dish(name)) for name in ("Rye bread", "Garlic shrimp"))
    assert bread.content_terms == {"rye": 2, "bread": 3}
    assert "Rye bread" in bread.snippet
    assert "likely to be about rye bread." in " ".join(bread.reasons)
    assert 'It does not say "seafood", but has: shrimp' in " ".join(shrimp.reasons)
    assert "It has what you left out: garlic." in shrimp.reasons
    assert scorer.state() == before


@pytest.mark.parametrize(
    ("pages", "why"),
    [
        (
            [page.replace(kinds={"article": 1.0}) for page in NEWS[:3]],
            "No page is of the kind recipe. The commonest",
        ),
        (dishes(3, "Rye bread", language="de"), 'in German. To keep them, set languages = ["de"]'),
        (dishes(3, "Lemon cake"), "of the kind recipe: 3, but none is about bread."),
    ],
)
def test_a_run_without_results_says_why_and_what_came_closest(pages, why):
    first, _, *listed = closest(judge(pages, BREAD))
    assert why in first
    assert {line.split()[-1] for line in listed} == urls(pages)


def test_a_huge_page_leaves_small_features():
    huge = Page(
        "http://a.test/", "a - " * 9999, ["a b c 東京"] * 50_000, fields={"tags": ["a"] * 9999}
    )
    assert len(page_features(huge)) < 32_000


texts = st.lists(st.sampled_from([*BY_TERMS.terms, " - "]) | st.text(max_size=5)).map(" ".join)
any_page = st.builds(
    lambda path, title, blocks, language: Page(
        f"http://a.test/{path}", title, blocks, blocks[:1], language=language
    ),
    st.text("a1/.?~%", max_size=8),
    texts,
    st.lists(texts, max_size=3),
    st.sampled_from([None, "en", "de", "ja"]),
)


@settings(max_examples=25, deadline=None)
@given(
    st.lists(st.tuples(any_page, st.none() | st.booleans()), unique_by=lambda p: p[0].url),
    st.just(BY_TERMS) | texts.filter(str.strip).map(lambda text: Topic("t", subject=(text,))),
)
def test_any_pages_get_sound_verdicts(cases, topic):
    labels = {page.url: label for page, label in cases if label is not None}
    judgement = judge([page for page, _ in cases], topic, labels)
    verdicts = {v.url: v for v in judgement.verdicts}
    assert list(verdicts) == [page.url for page, _ in cases]
    for verdict in verdicts.values():
        assert all(0 <= part <= 1 for part in verdict[1:4])
        assert verdict.relevant == labels.get(verdict.url, verdict.relevant)
        assert (verdict.band is not None) == verdict.relevant
        assert verdict.part_of is None or verdicts[verdict.part_of].relevant
    assert sorted(suggest(judgement.verdicts, judgement.threshold, 0)) == sorted(verdicts)


def test_judging_loads_no_heavy_library():
    code = "import sys, genrecrawl.judge.scorer; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert {"scipy", "sklearn", "nltk"}.isdisjoint(loaded.stdout.split())
