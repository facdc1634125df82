"""The monitor against loopback sites. One process makes all calls, as start-up would dominate."""

import json
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from genrecrawl.crawl.monitor.plan import MonitorOptions
from genrecrawl.errors import UserError
from genrecrawl.published.revisit.adaptive import AdaptiveRevisits
from genrecrawl.store.history import History, summary
from genrecrawl.store.run import Run
from genrecrawl.want.arguments import Arguments
from genrecrawl.want.topic import Topic
from tests.support import processes
from tests.support.sites import Reply, in_turn, redirect

TOPIC = Topic("courses", ("course", "syllabus"), ("database", "sql"))
TODAY = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0) + timedelta(days=1)
CALLER = """
import asyncio, json, sys
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.utils.project import get_project_settings
from scrapy.utils.reactor import install_reactor

async def serve():
    for line in sys.stdin:
        settings = get_project_settings()
        settings.setdict({"DOWNLOAD_DELAY": 0}, "cmdline")
        runner = AsyncCrawlerRunner(settings)
        crawler = runner.create_crawler("monitor")
        await runner.crawl(crawler, **json.loads(line))
        print(json.dumps(str(crawler.spider.failure or "")), flush=True)

install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")
from twisted.internet import reactor
asyncio.ensure_future(serve()).add_done_callback(lambda done: (reactor.stop(), done.result()))
reactor.run()
"""


def course(text, extra=""):
    return (
        "<html><head><title>Database course</title></head><body><main><h1>Syllabus</h1>"
        f"<p>This database course teaches SQL. {text}</p></main>{extra}</body></html>"
    )


def day(number):
    return (TODAY + timedelta(days=number)).isoformat()


