import math

import pytest

from genrecrawl.steering.frontier import Candidate
from genrecrawl.steering.pacing import TIME_OUT, Pacer
from genrecrawl.steering.priority_floor import PriorityFloor, RecentHarvest
from genrecrawl.store.sqlite_frontier import SqliteFrontier

PAGE, OTHER = Candidate("http://a/page", 0), Candidate("http://a/other", 0)


def new_pacer(frontier):
    return Pacer(frontier, lambda host: (0.0, 4), retries=10, timeout=60, max_wait=300)


def fail_until_the_end(cause, status, meanwhile=None):
    """The waits between tries, and what becomes of the URL."""
    pacer, now, waits = new_pacer(SqliteFrontier.in_memory()), 1000.0, []
    while True:
        retry_at = pacer.failed(PAGE._replace(failures=len(waits)), now, cause, status, None)
        if retry_at in (None, math.inf):
            return waits, "kept" if retry_at else "dropped"
        waits.append(retry_at - now)
        now = retry_at
        if meanwhile:
            pacer.answered(meanwhile, now)


@pytest.mark.parametrize(
    ("cause", "status", "meanwhile", "waits", "fate"),
    [
        ("HTTP 500", 500, None, [0.5, 1, 2], "dropped"),
        ("HTTP 503", 503, OTHER, [0.5, 1, 2], "dropped"),
        ("HTTP 503", 503, None, [0.5, 1, 2, 4, 8, 8], "kept"),
        ("connection lost", None, OTHER._replace(failures=1), [0.5, 1, 2, 4, *[8] * 6], "dropped"),
        (TIME_OUT, None, None, [0.5], "kept"),
    ],
)
def test_a_url_is_retried_longer_when_the_fault_may_be_the_hosts(
    cause, status, meanwhile, waits, fate
):
    assert fail_until_the_end(cause, status, meanwhile) == (waits, fate)


def test_poor_links_wait_for_good_ones_unless_those_are_held():
    frontier = SqliteFrontier.in_memory(budget=8)
    frontier.add(Candidate(f"http://good/{number}", 0.8) for number in range(5))
    frontier.add(Candidate(f"http://poor/{number}", 0.1) for number in range(20))
    floor = PriorityFloor(frontier, new_pacer(frontier))
    floor.ratio = 0.5
    assert floor.at(1000, idle=True) == 0.4
    frontier.pace("good", 5000, width=1, backoff=True)
    assert floor.at(1000, idle=True) == -math.inf


def test_a_host_is_waited_for_only_while_it_yields_far_more_than_the_others():
    harvest = RecentHarvest()
    assert not harvest.others_do_as_well({"good"})
    for number in range(100):
        harvest.add("http://good/", number % 5 == 0)
        harvest.add(f"http://other{number}/", number % 10 == 0)
    assert harvest.others_do_as_well({"good"})
    for number in range(100):
        harvest.add("http://good/", number % 5 == 0)
        harvest.add(f"http://other{number}/", number == 50)
    assert not harvest.others_do_as_well({"good"})
