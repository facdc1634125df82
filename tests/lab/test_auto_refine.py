import random

import pytest

from genrecrawl.judge.contract import Verdict
from genrecrawl.lab.auto_refine import refine_from
from genrecrawl.lab.phrases import PhraseIndex
from genrecrawl.lab.refine import refine
from genrecrawl.page.record import Page
from genrecrawl.want.topic import Topic

TOPIC = Topic("t", ("recipe", "ingredients"), ("chocolate",))
FILLER = [a + b + c for a in "bdfgk" for b in "aeiou" for c in "lmnprt"]


def web(count, hosts=5, extra=lambda kind, subject, n: []):
    """As many recipes and news pages, on chocolate and on fish."""
    draw, pages = random.Random(1), []
    kinds = {"recipe": ["ingredients", "preheat", "servings"], "news": ["reporter"]}
    subjects = {"chocolate": ["cocoa butter", "ganache"], "fish": ["salmon"]}
    for n in range(count):
        for kind, marks in kinds.items():
            for subject, details in subjects.items():
                told = [kind, subject, *marks, *details, *extra(kind, subject, n)]
                blocks = [
                    f"{word} {len(pages)} {' '.join(draw.sample(FILLER, 6))}" for word in told
                ]
                url = f"http://site{n % hosts}.test/{len(pages)}/"
                pages.append(Page(url, f"{kind} {len(pages)} {subject}", blocks))
    return pages


@pytest.mark.parametrize(("count", "hosts"), [(40, 5), (10, 5), (10, 1)])
def test_each_list_gains_its_own_words_in_their_usual_spelling(count, hosts):
    topic, changes, _ = refine(TOPIC, web(count, hosts), "auto")
    assert topic.genre == ("recipe", "ingredients", "preheat", "servings")
    assert topic.content == ("chocolate", "cocoa butter", "ganache")
    assert f"on {count} of {count} matching pages, but 0 of {count}" in changes[0].reason


def test_junk_stays_out():
    def junk(kind, subject, n):
        wanted = (kind, subject) == ("recipe", "chocolate")
        author, one_site = (
            ["maryberg"] * wanted,
            ["sitename"] * (subject == "chocolate" and n % 5 == 0),
        )
        return ["copyright", *author, *one_site, *["the 1997 xy"] * wanted]

    assert refine(TOPIC, web(40, extra=junk), "auto").topic == refine(TOPIC, web(40), "auto").topic


def test_terms_that_would_shrink_the_result_are_given_up():
    pages, index = web(10), PhraseIndex("en")
    for page in pages:
        index.add(page)

    def judge(topic):
        kept = range(0, len(pages) if topic == TOPIC else 8, 4)
        return [
            Verdict(page.url, 0.5, "recipe" in page.title, "chocolate" in page.title, n in kept)
            for n, page in enumerate(pages)
        ]

    topic, changes, note = refine_from(TOPIC, index, judge)
    assert (topic, changes) == (TOPIC, [])
    assert "2 pages in place of 10" in note


def test_only_short_lists_are_extended():
    genre = (*TOPIC.genre, "oven", "bake", "stir", "whisk")
    topic = refine(Topic("t", genre, TOPIC.content), web(10), "auto").topic
    assert (topic.genre, topic.content[-1]) == (genre, "ganache")
    assert "left alone" in refine(Topic("t", genre, ()), web(10), "auto").note


def test_an_empty_list_stays_empty():
    topic = refine(Topic("t", TOPIC.genre, ()), web(20), "auto").topic
    assert topic.terms == ("recipe", "ingredients", "preheat", "servings")
    assert not topic.content


@pytest.mark.parametrize(
    ("topic", "pages"),
    [
        (TOPIC, []),
        (TOPIC, web(2)),
        (TOPIC, web(40)[::4]),  # all alike: nothing tells the genre's words from the content's
        (Topic("t", TOPIC.genre, ("quasar",)), web(20)),
    ],
)
def test_weak_evidence_leaves_the_topic_alone(topic, pages):
    refined, changes, note = refine(topic, pages, "auto")
    assert (refined, changes) == (topic, [])
    assert "too weak" in note


def test_terms_that_would_swap_sure_results_for_others_are_given_up():
    pages, index = web(10), PhraseIndex("en")
    for page in pages:
        index.add(page)

    def judge(topic):
        kept = range(0, len(pages), 4) if topic == TOPIC else [1, 2, *range(8, len(pages), 4)]
        return [
            Verdict(
                page.url, 0.5, "recipe" in page.title, "chocolate" in page.title, n in kept
            )._replace(band="sure" if n in kept else None)
            for n, page in enumerate(pages)
        ]

    assert "drop 2 of the 10 sure results" in refine_from(TOPIC, index, judge).note