@pytest.fixture(scope="module")
def monitor():
    """monitor(run, day, **arguments) makes one call, and gives its error message if any."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", CALLER], env=processes.environment(), **pipes
    ) as caller:

        def call(run, number, **arguments):
            request = {"run": str(run), "now": day(number), **arguments}
            print(json.dumps(request), file=caller.stdin, flush=True)
            return json.loads(caller.stdout.readline())

        yield call
        caller.kill()


@pytest.fixture
def collection(serve, make_run):
    """collection({path: html}) gives a site with these pages, and a run that holds them."""

    def make(pages):
        site = serve(dict(pages))
        stored = {site.url(path): markup for path, markup in pages.items()}
        path = make_run(stored, TOPIC, method="classic", threshold=0.1)
        with Run.open(path) as run:
            run.put("named_hosts", [site.host])
        return site, path

    return make


@pytest.fixture
def exported(command, tmp_path):
    def export(run, *options):
        assert command("export", run, "-o", tmp_path / "out.jsonl", *options).returncode == 0
        rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
        return {"/" + row["url"].split("/", 3)[3]: row for row in rows}

    return export


def events(path):
    with Run.open(path) as run:
        return [("/" + news.url.split("/", 3)[3], news.event) for news in History(run).changes()]


class Changing:
    """Pages that change at known rates, and answer conditional requests."""

    def __init__(self, rates):
        self.rates = np.array(rates)
        self.versions = np.zeros(len(rates), int)
        self.rng = np.random.default_rng(1)
        self.not_modified = 0

    def pages(self):
        return {f"/{page}": course(f"Page {page}, edition 0.") for page in range(len(self.rates))}

    def pass_days(self, days):
        self.versions += self.rng.poisson(self.rates * days)

    def __call__(self, request):
        page = int(request.path[1:])
        tag = f'"{self.versions[page]}"'
        if request.headers.get("If-None-Match") == tag:
            self.not_modified += 1
            return Reply(status=304, headers={"ETag": tag})
        return Reply(course(f"Page {page}, edition {self.versions[page]}."), headers={"ETag": tag})


def test_it_recovers_rates_with_304s_and_visits_as_the_policy_says(collection, monitor, command):
    web = Changing([0.0] * 6 + [0.05] * 12 + [0.3] * 6)
    site, run = collection(web.pages())
    site.routes = {"*": web}
    monitor(run, 0)
    with Run.open(run) as opened:
        watched = History(opened).watched()
    twin = AdaptiveRevisits(np.zeros(24, int), watched.first_seen)
    start = TODAY.timestamp() / 86_400
    twin.observe(np.arange(24), start, np.zeros(24, bool))
    known, visits = web.versions.copy(), np.zeros(24, int)

    for number in range(2, 162, 2):
        web.pass_days(2)
        site.log.clear()
        assert monitor(run, number, max_pages=10) == ""
        visited = np.array([int(path[1:]) for path in site.paths])
        priorities = twin.priorities(start + number)
        assert len(set(visited)) == len(visited) == 10
        assert priorities[visited].min() >= np.delete(priorities, visited).max() * 0.999
        twin.observe(visited, start + number, known[visited] != web.versions[visited])
        known[visited] = web.versions[visited]
        visits[visited] += 1

    rows = json.loads(command("changes", run, "--json").stdout)["rates"]
    rates = np.array(
        [row["rate"] for row in sorted(rows, key=lambda r: int(r["url"].split("/")[3]))]
    )
    assert not rates[:6].any()
    assert rates[6:18].mean() == pytest.approx(0.05, rel=0.25)
    assert rates[18:].mean() == pytest.approx(0.3, rel=0.25)
    assert visits[:6].mean() < visits[6:18].mean() < visits[18:].mean()
    assert web.not_modified > 400
    simulated = json.loads(command("revisit", run, "--budget", 3, "--json").stdout)
    assert (simulated["model"], simulated["pages"]) == ("poisson", 24)


def test_a_new_version_is_scored_exported_and_shown(collection, monitor, exported, command):
    cake = "<title>Cake</title><p>Flour, eggs and sugar make a sponge.</p>"
    site, run = collection({"/a": course("The exam is on Monday."), "/b": cake, "/c": course("C.")})
    assert set(exported(run)) == {"/a", "/c"}
    site.routes |= {"/a": course("The exam is on Friday."), "/b": course("No cake."), "/c": cake}
    monitor(run, 1)

    rows = exported(run)
    assert set(rows) == {"/a", "/b"}
    assert "Friday" in rows["/a"]["text"]
    shown = command("diff", run, "--since", day(1), site.url("/a")).stdout
    assert "-This database course teaches SQL. The exam is on Monday." in shown
    assert "+This database course teaches SQL. The exam is on Friday." in shown
    assert len(json.loads(command("diff", run, "--json").stdout)["changes"]) == 3
    assert command("diff", run, "--since", day(2)).stdout == "Nothing has changed.\n"


def test_only_due_pages_are_visited(collection, monitor):
    site, run = collection({"/a": course("A."), "/b": course("B.")})
    for number, arguments, requests in (
        (0, {}, 2),
        (0.001, {}, 0),
        (0.002, {"due": 0}, 2),
        (9, {}, 2),
    ):
        site.log.clear()
        assert monitor(run, number, **arguments) == ""
        assert len(site.paths) == requests


def test_clocks_and_adverts_count_only_in_the_published_mode(collection, monitor):
    def page(number):
        return course("Same.", f"<p>Now: 10:0{number}:17</p><aside>Buy thing {number}</aside>")

    site, run = collection({"/a": page(0), "/b": course("Same.")})
    site.routes = {"/a": page(1), "/b": course("Same.").replace("<p>", "\n\t <p>")}
    monitor(run, 1)
    assert events(run) == []
    monitor(run, 2, mode="published")
    assert events(run) == [("/a", "changed")]


def test_the_published_mode_visits_the_same_hundred_daily(collection, monitor):
    site, run = collection({f"/{page}": course(page) for page in range(130)})
    visited = []
    for number in 0, 0.2, 1:
        site.log.clear()
        monitor(run, number, mode="published")
        visited.append(sorted(site.paths))
    assert (len(set(visited[0])), visited[1], visited[2]) == (100, [], visited[0])


def test_last_modified_is_sent_back(collection, monitor):
    stamp = "Mon, 01 Jan 2024 00:00:00 GMT"
    site, run = collection({"/a": course("A.")})
    site.routes["/a"] = in_turn(
        Reply(course("A."), headers={"Last-Modified": stamp}), Reply(status=304)
    )
    for number in range(3):
        monitor(run, number, due=0)
    assert site.log[-1].headers["If-Modified-Since"] == stamp


def test_an_error_is_a_missing_observation(collection, monitor, exported):
    site, run = collection({"/a": course("A."), "/b": course("B."), "/c": course("C.")})
    good = dict(site.routes)
    site.routes = {"/a": Reply("Oops", 500), "/b": Reply("No", 403), "/c": redirect("/c")}
    monitor(run, 1)
    assert set(exported(run, "--all")) == {"/a", "/b", "/c"}
    with Run.open(run) as opened:
        assert History(opened).change_log().always_failed == 3
    site.routes = good
    monitor(run, 9)
    with Run.open(run) as opened:
        log = History(opened).change_log()
        assert summary(opened)["errors"] == 3
    assert (log.visits.tolist(), len(log.changes.page)) == ([1, 1, 1], 0)
    assert (log.watched > 8).all()
    assert log.always_failed == 0


def test_a_page_goes_and_comes_back(collection, monitor, exported, command):
    site, run = collection({path: course(path) for path in ("/lost", "/removed", "/slip")})
    site.routes = {
        "/removed": Reply(status=410),
        "/slip": in_turn(Reply(status=404), course("/slip")),
    }
    monitor(run, 1)
    assert set(exported(run, "--all")) == {"/slip"}
    assert sorted(site.paths) == ["/lost", "/lost", "/removed", "/slip", "/slip"]

    site.routes["/lost"] = course("Found again.")
    monitor(run, 3)
    assert set(exported(run, "--all")) == {"/slip", "/lost"}
    assert events(run) == [("/removed", "gone"), ("/lost", "gone"), ("/lost", "back")]
    assert "-This database course teaches SQL. /lost" in command("diff", run, "-p").stdout


def test_a_new_noindex_is_obeyed(collection, monitor, exported):
    site, run = collection({"/a": course("A."), "/b": course("B.")})
    site.routes["/a"] = Reply(course("A."), headers={"X-Robots-Tag": "noindex"})
    monitor(run, 1)
    assert set(exported(run)) == {"/b"}


def test_a_host_that_must_wait_leaves_its_budget_to_others(serve, make_run, monitor):
    busy, free = (serve({"*": course("Same.")}) for _ in range(2))
    run = make_run({site.url(f"/{n}"): course("Same.") for site in (busy, free) for n in range(4)})
    with Run.open(run) as opened:
        opened.put("named_hosts", [busy.host, free.host])
    busy.routes["/robots.txt"] = Reply(status=503, headers={"Retry-After": 3600})
    assert monitor(run, 1, max_pages=3) == ""
    assert (busy.paths, len(free.paths)) == ([], 3)


def test_a_page_that_scripts_fail_to_fill_is_no_change(collection, monitor, exported):
    site, run = collection({"/a": course("As rendered.")})
    site.routes["/a"] = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
    assert monitor(run, 1, render="auto") == ""
    assert ("/app.js" in site.paths, events(run)) == (True, [])
    assert "As rendered." in exported(run)["/a"]["text"]


def test_a_lasting_redirect_is_a_move(collection, monitor, exported):
    site, run = collection({path: course(path) for path in ("/old", "/away", "/merged", "/kept")})
    with Run.open(run) as opened:
        opened.set_labels({site.url("/old"): False})
    site.routes |= {
        "/old": redirect("/step", 301),
        "/step": redirect("/new", 308),
        "/new": course("/old"),
        "/away": redirect("/today", 302),
        "/today": course("For today."),
        "/merged": redirect("/kept", 301),
    }
    monitor(run, 1)
    rows = exported(run, "--all")
    assert set(rows) == {"/new", "/away", "/kept"}
    assert "For today." in rows["/away"]["text"]
    assert not rows["/new"]["relevant"]
    assert sorted(events(run)) == [("/away", "changed"), ("/merged", "moved"), ("/old", "moved")]

    site.log.clear()
    monitor(run, 2, due=0)
    assert sorted(site.paths) == ["/away", "/kept", "/new", "/today"]


def test_it_obeys_robots_and_the_address_guard(collection, serve, monitor):
    site, run = collection({path: course(path) for path in ("/a", "/b", "/c", "/d")})
    unnamed = serve({"*": course("Private.")})
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /a"
    site.routes["/b"] = redirect(unnamed.url("/"), 301)
    monitor(run, 1, max_pages=3, policy="uniform")
    assert (sorted(site.paths), unnamed.log, events(run)) == (["/b", "/c", "/d"], [], [])


def test_retry_after_outlasts_the_call(collection, monitor):
    site, run = collection({"/a": course("A.")})
    site.routes["/a"] = Reply(status=429, headers={"Retry-After": 3600})
    monitor(run, 1)
    assert "must wait" in monitor(run, 1.01)
    assert site.paths == ["/a"]


def test_killing_it_loses_no_version(collection, monitor, scrapy, tmp_path):
    site, run = collection({f"/{page}": course(f"First {page}.") for page in range(12)})
    halfway = threading.Event()

    def stall_halfway(request):
        if len(site.paths) > 6:
            halfway.set()
            site.closing.wait()
        return course(f"Second {request.path}.")

    site.routes = {"*": stall_halfway}
    arguments = processes.crawl_arguments("monitor", {"CONCURRENT_REQUESTS": 1}, run=run)
    first = processes.start(*arguments, cwd=tmp_path)
    try:
        assert halfway.wait(120)
        second = scrapy(*arguments)
    finally:
        first.kill()
        first.communicate()
    assert (second.returncode, "Another process" in second.stderr) == (2, True)
    assert len(events(run)) == 6

    site.routes = {"*": lambda request: course(f"Third {request.path}.")}
    monitor(run, 9)
    with Run.open(run) as opened:
        history = History(opened)
        numbers = {number for news in history.changes() for number in (news.old, news.new)}
        bodies = [history.version(number).body for number in numbers]
    counts = [sum(word in body for body in bodies) for word in (b"First", b"Second", b"Third")]
    assert counts == [12, 6, 12]


def test_it_follows_a_crawl_and_feeds_new_versions(serve, scrapy, tmp_path):
    site = serve({"/": course("Before.")})
    topic = {"genre": "course,syllabus", "content": "database,sql", "seeds": site.url()}
    assert scrapy(*processes.crawl_arguments(run="run", max_pages=1, **topic)).returncode == 0
    site.routes["/"] = course("After.")
    done = scrapy(*processes.crawl_arguments("monitor", run="run"), "-O", "new.jsonl")
    assert (done.returncode, "1 changed" in done.stderr) == (0, True), done.stderr
    assert "After." in json.loads((tmp_path / "new.jsonl").read_text())["text"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"due": "often"}, "not a chance"),
        ({"now": "03/04/2026"}, "not a clear date"),
        ({"policy": "azzar"}, "Did you mean 'azar'"),
        ({"mode": "published", "due": 0}, "Leave out due="),
    ],
)
def test_mistaken_arguments_get_a_message(given, message):
    with pytest.raises(UserError, match=message):
        MonitorOptions.read(Arguments(given, given))
