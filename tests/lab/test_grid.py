import random
from collections import Counter

import pytest

from genrecrawl.lab.grid.cases import CASES, run_grid
from genrecrawl.lab.grid.corpus import Corpus
from genrecrawl.lab.refine import refine
from genrecrawl.page.record import Page
from genrecrawl.published.genre.cosine import CosineScorer
from genrecrawl.want.topic import Topic

WORDS = "the of course courses office hours exam exams sql query queries querying cat dog 7".split()  # noqa: SIM905
TOPIC = Topic("t", ("course", "office of hours", "exam", "the"), ("sql query", "query", "exam"))


@pytest.fixture(scope="module")
def pages():
    draw = random.Random(1)
    return [
        Page(
            f"http://a.test/{n}/{'-'.join(draw.choices(WORDS, k=2))}",
            draw.choice(WORDS),
            [" ".join(draw.choices(WORDS, k=draw.randrange(40)))],
        )
        for n in range(30)
    ]


def test_the_published_cases():
    counts = Counter(case.strategy for case in set(CASES))
    assert counts == {"none": 1, "jaccard": 90, "menor-distancia": 80, "pln": 7}
    assert 3 * len(CASES[1:]) == 531


@pytest.mark.parametrize(
    "topic", [TOPIC, Topic("t", (), ("queries", "absent word"), analysis=("stopwords", "stem"))]
)
def test_every_case_scores_as_the_crawl_would_after_that_refinement(pages, topic):
    corpus, urls = Corpus(pages), [page.url for page in pages]
    results = list(run_grid(corpus, topic, urls[::3], urls[:9]))
    assert results[0].percent == 100
    for _, case, refined, best, automatic, percent in results[1:]:
        if case.p:
            options = {"metric": case.strategy, "p": case.p, "m": case.m, "k": case.k or 1}
            expected = refine(topic, pages, "matrix", **options).topic
            assert refined == expected
        else:
            expected = refine(topic, (), "pln", steps=case.steps).topic
        scorer = CosineScorer(expected)
        totals = [scorer.score(page).total for page in pages]
        [scores] = corpus.scores([refined])
        assert list(scores) == pytest.approx(totals)
        scorer.calibrate(totals[:9])
        assert automatic.threshold == pytest.approx(scorer.threshold)
        assert automatic.confusion.f1 <= best.confusion.f1
        assert percent == pytest.approx(100 * best.confusion.f1 / results[0].f1)


def test_without_seeds_the_best_page_is_read_first():
    pages = [Page("http://a.test/1", "exam cat"), Page("http://a.test/2", "exam sql dog")]
    results = list(run_grid(Corpus(pages), Topic("t", ("exam",), ("sql",)), [pages[1].url]))
    assert results[1].topic.genre == ("exam", "dog")


def test_a_topic_that_matches_nothing_has_no_percentages(pages):
    results = list(run_grid(Corpus(pages), Topic("t", ("absent",), ()), [pages[0].url]))
    assert {(result.f1, result.percent) for result in results} == {(0, None)}
