import asyncio
import json

import pytest

from genrecrawl.crawl.loop import searching
from genrecrawl.steering.policy import Hit, Query
from genrecrawl.steering.scope import Scope
from genrecrawl.steering.search.services.base import (
    DoubtfulEmpty,
    Refusal,
    SearchError,
    SearchService,
)
from genrecrawl.store.run import Run
from genrecrawl.store.shared_state import SharedCrawlState

QUERY, HITS = Query("rye recipe"), [Hit("http://a.example/")]
DOUBT = DoubtfulEmpty("refused", 0.0)


class Scripted(SearchService):
    """Gives its answers in turn, and the last one for ever."""

    name, least_gap = "scripted", 0.0

    def __init__(self, answers):
        super().__init__(print)
        self.answers, self.asked = answers, []

    def _ask(self, query):
        answer = self.answers[min(len(self.asked), len(self.answers) - 1)]
        self.asked.append(query)
        if isinstance(answer, Exception):
            raise answer
        return answer


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(searching, "FIRST_COOL_DOWN", 0.005)
    monkeypatch.setattr(searching, "MAX_WAIT", 0.3)
    with Run.create(tmp_path / "run", None) as run:
        yield run


def searcher(run, *answers, shared=None):
    shared = shared or SharedCrawlState(run)
    return searching.Searcher(Scripted(answers), run, shared, Scope([], []), None, 0.0)


def ask(searcher):
    return asyncio.run(searcher.search_patiently(QUERY))


@pytest.mark.parametrize("error", [DOUBT, Refusal("429", 0.0)])
def test_a_refusal_is_waited_out(run, error):
    patient = searcher(run, *[error] * 4, HITS)
    assert (ask(patient), patient.failure) == (HITS, None)


@pytest.mark.parametrize("error", [DOUBT, SearchError("503", 0.0), SearchError("bad key")])
def test_a_lasting_failure_ends_the_wait_and_is_not_cached(run, error):
    failing = searcher(run, error)
    assert (ask(failing), failing.failure, failing.answered()) == (None, error, set())
    assert failing.calls < 10
    assert ask(searcher(run, HITS)) == HITS


def test_only_an_idle_crawl_waits_out_a_cool_down(run, monkeypatch):
    monkeypatch.setattr(searching, "MAX_WAIT", 60)
    refused = searcher(run, Refusal("429", 50.0))
    assert asyncio.run(refused.search(QUERY)) is None
    assert (refused.ready(idle=False), refused.ready(idle=True)) == (False, True)
    assert refused.calls_left()


def test_a_query_without_hits_does_not_hold_up_a_working_service(run):
    working = searcher(run, DOUBT, HITS, DOUBT)
    assert (ask(working), working.failure, working.answered()) == ([], None, set())
    assert working.service.asked == [QUERY, Query("rye"), QUERY]


def test_a_certain_empty_answer_is_cached(run):
    assert ask(searcher(run, [])) == ask(searcher(run, HITS)) == []


def test_an_empty_answer_of_the_first_release_is_asked_again(run):
    run.db.execute("INSERT INTO searches VALUES ('scripted', ?, ?, '[]')", QUERY)
    resumed = searcher(run, HITS)
    assert resumed.answered() == set()
    assert ask(resumed) == HITS


def test_workers_share_answers_but_no_refusal(run, join):
    one, two = join(), join()
    one.share(json.dumps(["scripted", *QUERY]), b"[]")  # as the first release left a refusal
    assert asyncio.run(searcher(run, DOUBT, shared=one).search(QUERY)) is None
    assert ask(searcher(run, HITS, shared=two)) == HITS
    run.db.execute("DELETE FROM searches")
    assert ask(searcher(run, DOUBT, shared=one)) == HITS
