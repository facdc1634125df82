"""Real Redis servers, started for the tests."""

import shutil
import socket
import subprocess
import time

import pytest

from genrecrawl.store.redis.connection import Connection
from genrecrawl.store.redis.shared_state import RedisCrawlState
from genrecrawl.store.run import Run


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (met := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return met


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class RedisServer:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        options = f"--bind 127.0.0.1 --port {self.port} --appendonly yes --logfile redis.log"
        self.process = subprocess.Popen(["redis-server", *options.split()], cwd=self.folder)
        wait_until(lambda: listens(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def redis_server(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server on PATH")
    server = RedisServer(tmp_path_factory.mktemp("redis"))
    yield server
    server.kill()


@pytest.fixture
def join(redis_server, tmp_path):
    """join(crawl) adds a worker to a shared crawl, and gives what it shares."""
    joined = []

    def add(crawl="test", budget=1000, lease_seconds=30, purpose="same"):
        run = Run.create(tmp_path / f"worker{len(joined)}", None)
        options = {"budget": budget, "budget_given": True, "lease_seconds": lease_seconds}
        joined.append(RedisCrawlState(run, Connection(redis_server.url, crawl), purpose, **options))
        return joined[-1]

    yield add
    for commons in joined:
        commons.close()
