"""The frontier's contract. Every implementation passes the same tests."""

import math
import uuid

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from genrecrawl.page.visit import Source
from genrecrawl.steering.frontier import REDIRECT_PRIORITY, Candidate, Hop
from genrecrawl.store.sqlite_frontier import SqliteFrontier

NOW = 1000.0


@pytest.fixture(params=["sqlite", "redis"])
def new_frontier(request):
    """new_frontier(budget) gives an empty frontier."""
    if request.param == "sqlite":
        return SqliteFrontier.in_memory
    join = request.getfixturevalue("join")
    return lambda budget: join(uuid.uuid4().hex, budget=budget).frontier


@pytest.fixture
def frontier(new_frontier):
    return new_frontier(1000)


def at(name, priority=0.0, **fields):
    """`at("a/1")` is page 1 of host a."""
    return Candidate(f"http://{name}", priority, **fields)


def names(candidates):
    return [candidate.url.removeprefix("http://") for candidate in candidates]


def drain(frontier, now=NOW):
    leases = []
    while lease := frontier.lease(now):
        leases.append(lease)
        frontier.settle(lease)
    return names(leases)


def test_highest_priority_first_and_ties_in_order_of_arrival(frontier):
    frontier.add([at("b/2"), at("a/9", 0.5), at("a/1"), at("b/1", 0.5), at("c/1", 0.7)])
    assert names(frontier.best(3)) == ["c/1", "a/9", "b/1"]
    assert drain(frontier) == ["c/1", "a/9", "b/1", "b/2", "a/1"]


def test_a_lease_is_the_candidate_as_it_was_queued(frontier):
    queued = at("a/1", 0.25, source=Source.SEARCH, found_on="é", depth=3, hint=b"\0\xff")
    frontier.add([queued])
    assert frontier.lease(NOW) == queued


def test_a_queued_url_only_rises_and_keeps_its_origin(frontier):
    frontier.add([at("a/1", 0.5, found_on="first", hint=b"1")])
    frontier.add([at("a/1", 0.6, found_on="second", hint=b"2"), at("a/1", 0.1, hint=b"3")])
    assert frontier.best(5) == [at("a/1", 0.6, found_on="first", hint=b"2")]


def test_a_visited_url_is_never_queued_again(frontier):
    frontier.add([at("a/1"), at("b/1"), at("c/1")])
    frontier.settle(frontier.lease(NOW))
    frontier.lease(NOW)
    frontier.add([at("a/1", 1), at("b/1", 1)])
    urls = [candidate.url for candidate in map(at, ["a/1", "b/1", "c/1", "d/1"])]
    assert frontier.unvisited(urls) == urls[2:]
    assert (frontier.queued(), frontier.leased()) == (1, 1)


def test_the_budget_counts_leases_and_takes_back_what_was_not_sent(new_frontier):
    frontier = new_frontier(2)
    frontier.add([at("a/1"), at("b/1"), at("c/1"), at("d/1")])
    first, second = frontier.lease(NOW), frontier.lease(NOW)
    assert frontier.lease(NOW) is None
    frontier.settle(first, sent=False)
    frontier.release(second, sent=True, retry_at=NOW)
    assert (frontier.spent(), frontier.remaining()) == (1, 1)
    assert frontier.lease(NOW) == at("b/1", failures=1)
    assert frontier.lease(NOW) is None


def test_a_failed_url_rests_while_its_host_goes_on(frontier):
    frontier.add([at("a/1", 1), at("a/2")])
    frontier.release(frontier.lease(NOW), sent=True, retry_at=NOW + 3)
    frontier.add([at("a/1", 1)])
    assert drain(frontier) == ["a/2"]
    assert (frontier.queued(), frontier.next_ready(NOW)) == (1, NOW + 3)
    assert drain(frontier, NOW + 3) == ["a/1"]


def test_ending_a_lease_twice_changes_nothing(frontier):
    frontier.add([at("a/1")])
    lease = frontier.lease(NOW)
    frontier.settle(lease)
    frontier.release(lease, sent=False)
    assert (frontier.queued(), frontier.leased(), frontier.spent()) == (0, 0, 1)


def test_a_host_has_one_lease_until_it_is_widened(frontier):
    frontier.add([at("a/1", 1), at("a/2", 1), at("a/3", 1), at("b/1")])
    assert names([frontier.lease(NOW), frontier.lease(NOW)]) == ["a/1", "b/1"]
    frontier.pace("a", 0, width=2)
    assert names([frontier.lease(NOW)]) == ["a/2"]
    assert frontier.lease(NOW) is None


def test_a_waiting_host_lets_others_pass_unless_strict(frontier):
    frontier.add([at("a/1", 1), at("b/1")])
    frontier.pace("a", NOW + 5, width=1)
    assert frontier.lease(NOW, strict=True) is None
    assert frontier.lease(NOW, floor=0.5) is None
    assert drain(frontier) == ["b/1"]
    assert frontier.next_ready(NOW) == NOW + 5
    assert drain(frontier, NOW + 5) == ["a/1"]
    assert frontier.next_ready(NOW + 5) is None


