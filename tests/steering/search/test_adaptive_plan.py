import json

import pytest

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Link, Page
from genrecrawl.page.visit import Source
from genrecrawl.steering.adaptive.hints import Origin
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.policy import Hit, Query, Step
from genrecrawl.steering.search.adaptive_plan import MAX_EMPTY_CALLS, AdaptiveSearchPlan
from genrecrawl.steering.search.queries import (
    MAX_CHARACTERS,
    MAX_WORDS,
    learnt_query,
    topic_queries,
)
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.topic import Topic

TOPIC = Topic("bread", ("recipe", "ingredients", "oven"), ("bread", "rye", "sourdough", "yeast"))


class Crawl:
    def __init__(self, engine, budget, topic=TOPIC):
        self.policy = AdaptivePolicy(topic)
        self.plan = AdaptiveSearchPlan(topic, self.policy)
        self.frontier = SqliteFrontier.in_memory(budget)
        self.engine, self.queries, self.order = engine, [], []

    def run(self):
        """Pages are relevant if their URL says "good"."""
        while True:
            while query := self.plan.next_query(self.frontier, 150 - len(self.queries)):
                self.queries.append(query)
                self.plan.take(query, self.engine(query), self.frontier)
            if not (lease := self.frontier.lease(0)):
                return self
            self.order.append(lease.url)
            good = "good" in lease.url
            page = Page(lease.url, f"Village bakery {len(self.order)}")
            score = Score(0.9, 0.8, 0.8) if good else Score(0.0)
            self.policy.follow(Step(lease, page, score, good), self.frontier)
            self.frontier.settle(lease)


def endless(query, good=lambda query: True):
    site = "good" if good(query) else "poor"
    name = query.text.replace(" ", "")
    return [Hit(f"http://{site}.test/{name}/{query.page}-{n}") for n in range(10)]


def test_deeper_result_pages_go_to_the_query_that_yields():
    rich = topic_queries(TOPIC)[2]
    crawl = Crawl(lambda query: endless(query, lambda query: query.text == rich), 200).run()
    assert sum("good" in url for url in crawl.order) > 150
    assert len(set(crawl.queries)) == len(crawl.queries)


@pytest.mark.parametrize(("budget", "most"), [(1, 3), (20, 10), (1000, 150)])
def test_calls_keep_in_step_with_the_requests(budget, most):
    crawl = Crawl(endless, budget).run()
    assert len(crawl.order) == budget
    assert len(crawl.queries) <= most


@pytest.mark.parametrize("hits", [[], [Hit("http://good.test/1"), Hit("http://poor.test/2")]])
def test_it_stops_asking_when_results_are_empty_or_repeat(hits):
    crawl = Crawl(lambda query: hits, 1000).run()
    assert sorted(crawl.order) == [hit.url for hit in hits]
    assert len(crawl.queries) <= MAX_EMPTY_CALLS + 1


def test_links_that_yield_more_get_the_budget():
    crawl = Crawl(lambda query: endless(query, lambda query: False), 200)
    crawl.frontier.add([Candidate("http://hub.test/", 1.0)])
    seed = crawl.frontier.lease(0)
    links = [Link(f"http://good.test/{n}", "Bread recipe") for n in range(300)]
    crawl.policy.follow(Step(seed, Page(seed.url), Score(0.0), links=links), crawl.frontier)
    crawl.frontier.settle(seed)
    crawl.run()
    assert sum("good" in url for url in crawl.order) > 180


def test_no_deeper_result_page_is_asked_for_while_much_better_urls_wait():
    crawl = Crawl(lambda query: endless(query, lambda query: False)[:2], 100)
    crawl.frontier.add(Candidate(f"http://seeds.test/{n}", 1.0, Source.SEED) for n in range(200))
    assert {query.page for query in crawl.run().queries} == {1}


@pytest.mark.parametrize("field", ["title", "snippet"])
def test_a_hit_that_names_the_terms_overtakes_better_ranks(field):
    hits = [Hit(f"http://a.test/{n}") for n in range(4)]
    hits[-1] = hits[-1]._replace(**{field: "A rye bread recipe"})
    assert Crawl(lambda query: hits, 4).run().order == [hits[n].url for n in (3, 0, 1, 2)]


def test_every_query_is_tried_before_a_third_page():
    rich = topic_queries(TOPIC)[0]
    queries = (
        Crawl(lambda query: endless(query, lambda query: query.text == rich), 200).run().queries
    )
    before = queries[: queries.index(Query(rich, 3))]
    assert {query.text for query in before} >= set(topic_queries(TOPIC))


def test_good_pages_give_new_queries():
    assert any("recipe bakery village" in text for text, _ in Crawl(endless, 100).run().queries)


def test_a_title_brings_no_search_operator():
    titles = [f'!images :fr site:a.test "Loaf" -{n}' for n in range(6)]
    queries = " ".join(learnt_query(TOPIC, titles, turn) for turn in range(9))
    assert {"images", "site", "loaf"} < set(queries.split()) and queries.replace(" ", "").isalpha()


def test_a_learnt_query_keeps_the_phrase_and_adds_the_words_nearest_to_it():
    topic = Topic("t", ("forum",), ("running", "servers"), subject=("running servers",))
    titles = [f"Weekly digest {n}: hosting on Linux" for n in range(6)]
    assert set(learnt_query(topic, titles, 0).split()[3:]) == {"hosting", "linux"}
    assert all(query.startswith("running servers") for query in topic_queries(topic))


def test_links_yield_to_hits_where_they_are_dead():
    crawl = Crawl(endless, 60)
    crawl.policy.follow(Step(Candidate("http://a.test/", 0.5, Source.SEARCH)), crawl.frontier)
    hints = crawl.policy.reader.hints([(Origin("http://a.test/"), [Link("http://b.test/", "Rye")])])
    before = crawl.policy.priorities(hints)[0]
    for number in range(9):
        crawl.policy.follow(Step(Candidate(f"http://{number}.test/", 0.5)), crawl.frontier)
    assert crawl.policy.priorities(hints)[0] < before / 50


def test_a_term_brings_no_boolean_operator():
    assert topic_queries(Topic("t", ('"NOT" gate',), ())) == ["not gate"]


@pytest.mark.parametrize("answered_pages", [0, 1])
def test_a_resumed_plan_asks_again_what_was_not_answered(answered_pages):
    first = Crawl(lambda query: endless(query) if query.page <= answered_pages else [], 1000).run()
    answered = {query for query in first.queries if query.page <= answered_pages}
    second = Crawl(endless, 300)
    second.plan.restore(json.loads(json.dumps(first.plan.state())))
    second.plan.reopen(answered)
    assert set(second.run().queries) & set(first.queries) == set(first.queries) - answered != set()


def test_a_resumed_plan_repeats_no_query():
    first = Crawl(endless, 60).run()
    second = Crawl(endless, 200)
    second.plan.restore(json.loads(json.dumps(first.plan.state())))
    assert second.run().queries
    assert not set(first.queries) & set(second.queries)


@pytest.mark.parametrize(
    ("genre", "content"),
    [
        (("recipe",), ()),
        ((), ("pão de queijo",)),
        (
            tuple(f"kind{n} of page" for n in range(200)),
            ("x" * 500, *(f"t{n}" for n in range(200))),
        ),
    ],
)
def test_queries_are_few_and_short_for_any_topic(genre, content):
    queries = topic_queries(Topic("t", genre, content))
    assert 0 < len(queries) == len(set(queries)) < 25
    assert all(len(q) <= MAX_CHARACTERS and 0 < len(q.split()) <= MAX_WORDS for q in queries)
