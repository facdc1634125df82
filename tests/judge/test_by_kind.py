"""Topics with a kind. The pages state their kind, so that no test hangs on the kind model."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest

from genrecrawl.errors import UserError
from genrecrawl.judge.adaptive.model import Model
from genrecrawl.judge.adaptive.scorer import AdaptiveScorer
from genrecrawl.judge.closest import closest
from genrecrawl.judge.contract import ScoredPage, passes
from genrecrawl.page.record import Page
from genrecrawl.want.topic import Topic
from tests.support.pages import read_page

CONTENT = ("bread", "dough", "yeast", "loaf", "knead", "crust")
BREAD = Topic("bread", (), CONTENT, kind=("recipe",))
FILLER = [a + b + c for a in "bdfgkmt" for b in "aeiou" for c in "lmnprz"]
SUBJECTS = {
    "bread": "Knead the dough with yeast. Bake the bread until the loaf has a crust. Rye, oven.",
    "soup": "Simmer the leeks in stock, then ladle the soup into bowls.",
}


def page(kind, subject, number, *, language="en", text="", chance=0.95, words=200):
    filler = " ".join(random.Random(f"{kind}{subject}{number}").choices(FILLER, k=words))
    url = f"http://{kind}{number}.test/{language}/{subject[:2]}{number}"
    made = Page(url, f"{subject} {number}", [SUBJECTS.get(subject, ""), filler, text])
    made = made.replace(kinds={kind: chance, "other": 1 - chance})
    return made.replace(language=language)


def some(count, kind, subject, first=0, **options):
    return [page(kind, subject, n, **options) for n in range(first, first + count)]


def fitted(pages, topic=BREAD, labels=None, **options):
    scorer = AdaptiveScorer(topic, **options)
    scored = [ScoredPage(page.url, page.title, scorer.score(page)) for page in pages]
    return scorer, scorer.judge(scored, labels or {})


def results(pages, topic=BREAD, labels=None, **options):
    return {v.url for v in fitted(pages, topic, labels, **options)[1].verdicts if v.relevant}


def urls(pages):
    return {page.url for page in pages}


@pytest.mark.parametrize(("matches", "others"), [(1, 0), (1, 300), (3, 3), (60, 0), (0, 60)])
def test_a_result_has_both_the_kind_and_the_subject(matches, others):
    wanted = some(matches, "recipe", "bread")
    rest = [*some(others, "recipe", "soup"), *some(others // 3, "article", "bread")]
    assert results([*wanted, *rest]) == urls(wanted)


def test_a_kind_needs_no_terms_and_may_be_one_of_several():
    pages = [page(kind, "soup", 0) for kind in ("recipe", "forum", "article")]
    assert results(pages, Topic("t", kind=("recipe", "forum"))) == urls(pages[:2])


@pytest.mark.parametrize(
    ("languages", "kept"), [((), "en None"), (("de", "fr"), "de None"), (("any",), "en de None")]
)
def test_the_language_is_a_gate_that_lets_the_unknown_pass(languages, kept):
    pages = {str(code): page("recipe", "bread", 0, language=code) for code in ("en", "de", None)}
    found = results(pages.values(), replace(BREAD, languages=languages))
    assert found == urls(pages[code] for code in kept.split())


def test_genre_terms_that_few_pages_of_the_kind_have_narrow_it():
    interviews = some(6, "article", "interview", text="In this interview we asked her twice.")
    mention = page("article", "soup", 99, text="He gave no interview.", words=900)
    topic = Topic("t", ("interview", "we asked"), kind=("article",))
    assert results([*interviews, mention, *some(40, "article", "soup")], topic) == urls(interviews)


def test_genre_terms_that_most_pages_of_the_kind_have_only_describe_it():
    topic = Topic("t", ("author", "published", "comments", "share"), kind=("article",))
    rich = some(20, "article", "soup", text="author published comments share " * 3)
    poor = some(3, "article", "soup", 50, text="published")
    assert results([*rich, *poor], topic) == urls(rich + poor)


def test_vague_terms_of_an_absent_subject_find_nothing():
    chess = Topic("t", (), ("chess", "pawn", "opening", "board", "game", "move"), kind=("article",))
    near = some(8, "article", "soup", text="The board met. " * 2 + "It is opening soon.")
    assert results([*near, *some(100, "article", "soup", 10)], chess) == set()


def test_the_keywords_of_the_best_pages_decide_a_doubtful_one():
    like = page("recipe", "rolls", 90, text="dough crust. Bake with rye in the oven. " * 2)
    unlike = page("recipe", "rolls", 91, text="dough crust. Simmer leeks in stock, ladle. " * 2)
    pages = [*some(12, "recipe", "bread", words=40), *some(40, "recipe", "soup", words=40)]
    *_, near, far = fitted([*pages, like, unlike])[1].verdicts
    assert near.content_score == pytest.approx(far.content_score, abs=0.01)
    assert near.score > far.score + 0.02


def test_menus_and_the_sites_name_give_no_subject_on_a_hosts_first_page():
    menu = "".join(f'<li><a href="/{term}">{term} {term}</a>' for term in CONTENT)
    steps = "".join(f"<p>Step {n} is this. {SUBJECTS['soup']}</p>" for n in range(9))
    markup = f"<title>Leek soup | Bread Dough</title><nav><ul>{menu}</ul></nav><main>{steps}</main>"
    soup = read_page("http://breaddough.test/leek", markup.encode(), {"content-type": "text/html"})
    soup = soup.replace(kinds={"recipe": 1.0})
    model = Model.from_topic(BREAD)
    assert not model.judge(soup).relevant
    evidence = model.evidence(soup)
    assert evidence.content_terms == {}
    assert evidence.snippet.strip("… ") in " ".join(soup.main_text.split())


def test_a_topic_without_a_kind_gets_that_of_its_best_pages():
    genre = ("serves", "preheat", "teaspoon", "minutes")
    usual = some(12, "recipe", "soup", text="serves preheat teaspoon minutes")
    terse = page("recipe", "soup", 50, text="minutes")
    foreign = page("recipe", "soup", 51, text="minutes", language="fr")
    pages = [*usual, terse, foreign, page("article", "soup", 52, text="serves preheat teaspoon")]
    assert results(pages, Topic("t", genre)) == urls([*usual, terse])


def test_terms_for_something_narrower_than_a_kind_get_no_kind():
    genre = ("obituary", "survived by", "funeral", "passed away")
    wanted = some(
        8, "article", "obituary", text="passed away, survived by two. The funeral is set."
    )
    assert results([*wanted, *some(40, "article", "soup")], Topic("t", genre)) == urls(wanted)


@pytest.mark.parametrize("topic", [BREAD, Topic("t", ("bake", "oven"), CONTENT)])
def test_one_no_takes_out_only_its_own_page(topic):
    pages = [page("recipe", "bread", n, words=40 * n, chance=1 - n / 40) for n in range(25)]
    pages += some(30, "recipe", "soup")
    before = results(pages, topic)
    for url in sorted(before)[::4]:
        assert results(pages, topic, {url: False}) == before - {url}


@pytest.mark.parametrize(
    ("pages", "why"),
    [
        (
            some(3, "article", "bread"),
            "No page is of the kind recipe. The commonest kinds are: art",
        ),
        (
            some(3, "recipe", "bread", language="de"),
            'in German. To keep them, set languages = ["de',
        ),
        (some(3, "recipe", "soup", text="bread"), "kind recipe: 3, but none dwells on the content"),
    ],
)
def test_a_run_without_results_says_why_and_what_came_closest(pages, why):
    first, _, *listed = closest(fitted([page("forum", "soup", 9), *pages])[1])
    assert why in first
    assert {line.split()[-1] for line in listed} == urls(pages)


def test_boosts_and_a_second_opinion_move_the_subject():
    faint = page("recipe", "rolls", 0, text="crust " * 3)
    plain, boosted = (AdaptiveScorer(BREAD, boosts=b).score(faint) for b in ({}, {"crust": 4}))
    assert boosted.content > plain.content

    asked = []
    pages = [page(kind, "brioche", 0) for kind in ("recipe", "forum")]
    assert results(pages, second_opinion=lambda page, _: asked.append(page) or 6.0) == {
        pages[0].url
    }
    assert asked == pages[:1]


def mixed():
    return [
        *(page("recipe", "bread", n, words=60 * n) for n in range(20)),
        *some(20, "recipe", "soup", text="Serve with bread."),
        *some(5, "article", "bread"),
        *some(3, "recipe", "bread", language="de"),
    ]


@pytest.mark.parametrize("topic", [BREAD, Topic("t", ("bake", "oven"), CONTENT)])
def test_a_saved_model_judges_each_page_alone_as_its_run_did(topic):
    pages = mixed()
    labels = {pages[n].url: n < 18 for n in (15, 17, 18, 19, 25)}
    scorer, judgement = fitted(pages, topic, labels)
    model = Model.from_dict(json.loads(json.dumps(scorer.freeze().to_dict())))
    verdicts = [model.judge(page) for page in pages]
    assert verdicts == [scorer.freeze().judge(page) for page in pages[::-1]][::-1]
    assert [v.band for v in verdicts] == [v.band for v in judgement.verdicts]
    assert [v.score for v in verdicts] == pytest.approx(
        [v.score for v in judgement.verdicts], abs=0.01
    )


def test_a_model_from_a_bare_topic_rejects_cheaply_only_what_it_would_reject():
    model, pages = Model.from_topic(BREAD), [*mixed(), page("recipe", "soup", 99)]
    reasons = [model.rejects(p) or (None if model.has_terms(p.text) else "terms") for p in pages]
    assert reasons == [None] * 40 + ["kind"] * 5 + ["language"] * 3 + ["terms"]
    relevant = [passes(model.score(page).total, model.threshold) for page in pages]
    assert all(relevant[:10]) and not any(relevant[20:])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "no model"),
        ({"version": 99}, "version 99"),
        ({"topic": {"name": "t", "content": list("abcdefghij"), "kind": ["recipe"]}}, "damaged"),
        ({"parameters": {}}, "damaged"),
    ],
)
def test_data_that_is_no_model_of_this_version_is_refused(change, message):
    with pytest.raises(UserError, match=message):
        Model.from_dict(Model.from_topic(BREAD).to_dict() | change)


def test_a_model_imports_no_storage_and_no_scrapy():
    code = "import sys, genrecrawl.judge.adaptive.model; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "numpy" in loaded.split()
    assert not {"scrapy", "genrecrawl.store"} & set(loaded.split())


def test_genre_terms_find_the_pages_that_do_not_declare_their_kind():
    offers = Topic("t", ("apply", "salary", "vacancy", "requirements"), kind=("job",))
    plain = some(3, "other", "vacancy", text="Apply now. Salary and requirements follow.")
    declared = page("job", "baker", 9)
    pages = [*plain, declared, *some(9, "article", "soup")]
    assert results(pages, offers) == urls([*plain, declared])
