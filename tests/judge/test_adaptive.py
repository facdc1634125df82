import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genrecrawl.errors import UserError
from genrecrawl.judge.adaptive.scorer import AdaptiveScorer
from genrecrawl.judge.contract import Score, ScoredPage, passes
from genrecrawl.judge.suggest import suggest
from genrecrawl.judge.thresholds import automatic_threshold
from genrecrawl.page.record import Link, Page
from genrecrawl.want.topic import Topic

GENRE = ("recipe", "ingredients", "directions", "serves", "preheat", "minutes")
CONTENT = ("bread", "dough", "yeast", "flour", "sourdough starter", "loaf")
TOPIC = Topic("bread-recipes", GENRE, CONTENT)
FILLER = [first + second for first in ("ba", "ko", "mi", "tu", "ze") for second in "bdfgklmnpt"]
KINDS = {
    "match": ("Bread recipe", "Ingredients: flour and yeast. Directions: knead the dough."),
    "genre": ("Soup recipe", "Ingredients: leeks and cream. Directions: simmer for ten minutes."),
    "content": ("A history of bread", "Flour, yeast and dough have made the loaf for ages."),
    "neither": ("Our opening hours", "We are closed on Mondays."),
}


def filler(seed, words=30):
    return " ".join(random.Random(seed).choices(FILLER, k=words))


def page(kind, number, *, before=(), after=(), links=(), url=None):
    title, text = KINDS[kind]
    title, text = f"{title} {number}", f"{text} {filler(f'{kind}{number}')}"
    url = url or f"http://site.test/p/{list(KINDS).index(kind)}-{number}.html"
    return Page(url, title, [*before, title, text, *after], [title], links)


def site(counts, **parts):
    return [page(kind, n, **parts) for kind, count in counts.items() for n in range(count)]


def scored(scorer, pages):
    return [ScoredPage(page.url, page.title, scorer.score(page)) for page in pages]


def judge(pages, labels=None, topic=TOPIC, **options):
    scorer = AdaptiveScorer(topic, **options)
    return scorer.judge(scored(scorer, pages), labels or {})


def results(pages, labels=None, topic=TOPIC, **options):
    return {v.url for v in judge(pages, labels, topic, **options).verdicts if v.relevant}


def urls(pages):
    return {page.url for page in pages}


@pytest.mark.parametrize(
    ("matches", "others"),
    [(1, 0), (1, 1), (2, 0), (10, 0), (5, 2), (300, 0), (3, 200), (0, 1), (0, 50)],
)
def test_the_threshold_holds_whether_matches_are_all_rare_or_absent(matches, others):
    pages = site({"match": matches, "genre": others, "content": others, "neither": others})
    assert results(pages) == urls(pages[:matches])


def test_a_passing_mention_is_no_match():
    mention = page("genre", 99, after=[f"Good with bread. {filler(1, 120)}"])
    assert results([mention, *site({"genre": 5})]) == set()
    matches = site({"match": 5})
    assert results([*matches, mention, *site({"genre": 5})]) == urls(matches)


def test_an_index_that_only_lists_the_matches_is_left_out():
    matches = site({"match": 7})
    links = [Link(match.url, match.title) for match in matches[:2]]
    blocks = [filler(0, 60), *(link.anchor for link in links)]
    index = Page("http://site.test/", "Our kitchen", blocks, links=links)
    assert results([index, *matches, *site({"neither": 9})]) == urls(matches)


def test_one_stray_genre_word_is_no_match_even_if_the_list_is_short():
    topic = Topic("t", ("recipe", "ingredients", "minutes"), CONTENT)
    pages = [page("content", 0, after=["Read it in five minutes."]), *site({"neither": 50})]
    assert results(pages, topic=topic) == set()


@pytest.mark.parametrize(
    ("topic", "kind"), [(Topic("t", GENRE, ()), "genre"), (Topic("t", (), CONTENT), "content")]
)
def test_either_list_may_be_empty(topic, kind):
    wanted = site({"match": 3, kind: 3})
    assert results([*wanted, *site({"neither": 5})], topic=topic) == urls(wanted)


