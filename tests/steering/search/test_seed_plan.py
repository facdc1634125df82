import json

import pytest

from genrecrawl.errors import UserError
from genrecrawl.page.visit import Source
from genrecrawl.published.genre.heuristics import HEURISTICS, seed_queries
from genrecrawl.published.genre.seed_plan import SeedPlan
from genrecrawl.steering.frontier import SEED_PRIORITY
from genrecrawl.steering.policy import Hit
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.topic import Topic

TOPIC = Topic("tea", ("recipe", "serves"), ("green tea", "matcha"))
QUERIES = {
    "unionOR": ['recipe OR serves OR "green tea" OR matcha'],
    "unionFirst": ["recipe green tea"],
    "unionFirstOR": ['recipe OR "green tea"'],
    "justGenre": ["recipe serves"],
    "justGenreOR": ["recipe OR serves"],
    "justContent": ["green tea matcha"],
    "justContentOR": ['"green tea" OR matcha'],
    "intersection": ["recipe serves", "green tea matcha"],
    "intersectionFirst": ["recipe", "green tea"],
}


def search(make_plan, results, calls=100):
    """Run a plan to its end, saving and restoring it around every call."""
    frontier, plan, asked = SqliteFrontier.in_memory(100), make_plan(), []
    while query := plan.next_query(frontier, calls - len(asked)):
        asked.append(query)
        plan.take(query, [Hit(f"http://a.example/{n}") for n in results(query)], frontier)
        state, plan = json.dumps(plan.state()), make_plan()
        plan.restore(json.loads(state))
    seeds = frontier.best(100)
    assert all((seed.priority, seed.source) == (SEED_PRIORITY, Source.SEED) for seed in seeds)
    return [int(seed.url.rpartition("/")[2]) for seed in seeds], len(asked)


def four_a_page(query):
    return range(4 * query.page - 4, 4 * query.page)


def test_the_nine_heuristics():
    assert {name: seed_queries(TOPIC, name.lower()) for name in HEURISTICS} == QUERIES


def test_a_topic_with_one_list():
    topic = Topic("recipes", ("recipe", "serves"), ())
    assert seed_queries(topic, "intersectionFirst") == ["recipe"]
    with pytest.raises(UserError, match="leaves empty"):
        seed_queries(topic, "justContent")


def test_a_misspelt_heuristic_is_named():
    with pytest.raises(UserError, match="unionFirst"):
        SeedPlan(TOPIC, "unionFrist")


def test_pages_are_read_until_there_are_enough_seeds():
    assert search(lambda: SeedPlan(TOPIC), four_a_page) == (list(range(10)), 3)


def test_the_call_budget_holds():
    assert search(lambda: SeedPlan(TOPIC), four_a_page, calls=1) == ([0, 1, 2, 3], 1)


@pytest.mark.parametrize(("numbers", "calls"), [([], 2), ([1, 2], 3)])
def test_empty_or_repeated_pages_end_the_search(numbers, calls):
    assert search(lambda: SeedPlan(TOPIC), lambda _: numbers) == (numbers, calls)


def test_an_intersection_keeps_what_both_queries_find():
    def results(query):
        return [n * (2 if query.text == "recipe" else 3) for n in four_a_page(query)]

    seeds, _ = search(lambda: SeedPlan(TOPIC, "intersectionFirst", 3), results)
    assert seeds == [0, 6, 12]
