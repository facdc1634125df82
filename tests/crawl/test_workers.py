"""What only a shared frontier has to get right, and the merging of workers' runs."""

import time

import pytest

from genrecrawl.errors import UserError
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.steering.frontier import Candidate
from genrecrawl.store.redis.connection import Connection
from genrecrawl.store.run import Run
from genrecrawl.want.topic import Topic
from tests.support.crawls import recipe
from tests.support.services import free_port, wait_until

NOW = 1000.0
TOPIC = Topic("bread", ("recipe",), ("bread",))


def queue(frontier, *names):
    frontier.add(Candidate(f"http://{name}", 0.0) for name in names)
    frontier.flush()


def test_workers_share_leases_the_budget_and_each_hosts_pace(join):
    one, two = join(budget=3).frontier, join(budget=3).frontier
    queue(one, "a/1", "a/2", "b/1", "c/1")
    first = one.lease(NOW)
    assert two.lease(NOW).url == "http://b/1"
    one.pace("a", NOW + 9, width=4, backoff=True)
    one.settle(first)
    one.flush()
    two.pace("a", 0, width=4)
    assert two.lease(NOW).url == "http://c/1"
    assert one.lease(NOW + 9) is None
    assert one.remaining() == 0


def test_no_worker_quits_while_another_may_add_urls(join):
    one, two = join(), join()
    assert two.frontier.next_ready(NOW) is None
    one.set_busy(True)
    assert two.frontier.next_ready(NOW) is not None
    queue(one.frontier, "a/1")
    one.set_busy(False)
    lease = one.frontier.lease(NOW)
    assert two.frontier.next_ready(NOW) is not None
    one.frontier.settle(lease)
    one.frontier.flush()
    assert two.frontier.next_ready(NOW) is None


def test_a_silent_workers_lease_goes_to_another(join):
    dead, alive = join(lease_seconds=1).frontier, join().frontier
    queue(dead, "a/1")
    lease = dead.lease(NOW)
    dead._closed.set()  # its heartbeat stops
    assert wait_until(lambda: alive.lease(NOW)) == lease
    dead.settle(lease, sent=False)
    assert (dead.leased(), dead.spent()) == (1, 2)


def test_search_calls_are_counted_spaced_and_claimed_together(join):
    one, two = join(), join()
    assert one.spend_search(2, 500) == 0
    assert two.spend_search(2, 500) > 400
    assert one.spend_search(2, 500) is None
    assert (one.claim("query", 60), two.claim("query", 60)) == (True, False)
    one.seed_scores({"http://a/": 0.25})
    assert sorted(two.seed_scores({"http://b/": 0.5})) == [0.25, 0.5]


def test_a_worker_with_another_topic_is_refused(join):
    join(purpose="bread")
    with pytest.raises(UserError, match="another topic"):
        join(purpose="cake")


def test_an_unreachable_redis_is_named_without_its_password():
    with pytest.raises(UserError, match=r"Cannot reach Redis at 127\.0\.0\.1") as refusal:
        Connection(f"redis://:secret@127.0.0.1:{free_port()}", "test")
    assert "secret" not in str(refusal.value)


def test_merging_keeps_each_page_once_and_every_label(make_run, command, tmp_path):
    one = make_run({"http://a/1": recipe("a"), "http://a/2": recipe("b")}, TOPIC, "one")
    two = make_run({"http://a/2": recipe("c"), "http://a/3": recipe("d")}, TOPIC, "two")
    with Run.lock(two) as run:
        run.add_visit(Visit("http://a/1", Outcome.FAILED, time.time(), detail="time-out"))
        run.set_labels({"http://a/3": False})
    assert command("merge", one, two, "-o", tmp_path / "whole").returncode == 0
    with Run.open(tmp_path / "whole") as run:
        assert [page.title[-1] for page in run.pages()] == ["a", "c", "d"]
        assert (run.labels(), run.spec.topic) == ({"http://a/3": False}, TOPIC)
    assert "already exists" in command("merge", one, "-o", two).stderr
    other = make_run({"http://a/9": recipe()}, Topic("cake", (), ("cake",)), "other")
    assert "another topic" in command("merge", one, other, "-o", tmp_path / "no").stderr
    assert not (tmp_path / "no").exists()
