"""`workers=N`: the same run, with the pages parsed in other processes."""

import os
import signal
import subprocess

import pytest

from genrecrawl.store.run import Run
from tests.support import processes
from tests.support.crawls import recipe
from tests.support.services import wait_until
from tests.support.sites import Reply, html


def routes(size):
    pages = {f"/{n}": recipe(f"r{n}") if n % 2 else html(f"Note {n}") for n in range(size)}
    return pages | {"/": html("Index", list(pages))}


def workers_of(process):
    listed = subprocess.run(
        ["pgrep", "-P", str(process.pid), "-f", "spawn_main"], capture_output=True
    )
    return [int(word) for word in listed.stdout.split()]


@pytest.mark.parametrize("method", ["adaptive", "classic"])
def test_the_run_is_the_same_as_without_workers(serve, crawl, tmp_path, method):
    nested = '<script type="application/ld+json">' + '{"a":' * 700 + "1" + "}" * 700 + "</script>"
    odd = {
        "/moved": Reply(status=301, headers={"Location": "/target"}),
        "/target": Reply(f"<title>Pão</title><p>Receita de pão{nested}".encode("cp1252")),
        "/gone": Reply(status=404),
    }
    site, stored = serve(routes(12) | odd), []
    for workers in 1, 2:
        run = tmp_path / f"by-{workers}"
        seeds = map(site.url, ["/", "/moved", "/gone"])
        ended = crawl(*seeds, run=run, workers=workers, method=method, extra=["-O", "rows.csv"])
        assert "Traceback" not in ended.stderr
        assert "Knead the bread" in (tmp_path / "rows.csv").read_text()
        with Run.open(run) as opened:
            visits = {v.url: (v.outcome, v.body) for v in opened.visits(bodies=True)}
            stored.append((visits, {url: opened.features(url) for url in opened.page_urls()}))
    assert stored[0] == stored[1]
    assert len(stored[0][1]) == 14


def test_a_killed_worker_loses_no_page(serve, crawl):
    site = serve(routes(40))
    process = crawl.start(site, workers=2, settings={"DOWNLOAD_DELAY": 0.1})
    wait_until(lambda: len(site.paths) > 3 and workers_of(process))
    os.kill(workers_of(process)[0], signal.SIGKILL)
    ended = processes.finish(process)
    assert ended.returncode == 0
    assert ended.stderr.count("A worker process died") == 1
    assert sorted(crawl.pages()) == sorted(map(site.url, site.routes))


def test_too_many_workers_are_refused(serve, crawl):
    ended = crawl(serve({}), workers=500, status=2)
    assert "workers=500 is too many" in ended.stderr