def test_a_backoff_holds_up_neither_a_strict_order_nor_the_threshold(frontier):
    frontier.add([at("a/1", 1, source=Source.SEED), at("b/1", 1, source=Source.SEED)])
    frontier.pace("a", NOW + 5, width=1, backoff=True)
    assert (frontier.open_seeds(), frontier.waiting_hosts(NOW)) == (1, ["a"])
    frontier.settle(frontier.lease(NOW, strict=True))
    assert frontier.open_seeds() == 0


@pytest.mark.parametrize(
    ("replace", "order"), [(False, ["a/4", "a/3", "a/2"]), (True, ["a/3", "a/4", "a/2"])]
)
def test_siblings_through_any_parent_are_boosted(frontier, replace, order):
    frontier.add([at("a/1", 1), at("a/2"), at("a/3"), at("a/4", 0.9)])
    frontier.add_family("http://p/", ["http://a/1", "http://a/3"])
    frontier.add_family("http://q/", ["http://a/1", "http://a/4"])
    frontier.add_family("http://r/", ["http://a/2", "http://a/3"])
    lease = frontier.lease(NOW)
    frontier.boost_siblings(lease.url, 0.5, replace=replace)
    frontier.settle(lease)
    assert drain(frontier) == order


def test_a_redirects_target_inherits_its_siblings(frontier):
    frontier.add([at("a/old", 1), at("a/other"), at("a/sibling")])
    frontier.add_family("http://p/", ["http://a/old", "http://a/sibling"])
    target = at("b/new", REDIRECT_PRIORITY, hop=Hop(1, "http://b/new?utm_source=x"))
    frontier.redirect(frontier.lease(NOW), target)
    assert frontier.lease(NOW) == target
    frontier.boost_siblings(target.url, 0.5)
    assert drain(frontier) == ["a/sibling", "a/other"]


@pytest.mark.parametrize(("again", "left"), [(False, []), (True, ["a/1"])])
def test_a_redirect_back_is_followed_only_when_asked(frontier, again, left):
    frontier.add([at("a/1")])
    target = at("a/1", REDIRECT_PRIORITY, hop=Hop(1, "http://a/1"))
    frontier.redirect(frontier.lease(NOW), target, again=again)
    assert drain(frontier) == left


def test_reprioritising_spares_seeds(frontier):
    frontier.add([at("a/seed", 1, source=Source.SEED), at("a/1", 0.9), at("b/1", 0.1)])
    frontier.reprioritise(
        {"http://a/seed": 0, "http://a/1": 0.2, "http://b/1": 0.3, "http://x/": 1}
    )
    assert drain(frontier) == ["a/seed", "b/1", "a/1"]


def test_a_sweep_passes_every_queued_url_and_starts_again(frontier):
    frontier.add([at(f"a/{number}") for number in range(10)])
    frontier.settle(frontier.lease(NOW))
    swept = [
        name for _ in range(12) for name in names(Candidate(*row[:2]) for row in frontier.sweep(4))
    ]
    assert set(swept) == {f"a/{number}" for number in range(1, 10)}
    assert len(swept) >= 18


URLS = st.sampled_from([f"http://{host}/{number}" for host in "abc" for number in range(4)])
ACTIONS = st.tuples(
    st.sampled_from(["add", "add", "move", "visit", "retry"]),
    URLS,
    st.sampled_from([0.0, 0.25, 0.5, 1.0]),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(ACTIONS, max_size=60))
def test_it_acts_like_a_list_that_is_sorted_at_every_step(new_frontier, actions):
    frontier, queue, visited = new_frontier(1000), {}, set()
    for action, url, priority in actions:
        if action == "add":
            frontier.add([Candidate(url, priority)])
            if url not in visited:
                queue[url] = max(priority, queue.get(url, -math.inf))
        elif action == "move":
            frontier.reprioritise({url: priority})
            if url in queue:
                queue[url] = priority
        elif queue:
            lease = frontier.lease(NOW)
            assert lease.url == max(queue, key=queue.get)
            if action == "retry":
                frontier.release(lease, sent=False)
            else:
                frontier.settle(lease)
                visited.add(lease.url)
                del queue[lease.url]
        assert (frontier.queued(), frontier.spent()) == (len(queue), len(visited))


def test_a_redirect_that_set_a_cookie_is_followed_again(frontier):
    frontier.add([at("a/gate", 1), at("a/page")])
    frontier.redirect(frontier.lease(NOW), at("b/", 0, hop=Hop(1, "http://b/", True)))
    frontier.redirect(frontier.lease(NOW), at("a/gate", 2, hop=Hop(1, "http://a/gate")))
    assert drain(frontier) == ["a/gate", "b/"]
