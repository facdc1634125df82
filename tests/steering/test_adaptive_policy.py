import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genrecrawl.judge.contract import Score
from genrecrawl.page.record import Link, Page
from genrecrawl.steering.adaptive import rescoring as links_rescoring
from genrecrawl.steering.adaptive.hints import Origin
from genrecrawl.steering.adaptive.policy import AdaptivePolicy
from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.outlook import outlook
from genrecrawl.steering.policy import Step
from genrecrawl.store.sqlite_frontier import SqliteFrontier
from genrecrawl.want.topic import Topic

TOPIC = Topic("bread", ("recipe", "ingredients"), ("bread", "rye flour"))
RECIPES = Topic("bread", content=("bread",), kind=("recipe",))
HOME = "http://a.test/"
GOOD, DULL = Score(0.9, 0.8, 0.8), Score(0.0)


def crawl(answer, budget, policy=None, frontier=None):
    """answer(url) gives (score, links), or None for a dead link. Gives the URLs requested."""
    policy = policy or AdaptivePolicy(TOPIC)
    frontier = frontier or SqliteFrontier.in_memory()
    frontier.add([Candidate(HOME, 1.0)])
    order = []
    while len(order) < budget and (lease := frontier.lease(0)):
        order.append(lease.url)
        step = Step(lease)
        if found := answer(lease.url):
            score, links = found
            step = Step(
                lease, Page(lease.url, "Rye loaf", links=links), score, score is GOOD, links
            )
        policy.follow(step, frontier)
        frontier.settle(lease)
    return order


def from_home(links, rest):
    return lambda url: (DULL, links) if url == HOME else rest(url)


def interleaved(count, *patterns):
    return [Link(url.format(n), anchor) for n in range(count) for url, anchor in patterns]


@pytest.mark.parametrize(
    "good",
    [
        Link(f"{HOME}p500", "Bread recipes"),
        Link(f"{HOME}p500", "bread"),
        Link(f"{HOME}p500", "", "A recipe"),
        Link(f"{HOME}bread-recipe.html", "more"),
        Link(f"{HOME}2020/05/17/item.html", "bread"),
        Link(f"{HOME}view?name=bread%20recipe", "more"),
    ],
)
def test_the_only_good_link_goes_first_before_anything_is_learnt(good):
    links = [*interleaved(250, (HOME + "p{}", "news"), (HOME + "d{}/", "more")), good]
    assert crawl(from_home(links, lambda url: (DULL, [])), 2)[1] == good.url


@pytest.mark.parametrize(
    ("poor", "rich"),
    [
        ((HOME + "x/{}", "item"), (HOME + "y/{}", "item")),
        (("http://b.test/{}", "item"), ("http://c.test/{}", "item")),
        ((HOME + "{}0", "photos"), (HOME + "{}1", "method")),
        ((HOME + "{}-photo.html", "item"), (HOME + "{}-method.html", "item")),
    ],
    ids=["folder", "host", "anchor", "URL word"],
)
def test_it_learns_what_marks_good_links(poor, rich):
    good = {link.url for link in interleaved(150, rich)}
    site = from_home(interleaved(150, poor, rich), lambda url: (GOOD if url in good else DULL, []))
    assert len(good.intersection(crawl(site, 100))) >= 85


@pytest.mark.parametrize("dead", ["http://gone.test/{}.html", HOME + "gone/{}.html"])
def test_it_leaves_a_dead_place_however_good_its_links_look(dead):
    links = interleaved(400, (dead, "Bread recipe"), (HOME + "news/{}.html", "news"))
    site = from_home(links, lambda url: None if "gone" in url else (DULL, []))
    assert sum("gone" in url for url in crawl(site, 200)) <= 30


def test_every_link_is_fetched_once_in_the_end():
    links = interleaved(100, ("http://gone.test/{}", "x"), (HOME + "{}", "x"))
    order = crawl(from_home(links, lambda url: None if "gone" in url else (DULL, links)), 1000)
    assert Counter(order) == Counter([HOME, *(link.url for link in links)])


