"""Kills, a full disk and broken parts: nothing is lost, and nothing hangs."""

import json
import random
import resource
import signal
import threading
import time
from collections import Counter
from types import SimpleNamespace

from scrapy.exceptions import DropItem

from tests.support import processes
from tests.support.crawls import recipe
from tests.support.sites import Reply, html, in_turn


def tree(size):
    """Each page is linked from one other alone, so a lost link loses a branch."""
    rng = random.Random(1)
    routes = {}
    for number in range(size):
        children = [f"/{child}" for child in range(3 * number + 1, min(size, 3 * number + 4))]
        text = " ".join("".join(rng.choices("abcdefghij", k=7)) for _ in range(300))
        routes[f"/{number}"] = html(text + " bread recipe" * (number % 5 == 0), children)
    return routes


def wait_for(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.002)


def test_kills_at_random_moments_lose_nothing_and_store_nothing_twice(serve, crawl):
    site, rng = serve(tree(400)), random.Random(7)
    for sent in signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGKILL:
        process = crawl.start(site.url("/0"), method="classic")
        goal = len(site.log) + rng.randrange(1, 60)
        wait_for(lambda goal=goal: len(site.log) >= goal, process)
        time.sleep(rng.random() / 100)
        process.send_signal(sent)
        ended = processes.finish(process)
        assert sent != signal.SIGINT or "interrupted" in ended.stderr
    assert len(crawl.pages()) < 400
    crawl(site.url("/0"))
    assert sorted(crawl.pages()) == sorted(map(site.url, site.routes))
    assert len(site.paths) <= 400 + 5 * 4  # only the requests under way are sent again


def test_a_full_disk_ends_the_crawl_and_leaves_a_run_that_resumes(serve, crawl):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    site = serve(tree(300))
    ended = crawl(site.url("/0"), status=2, popen={"preexec_fn": small_disk})
    assert "Cannot write to" in ended.stderr
    assert "Traceback" not in ended.stderr
    assert 0 < len(crawl.pages()) < 300
    crawl(site.url("/0"))
    assert sorted(crawl.pages()) == sorted(map(site.url, site.routes))


class Faulty:
    """As a pipeline, and as a spider middleware."""

    def process_item(self, item):
        self.process_spider_input(SimpleNamespace(url=item["url"]))
        return item

    def process_spider_input(self, response):
        if response.url.endswith("raise"):
            raise ValueError("broken on purpose")
        if response.url.endswith("drop"):
            raise DropItem


def test_errors_time_outs_and_broken_pipelines_hang_nothing(serve, crawl):
    def cut(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n<p>Half")

    names = ["missing", "raise", "drop", "stall", "reset", "cut", "last"]
    for place in "SPIDER_MIDDLEWARES", "ITEM_PIPELINES":
        site = serve(
            {
                "/": html("Index", names),
                "/missing": Reply(status=404),
                "/stall": lambda request: request.server.closing.wait(60) and None,
                "/reset": in_turn(None, html("after a reset")),
                "/cut": in_turn(cut, html("whole")),
                "*": lambda request: recipe(request.path[1:]),
            }
        )
        settings = {
            place: json.dumps({f"{__name__}.Faulty": 900}),
            "CONCURRENT_REQUESTS": 1,
            "DOWNLOAD_TIMEOUT": 2,
            "RETRY_TIMES": 1,
        }
        crawl.path = crawl.folder / place
        crawl(site, settings=settings)
        assert Counter(site.paths) == Counter(["/", *(f"/{name}" for name in names + names[3:6])])
        assert {site.url("/reset"), site.url("/cut"), site.url("/last")} <= set(crawl.pages())
        assert crawl.visits()[site.url("/stall")].detail == "time-out"
        assert crawl.visits()[site.url("/raise")].outcome == (
            "failed" if "SPIDER" in place else "page"
        )


def test_a_second_crawl_is_refused_but_reading_works(serve, crawl, command):
    go_on = threading.Event()
    site = serve({"/": recipe("a", ["/b"]), "/b": lambda request: go_on.wait(100) and html("b")})
    process = crawl.start(site)
    try:
        wait_for(lambda: "/b" in site.paths, process)
        assert "Another process" in crawl(site, status=2).stderr
        assert command("export", crawl.path, "-o", crawl.folder / "a.jsonl").returncode == 0
        assert command("report", crawl.path, "-o", crawl.folder / "a.html").returncode == 0
    finally:
        go_on.set()
    assert processes.finish(process).returncode == 0
    assert json.loads((crawl.folder / "a.jsonl").read_text())["url"] == site.url()