MENU = ["Bread recipes", "Ingredients", "Dough directions", "Yeast and flour"]
MENU_LINKS = [Link(f"http://site.test/{n}", anchor) for n, anchor in enumerate(MENU)]


@pytest.mark.parametrize(
    "repeated",
    [
        {"before": MENU, "links": MENU_LINKS},
        {"before": [" | ".join(MENU)], "links": MENU_LINKS},
        {"before": [", ".join(MENU)]},
        {"after": [", ".join(MENU)]},
    ],
    ids=["list", "row", "banner", "footer"],
)
@pytest.mark.parametrize("matches", [0, 3])
def test_text_that_a_site_repeats_makes_no_match(repeated, matches):
    pages = site({"match": matches, "genre": 3, "content": 3, "neither": 3}, **repeated)
    assert results(pages) == urls(pages[:matches])


def test_a_site_name_in_every_title_makes_no_match():
    pages = [
        Page(p.url, f"{p.title} | Bread recipes and ingredients", p.blocks, p.headings)
        for p in site({"match": 2, "neither": 6})
    ]
    assert results(pages) == urls(pages[:2])


@pytest.mark.parametrize("title", ["Bread recipe", "Page {}", ""])
def test_pages_that_all_say_the_same_are_not_taken_for_a_menu(title):
    text = KINDS["match"][1]
    pages = [Page(f"http://site.test/{n}", title.format(n), [text]) for n in range(12)]
    assert results(pages) == urls(pages)


def test_stock_headings_count_as_genre():
    headings = ["Ingredients", "Directions"]
    pages = [
        Page(f"http://site.test/{n}", name, [name, *headings, filler(n)], [name, *headings])
        for n, name in enumerate(f"Bread dough {n}" for n in range(12))
    ]
    assert results(pages) == urls(pages)


def test_title_heading_and_url_weigh_more_than_the_text():
    def content(url="http://a.test/x", title="", heading=(), tail=""):
        blocks = [*heading, f"recipe {filler(0, 300)} {tail}"]
        return AdaptiveScorer(TOPIC).score(Page(url, title, blocks, heading)).content

    in_text = content(tail="bread")
    assert content() == 0 < in_text
    assert content(title="Bread") > in_text > content(tail="loaf")
    assert content(heading=["Bread"]) > in_text
    assert content(url="http://a.test/ryebread.html") > in_text


@pytest.mark.parametrize(
    ("language", "term", "text"),
    [
        ("en", "query plans", "a Query plan"),
        ("pt", "função", "as FUNCOES"),
        ("pt", "bancos", "banco"),
    ],
)
def test_terms_match_in_either_number(language, term, text):
    scorer = AdaptiveScorer(Topic("t", (), (term,), language))
    found = Page("http://a.test/", blocks=[filler(0, 200), text])
    assert scorer.score(found).total > 0
    assert scorer.evidence(found).content_terms == {term: 1}
    assert text in scorer.evidence(found).snippet


def test_a_phrase_does_not_span_blocks():
    split = Page("http://a.test/", blocks=["sourdough", "starter"])
    assert AdaptiveScorer(TOPIC).score(split).content == 0


def test_pages_like_the_best_ones_are_raised():
    def faint(folder):
        text = f"{filler(0, 100)} ingredients dough"
        return Page(f"http://site.test/{folder}/9.html", "Note", [text, folder])

    best = [page("match", n, url=f"http://site.test/baking/{n}.html") for n in range(9)]
    rest = [page("neither", n, url=f"http://site.test/news/a{n}.html") for n in range(30)]
    *_, near, far = judge([*best, *rest, faint("baking"), faint("news")]).verdicts
    assert near.score > 1.2 * far.score


def family(name, folder):
    home = page("match", name, url=f"http://site.test/{folder}/")
    parts = [page("match", f"{name}, step {n}", url=f"{home.url}{n}.html") for n in range(3)]
    return home, parts


