"""What another process may ask of a running crawl."""

import threading

from genrecrawl.results.explain import explain
from genrecrawl.store import signals
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of
from tests.support import processes
from tests.support.crawls import ONE_AT_A_TIME, recipe


def endless(reached):
    def page(request):
        number = int(request.path.strip("/") or 0)
        if number >= 3:
            reached.set()
        return recipe(f"n{'x' * number}", [f"/{number + 1}"])

    return {"/robots.txt": "", "*": page}


def test_a_crawl_stops_when_asked_and_resumes(serve, crawl):
    reached = threading.Event()
    site = serve(endless(reached))
    process = crawl.start(site, settings={"DOWNLOAD_DELAY": 0.2})
    assert reached.wait(60)
    assert signals.is_locked(crawl.path)
    signals.ask_to_stop(crawl.path)
    ended = processes.finish(process)
    assert (ended.returncode, "it was interrupted" in ended.stderr) == (0, True)
    assert not signals.is_locked(crawl.path)
    before = len(crawl.pages())
    crawl(site, max_pages=before + 3)
    assert len(crawl.pages()) > before


def test_a_host_that_is_dropped_gives_no_more_requests_and_no_results(serve, crawl):
    reached = threading.Event()
    site = serve(endless(reached))
    process = crawl.start(site, settings={"DOWNLOAD_DELAY": 0.2, **ONE_AT_A_TIME})
    assert reached.wait(60)
    with Run.open(crawl.path) as run:
        run.set_dropped(host_of(site.url()), True)
        assert "no link is left" in processes.finish(process).stderr
        assert crawl.results() == []
        assert explain(run, site.url())["host_dropped"]
        run.set_labels({site.url(): True})
        assert [row["url"] for row in crawl.results()] == [site.url()]
        run.set_dropped(host_of(site.url()), False)
        assert len(crawl.results()) > 1
