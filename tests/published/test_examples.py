import asyncio
import math

import pytest

from genrecrawl.judge.contract import ScoredPage
from genrecrawl.judge.examples.survey import Survey
from genrecrawl.methods import build_scorer, default_policy
from genrecrawl.page.record import Page
from genrecrawl.published.analysis.analyzer import ALL_STEPS, Analyzer
from genrecrawl.published.examples.query import best_length, frequent_terms, tune_length
from genrecrawl.published.examples.vector import Centroid, VectorScorer
from genrecrawl.steering.policy import Hit
from genrecrawl.want.topic import Topic
from tests.support.example_web import MadeUpWeb


def page(text, url="file:///example"):
    return Page(url, blocks=[text])


def test_the_cosine_on_paper():
    centroid = Centroid([page("tea tea cake")], Analyzer())
    assert centroid.similarity("tea jam") == pytest.approx(2 / math.sqrt(5 * 2))
    assert centroid.similarity("") == centroid.similarity("jam") == 0


def test_a_long_example_weighs_as_much_as_a_short_one():
    centroid = Centroid([page("tea " * 99), page("cake")], Analyzer())
    assert centroid.similarity("tea") == pytest.approx(centroid.similarity("cake"))


def test_the_published_threshold_holds_unless_a_label_says_otherwise():
    scorer = VectorScorer(Centroid([page("tea")], Analyzer()), Topic("t", (), ("tea",)), None)
    texts = {"above": "tea jam jam jam", "below": "tea jam jam jam jam", "labelled": "jam"}
    pages = [ScoredPage(url, "", scorer.score(page(text))) for url, text in texts.items()]
    threshold, verdicts, *_ = scorer.judge(pages, {"labelled": True})
    assert threshold == 0.30
    assert [verdict.relevant for verdict in verdicts] == [True, False, True]
    assert "tea 0.316" in scorer.evidence(page(texts["above"])).reasons[1]


def test_the_query_has_words_and_no_stems_numbers_or_stopwords():
    text = "As conexões, a conexão e as conexões: 7 7 7 7 7 roteadores, roteadores e antenas."
    centroid = Centroid([page(text)], Analyzer("pt", ALL_STEPS))
    assert list(frequent_terms(centroid).values()) == ["conexões", "roteadores", "antenas"]


def test_the_length_with_the_closest_fifteen_results_wins():
    class Web:
        async def search(self, query):
            length = len(query.text.split())
            return [Hit(f"{length}/{query.page}/{n}") for n in range(10)]

        async def fetch(self, urls, source, found_on):
            return [page("tea" if url[0] == "2" else "tea jam", url) for url in urls]

    examples = [page("tea tea")]
    survey = Survey(Web(), examples, pages=100, calls=100)
    means = asyncio.run(tune_length(["a", "b", "c"], Centroid(examples, Analyzer()), survey))
    assert means == pytest.approx({1: math.sqrt(0.5), 2: 1, 3: math.sqrt(0.5)})
    assert best_length(means) == 2
    assert len(survey.pages) == 45


def test_the_switches_of_the_analysis_reach_the_scorer():
    web = MadeUpWeb()
    whole, unstemmed = (web.learn(web.wanted()[:1], "classic", skip=skip) for skip in ("", "stem"))
    assert default_policy(whole) == "parent-link"
    words = page(" ".join(f"{verb}ing" for verb in ("preheat", "simmer", "garnish")))
    assert build_scorer(whole).score(words).total > build_scorer(unstemmed).score(words).total == 0