def test_a_dull_page_is_credited_with_the_good_pages_behind_it():
    def site(url):
        if url.endswith("leaf"):
            return GOOD, []
        return DULL, [Link(f"http://b.test/{url[-6:]}/leaf")] if "/y/" in url else []

    links = interleaved(100, (HOME + "x/{:06}", "item"), (HOME + "y/{:06}", "item"))
    order = crawl(from_home(links, site), 150)
    assert sum("/x/" in url for url in order) < sum("/y/" in url for url in order) / 3


def test_rescoring_reads_no_more_of_a_long_queue_than_of_a_short_one():
    class Counting(SqliteFrontier):
        most = 0

        def reprioritise(self, priorities):
            self.most = max(self.most, len(priorities))
            super().reprioritise(priorities)

    frontier = Counting.in_memory()
    site = from_home(interleaved(5000, (HOME + "{}", "x")), lambda url: (DULL, []))
    crawl(site, 30, frontier=frontier)
    assert 0 < frontier.most <= links_rescoring.SWEEP


def test_a_link_is_in_the_queue_before_its_batch_is_ranked():
    links = interleaved(600, (HOME + "{}", "x"))
    frontier = SqliteFrontier.in_memory()
    order = crawl(from_home(links, lambda url: (DULL, [Link(f"{url}/a")])), 410, frontier=frontier)
    assert frontier.unvisited([f"{order[-1]}/a"]) and frontier.queued() == len(links)
    assert 0 < sum(not link.hint for link in frontier.best(1000)) < 32


def test_what_was_learnt_survives_a_trip_through_json():
    links = interleaved(
        30, (HOME + "x/{}", "a"), (HOME + "y/{}", "b"), ("http://gone.test/{}", "c")
    )
    answers = {"x": (DULL, []), "y": (GOOD, [])}
    taught, resumed = AdaptivePolicy(TOPIC), AdaptivePolicy(TOPIC)
    crawl(from_home(links, lambda url: answers.get(url.split("/")[3])), 80, taught)
    resumed.restore(json.loads(json.dumps(taught.state())))
    hints = taught.reader.hints([(Origin(HOME), links[:3])])
    assert resumed.priorities(hints) == pytest.approx(taught.priorities(hints), rel=0.02)
    assert resumed.priorities(hints) != pytest.approx(AdaptivePolicy(TOPIC).priorities(hints))
    assert resumed.best_titles == taught.best_titles == [(0.9, "Rye loaf")]


@given(st.text(), st.text(), st.floats(0, 1), st.sampled_from([TOPIC, RECIPES]))
def test_any_link_gets_a_small_hint_and_a_priority_below_the_seeds(path, anchor, measure, topic):
    policy = AdaptivePolicy(topic)
    hints = policy.reader.hints([(Origin(HOME, *[measure] * 6), [Link(HOME + path, anchor)])])
    assert hints.nbytes < 110
    assert 0 < policy.priorities(hints)[0] < 1


@pytest.mark.parametrize(
    ("history", "queued", "worth", "says"),
    [
        ([True] * 100, 0, None, "would find no more"),
        ([True] * 5, 9, 5, "barely begun"),
        ([False] * 100, 9, 1, "try other terms"),
        ([True] * 50 + [False] * 950, 900, 0.5, "Relevant pages still to be found: hardly any"),
        ([True] * 50 + [False] * 450, 900, 0.5, "little more"),
        ([True] * 50 + [False] * 50, 900, 400, "probably find more"),
        ([True, False] * 50, 90, 12, "find more. Relevant pages still to be found: roughly "),
        ([True] * 50 + [False] * 450, 900, None, "little more"),
        ([False] * 99 + [True], 90, None, "probably find more"),
    ],
)
def test_outlook(history, queued, worth, says):
    assert says in outlook(history, queued, worth)
