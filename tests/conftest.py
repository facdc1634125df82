import signal
import subprocess
import time

import pytest
from hypothesis import HealthCheck, settings
from scrapy.cmdline import execute
from scrapy.settings import Settings

from benchmarks.common import SHARED, ingested
from genrecrawl.judge.contract import passes
from genrecrawl.methods import build_scorer
from genrecrawl.store.run import Run
from genrecrawl.want.spec import Spec
from tests.support import processes
from tests.support.crawls import Crawls
from tests.support.pages import read_visit
from tests.support.sites import Site

pytest_plugins = ["tests.support.installed", "tests.support.services"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would each process that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "webs").is_dir():
        pytest.skip("needs the benchmark data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def webkb_run(shared):
    """The path of the ingested archive. Do not change it."""
    return ingested("webkb")


@pytest.fixture(scope="session")
def manuals_run(shared):
    return ingested("manuals")


@pytest.fixture
def serve():
    """serve(routes) starts a loopback `Site`."""
    sites = []

    def start(routes, address="127.0.0.1", tls=None):
        sites.append(Site(routes, address, tls))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def scrapy(tmp_path):
    """scrapy(*args, env=None) runs a command in a process of its own, in `tmp_path`."""

    def run(*args, env=None, **options):
        return processes.run(*args, cwd=tmp_path, env=env, **options)

    return run


@pytest.fixture
def crawl(tmp_path):
    return Crawls(tmp_path)


@pytest.fixture
def command(capsys):
    """command(*args) runs an offline command in this process."""

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            execute(
                ["scrapy", *map(str, args)], Settings({"COMMANDS_MODULE": "genrecrawl.commands"})
            )
        return subprocess.CompletedProcess(args, stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def make_run(tmp_path):
    """make_run({url: html}, topic) stores and scores pages as a crawl would; gives the path."""

    def make(pages, topic=None, name="run", **choices):
        spec = Spec(topic, **choices) if topic else None
        scorer = build_scorer(spec) if spec else None
        with Run.create(tmp_path / name, spec) as run, run.transaction():
            for url, markup in pages.items():
                headers = {"content-type": "text/html; charset=utf-8"}
                visit, page = read_visit(url, 200, headers, markup.encode(), time.time())
                if not (scorer and page):
                    run.add_visit(visit, page)
                    continue
                score = scorer.score(page)
                run.add_visit(visit, page, score, passes(score.total, scorer.threshold or 0))
        return tmp_path / name

    return make