@pytest.mark.parametrize(("name", "folder"), [("B204", "b204"), ("by Quill", "~quill")])
def test_sub_pages_are_grouped_under_their_home(name, folder):
    home, parts = family(name, folder)
    first, *rest = judge([home, *parts]).verdicts
    assert first.relevant
    assert [(v.relevant, v.band, v.part_of) for v in rest] == [(False, None, home.url)] * 3


def test_labels_undo_a_grouping():
    home, parts = family("B204", "b204")
    assert results([home, *parts], {parts[0].url: True}) == {home.url, parts[0].url}
    assert not any(v.part_of for v in judge([home, *parts], {home.url: False}).verdicts)


@pytest.mark.parametrize("count", [1, 2, 5, 30])
def test_siblings_under_an_index_stay_results(count):
    siblings = site({"match": count})
    anchors = [sibling.title for sibling in siblings]
    links = [Link(sibling.url, sibling.title) for sibling in siblings]
    blocks = ["Bread recipes", "Ingredients and directions for every dough.", *anchors]
    index = Page("http://site.test/p/", "Bread recipes", blocks, blocks[:1], links)
    assert results([index, *siblings]) >= urls(siblings)


def test_plain_siblings_stay_results_under_an_index_full_of_terms():
    siblings = [page("match", n, after=[filler(n, 300)]) for n in range(6)]
    index = Page("http://site.test/p/", "Bread recipes", [" ".join(GENRE + CONTENT)] * 3)
    assert results([index, *siblings]) >= urls(siblings)


def test_a_label_wins_and_teaches():
    def pages(folder, word):
        return [
            page("match", n, after=[f"{word} {word}s {n}"], url=f"http://site.test/{folder}/{n}")
            for n in range(12)
        ]

    wanted, adverts = pages("kitchen", "bake"), pages("shop", "buy")
    odd = page("neither", 0)
    labels = {p.url: True for p in wanted[:5]} | {p.url: False for p in adverts[:5]}
    assert results([*wanted, *adverts, odd]) == urls(wanted + adverts)
    assert results([*wanted, *adverts, odd], labels) == urls(wanted)
    assert odd.url in results([*wanted, *adverts, odd], {odd.url: True})

    resumed = AdaptiveScorer(TOPIC)
    resumed.judge(scored(AdaptiveScorer(TOPIC), [*wanted[:-1], *adverts[:-1]]), labels)
    for _ in range(30):  # past the next refit
        assert passes(resumed.score(wanted[-1]).total, resumed.threshold)
        assert not passes(resumed.score(adverts[-1]).total, resumed.threshold)


def test_examples_are_known_results_and_need_not_be_in_the_run():
    pages = site({"match": 3, "neither": 3})
    elsewhere = page("match", 7, url="file:///example.html")
    verdicts = judge(pages, examples=[elsewhere, pages[-1]]).verdicts
    assert [v.url for v in verdicts] == [p.url for p in pages]
    assert [v.relevant for v in verdicts] == [True, True, True, False, False, True]


def test_a_number_is_a_fixed_cut_and_a_name_a_strategy():
    pages = [
        page("genre", n, after=[" ".join(CONTENT[:n]) + " " + filler(n, 100)]) for n in range(7)
    ]
    fixed = judge(pages, threshold=0.6)
    assert fixed.threshold == 0.6
    assert [v.relevant for v in fixed.verdicts] == [v.score >= 0.6 for v in fixed.verdicts]
    named = judge(pages, threshold="kmeans")
    assert named.threshold == automatic_threshold("kmeans", [v.score for v in named.verdicts[1:]])


def test_bands_part_the_results_by_score():
    pages = [page("genre", 10 + n, after=[f"{'bread ' * n} {filler(n, 300)}"]) for n in range(30)]
    verdicts = sorted(judge([*pages, *site({"match": 3})]).verdicts, key=lambda v: -v.score)
    assert list(dict.fromkeys(v.band for v in verdicts)) == ["sure", "check", None]


