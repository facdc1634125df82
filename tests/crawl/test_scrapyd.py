"""Real scrapyd nodes that run the deployed egg, alone and as workers on real Redis."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from genrecrawl.store.run import Run
from tests.support import processes
from tests.support.crawls import TERMS, recipe
from tests.support.services import free_port, listens, wait_until
from tests.support.sites import html

BIN = Path(sys.executable).parent
CONFIG = "[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {}\npoll_interval = 0.1\nmax_proc = 4\n"


def bare_environment(**extra):
    """Jobs must find all that they need in the egg."""
    env = processes.environment(**extra)
    del env["SCRAPY_SETTINGS_MODULE"], env["PYTHONPATH"]
    return env


class Node:
    def __init__(self, folder):
        self.folder, port = folder, free_port()
        self.url = f"http://127.0.0.1:{port}/"
        (folder / "scrapyd.conf").write_text(CONFIG.format(port))
        self.process = subprocess.Popen(
            [BIN / "scrapyd", "--logfile", "scrapyd.log"],
            cwd=folder,
            env=bare_environment(),
            start_new_session=True,
        )
        wait_until(lambda: listens(port))

    def deploy(self, checkout, profile):
        config = checkout / "scrapy.cfg"
        shipped = (processes.ROOT / "scrapy.cfg").read_text()
        config.write_text(shipped.replace("http://127.0.0.1:6800/", self.url))
        env = bare_environment(SCRAPY_PROJECT=profile)
        subprocess.run([BIN / "scrapyd-deploy"], cwd=checkout, env=env, check=True)

    def call(self, endpoint, /, **fields):
        query = urlencode({"project": "genrecrawl"} | fields, doseq=True)
        url, body = (
            (f"{endpoint}.json", query.encode()) if fields else (f"{endpoint}.json?{query}", None)
        )
        answer = json.load(build_opener(ProxyHandler({})).open(self.url + url, body))
        assert answer["status"] == "ok", answer
        return answer

    def schedule(self, settings, **arguments):
        settings = [f"{name}={value}" for name, value in settings.items()]
        return self.call("schedule", spider="genre", setting=settings, **arguments)["jobid"]

    def jobs(self, state):
        return {job["id"]: job for job in self.call("listjobs")[state]}

    def log_when_done(self, job):
        wait_until(lambda: job in self.jobs("finished") or time.sleep(0.2))
        return (self.folder / "logs" / "genrecrawl" / "genre" / f"{job}.log").read_text()


@pytest.fixture
def start_node(tmp_path):
    checkout, nodes = tmp_path / "checkout", []
    unwanted = shutil.ignore_patterns(".*", "tests", "build", "__pycache__", "*.egg-info")

    def skipped(folder, names):  # the user's runs, but not the package of that name
        return unwanted(folder, names) | ({"runs"} if Path(folder) == processes.ROOT else set())

    shutil.copytree(processes.ROOT, checkout, ignore=skipped)

    def start(profile):
        (folder := tmp_path / f"node{len(nodes)}").mkdir()
        nodes.append(Node(folder))
        nodes[-1].deploy(checkout, profile)
        return nodes[-1]

    yield start
    for node in nodes:
        os.killpg(node.process.pid, signal.SIGKILL)
        node.process.wait()


def chain_of(size):
    """Each page links to the next three, so the queue keeps running nearly dry."""
    return {
        f"/{number or ''}": (recipe if number % 4 == 0 else html)(
            f"page{number}", [f"/{later}" for later in range(number + 1, min(size, number + 4))]
        )
        for number in range(size)
    }


def test_deploy_schedule_cancel_resume_and_export(start_node, serve, command, tmp_path):
    node, site = start_node("default"), serve(chain_of(40))
    settings = {"GENRECRAWL_RUNS_DIR": tmp_path / "runs", "GENRECRAWL_PROGRESS_SECONDS": 0.3}
    demo = node.schedule(settings, topic="demo")
    job = {"run": "bread", "seeds": site.url(), **TERMS}
    first = node.schedule(settings | {"DOWNLOAD_DELAY": 0.3}, **job)
    wait_until(lambda: len(site.paths) >= 4)
    node.call("cancel", job=first)
    log = node.log_when_done(first)
    assert "interrupted" in log
    assert log.count("requests/s") > 1
    assert "\r" not in log
    assert len(site.paths) < 40
    node.log_when_done(node.schedule(settings | {"DOWNLOAD_DELAY": 0}, **job, workers=2))
    assert sorted(site.paths) == sorted([*site.routes, "/sitemap.xml"])
    command("export", tmp_path / "runs" / "bread", "-o", tmp_path / "found.jsonl")
    assert len((tmp_path / "found.jsonl").read_text().splitlines()) == 10
    assert "7 sure" in node.log_when_done(demo)


def test_three_workers_on_two_nodes(start_node, redis_server, serve, command, tmp_path):
    nodes = [start_node("cluster"), start_node("cluster")]
    nodes.append(nodes[0])

    def share_a_crawl(name, sites, **arguments):
        settings = {
            "GENRECRAWL_REDIS_URL": redis_server.url,
            "GENRECRAWL_LEASE_SECONDS": 5,
            "DOWNLOAD_DELAY": 0.2,
            "CONCURRENT_REQUESTS": 2,
        }
        runs = [tmp_path / f"{name}{number}" for number in range(3)]
        job = {"crawl": name, "seeds": ",".join(site.url() for site in sites), **TERMS, **arguments}
        return runs, [
            node.schedule(settings, run=run, **job) for node, run in zip(nodes, runs, strict=True)
        ]

    def pages(run):
        if not Run.exists(run):
            return []
        with Run.open(run) as opened:
            return opened.page_urls()

    def gated_sites(name, size):
        """They answer once all workers are there, however slowly those start."""

        def gate(page):
            runs = [tmp_path / f"{name}{number}" for number in range(3)]
            return lambda _: (
                wait_until(lambda: all(map(Run.exists, runs))) and (time.sleep(0.1) or page)
            )

        return [
            serve({path: gate(page) for path, page in chain_of(size).items()}) for _ in range(6)
        ]

    sites = gated_sites("calm", 40)
    runs, jobs = share_a_crawl("calm", sites, max_pages=120, method="classic")
    for node, job in zip(nodes, jobs, strict=True):
        assert "budget of 120 requests is spent" in node.log_when_done(job)
    assert all(map(pages, runs))
    assert sum(len(site.paths) for site in sites) == 120
    for site in sites:
        assert max(Counter(seen.path for seen in site.log).values()) == 1
        assert min(later.time - earlier.time for earlier, later in pairwise(site.log)) >= 0.2

    sites = gated_sites("rough", 25)
    runs, jobs = share_a_crawl("rough", sites, method="adaptive")
    wait_until(lambda: len(pages(runs[0])) >= 3)
    os.kill(nodes[0].jobs("running")[jobs[0]]["pid"], signal.SIGKILL)
    wait_until(lambda: sum(len(site.paths) for site in sites) >= 50)
    redis_server.kill()
    time.sleep(1)
    redis_server.start()
    for node, job in zip(nodes[1:], jobs[1:], strict=True):
        assert "no link is left" in node.log_when_done(job)
    assert command("merge", *runs, "-o", tmp_path / "whole").returncode == 0
    assert sorted(pages(tmp_path / "whole")) == sorted(
        site.url(path) for site in sites for path in site.routes
    )
    assert command("report", tmp_path / "whole", "-o", tmp_path / "report.html").returncode == 0