def test_the_judgement_does_not_depend_on_the_order_of_pages():
    pages = site(dict.fromkeys(KINDS, 8), before=MENU, links=MENU_LINKS)
    forward, backward = judge(pages), judge(pages[::-1])
    assert forward == judge(pages)
    for one, other in zip(forward.verdicts, backward.verdicts[::-1], strict=True):
        assert one.relevant == other.relevant
        assert one.score == pytest.approx(other.score)


def test_the_live_cut_agrees_with_the_final_one_and_survives_a_restart():
    pages = site(dict.fromkeys(KINDS, 40), before=MENU, links=MENU_LINKS)
    random.Random(0).shuffle(pages)
    first, second = AdaptiveScorer(TOPIC), AdaptiveScorer(TOPIC)
    scored(first, pages[:80])
    second.restore(json.loads(json.dumps(first.state())))
    live = {p.url for p in pages[80:] if passes(second.score(p).total, second.threshold)}
    assert live == results(pages) & urls(pages[80:])
    assert len(json.dumps(second.state())) < 100_000


def test_evidence_leaves_out_the_menu_and_teaches_nothing():
    pages = site({"match": 2, "genre": 8}, before=MENU, links=MENU_LINKS)
    scorer = AdaptiveScorer(TOPIC)
    scored(scorer, pages)
    before = scorer.state()
    evidence = scorer.evidence(pages[-1])
    assert evidence.content_terms == {}
    assert evidence.genre_terms["ingredients"] == 1
    assert "ignored: bread" in " ".join(evidence.reasons)
    assert "Yeast" not in evidence.snippet
    assert scorer.state() == before


def test_features_of_another_version_are_refused():
    with pytest.raises(UserError, match="another version"):
        AdaptiveScorer(TOPIC).judge([ScoredPage("http://a.test/", "", Score(0.5))], {})


def test_a_huge_page_leaves_small_features():
    huge = Page("http://a.test/", "bread - " * 9999, ["recipe bread zqxbreakxqz"] * 50_000)
    assert len(AdaptiveScorer(TOPIC).score(huge).features) < 10_000


texts = st.lists(st.sampled_from([*GENRE, *CONTENT, " - ", "zqxbreakxqz"]) | st.text(max_size=5))
any_page = st.builds(
    lambda path, title, blocks: Page(f"http://a.test/{path}", title, blocks, blocks[:1]),
    st.text("a1/.?~%", max_size=8),
    texts.map(" ".join),
    st.lists(texts.map(" ".join), max_size=3),
)


@settings(max_examples=25)
@given(st.lists(st.tuples(any_page, st.none() | st.booleans()), unique_by=lambda p: p[0].url))
def test_any_pages_get_sound_verdicts(cases):
    labels = {page.url: label for page, label in cases if label is not None}
    judgement = judge([page for page, _ in cases], labels)
    verdicts = {v.url: v for v in judgement.verdicts}
    assert list(verdicts) == [page.url for page, _ in cases]
    for verdict in verdicts.values():
        assert all(0 <= part <= 1 for part in verdict[1:4])
        assert verdict.relevant == labels.get(verdict.url, verdict.relevant)
        assert (verdict.band is not None) == verdict.relevant
        assert verdict.part_of is None or verdicts[verdict.part_of].relevant
    asked = suggest(judgement, labels, 99)
    assert sorted(asked) == sorted(verdicts.keys() - labels.keys())


def test_a_closing_slash_gains_genre_only_if_the_page_heads_its_folder():
    def genre(path, *links):
        below = [Link(f"http://a.test/{link}") for link in links]
        made = page("match", 0, url=f"http://a.test/{path}", links=below)
        return AdaptiveScorer(TOPIC).score(made).genre

    assert genre("x") == genre("x/") == genre("x/", "x/print/") < genre("x/", "x/week1.html")


def test_a_number_in_titles_groups_nothing_unless_it_names_the_folder():
    home, parts = family("4090", "cards")
    assert results([home, *parts]) >= urls(parts)
