"""Politeness, memory, start-up and workers, on a made-up web without end."""

import argparse
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import redis

from benchmarks.common import (
    BASELINE,
    SCRAPY,
    Cost,
    crawl_command,
    listening,
    measure,
    print_table,
    through,
)
from genrecrawl.store.run import Run

Row = tuple[str, str, str]
TERMS = {"genre": "recipe,ingredients", "content": "bread,yeast"}


class Web:
    def __init__(self, proxy: str, hosts: int) -> None:
        self._env = through(proxy)
        self._seeds = ",".join(f"http://site{number}.example/" for number in range(hosts))

    def crawl(self, run: Path, settings: Mapping[str, object], **arguments: object) -> Cost:
        command = crawl_command(settings, run=run, seeds=self._seeds, **TERMS, **arguments)
        return measure(command, self._env)


@contextmanager
def endless_web(hosts: int, latency: float = 0.0) -> Iterator[Web]:
    with listening([sys.executable, "-m", "benchmarks.endless_web", hosts, latency]) as proxy:
        yield Web(proxy, hosts)


@contextmanager
def redis_server(folder: Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--bind 127.0.0.1 --port {port} --appendonly yes --logfile redis.log"
    with subprocess.Popen(["redis-server", *options.split()], cwd=folder) as server:
        try:
            time.sleep(1)
            yield f"redis://127.0.0.1:{port}"
        finally:
            server.kill()


def arrivals(*runs: Path) -> list[float]:
    times: list[float] = []
    for path in runs:
        with Run.open(path) as run:
            times += [visit.fetched_at for visit in run.visits()]
    return sorted(times)


def rate(times: list[float]) -> float:
    return (len(times) - 1) / (times[-1] - times[0])


def polite(folder: Path, _: int) -> Iterator[Row]:
    with endless_web(100) as web:
        for method in "classic", "adaptive":
            web.crawl(folder / method, {"DOWNLOAD_DELAY": 1}, method=method, max_pages=3000)
            share = rate(arrivals(folder / method)) / 100
            yield f"100 hosts, 1 s delay, {method}: of the rate allowed", f"{share:.0%}", "≥ 85%"


def large(folder: Path, pages: int) -> Iterator[Row]:
    path, tenth = folder / "large", pages // 10
    with endless_web(1000) as web:
        cost = web.crawl(path, {}, max_pages=pages)
        times = arrivals(path)
        with Run.open(path) as run:
            queued = _queued(run.db)
        size = sum(file.stat().st_size for file in path.iterdir())
        yield f"{pages:,} pages, {queued:,} queued: peak memory", f"{cost.peak_mb:.0f} MB", "≤ 500"
        slowing = rate(times[-tenth:]) / rate(times[:tenth])
        yield "The last tenth's rate, of the first's", f"{slowing:.0%}", "≥ 80%"
        yield "CPU a page", f"{1000 * cost.cpu_seconds / pages:.1f} ms", ""
        yield "Disk a page", f"{size / pages / 1000:.1f} KB", ""
        started = time.time()
        web.crawl(path, {}, max_pages=pages + 1)
        resuming = arrivals(path)[-1] - started
    yield "Resuming it, to the first page", f"{resuming / _fastest(BASELINE):.2f}×", "≤ 5×"


def start_up(_: Path, __: int) -> Iterator[Row]:
    empty = _fastest(BASELINE)
    for words in ["--help"], ["crawl", "--help"], ["export", "--help"]:
        ratio = _fastest([*SCRAPY, *words]) / empty
        yield f"`scrapy {' '.join(words)}`, against an empty spider", f"{ratio:.2f}×", "≤ 1.5×"


def workers(folder: Path, _: int) -> Iterator[Row]:
    rates = []
    with endless_web(200, latency=0.4) as web, redis_server(folder) as url:
        settings = {"GENRECRAWL_REDIS_URL": url, "CONCURRENT_REQUESTS": 8}
        for count in 1, 4:
            runs = [folder / f"{count}-{number}" for number in range(count)]
            given = {"crawl": count, "max_pages": 1200}
            with ThreadPoolExecutor(count) as pool:
                jobs = [pool.submit(web.crawl, run, settings, **given) for run in runs]
            for job in jobs:
                job.result()
            rates.append(rate(arrivals(*runs)))
    yield "Four workers against one", f"{rates[1] / rates[0]:.2f}×", "≥ 3.2×"


def shared(folder: Path, _: int) -> Iterator[Row]:
    with endless_web(100) as web, redis_server(folder) as url:
        server = redis.Redis.from_url(url)
        for method in "classic", "adaptive":
            given = {"method": method, "max_pages": 3000}
            alone = web.crawl(folder / f"alone-{method}", {}, **given).cpu_seconds
            server.flushall()
            before = _cpu(server)
            settings = {"GENRECRAWL_REDIS_URL": url}
            worker = web.crawl(folder / f"worker-{method}", settings, **given).cpu_seconds
            both = (worker + _cpu(server) - before) / alone
            figure = f"{worker / alone:.2f}× ({both:.2f}× with the server's)"
            yield f"CPU a page on Redis against SQLite, {method}", figure, "≤ 1.3×"
            known = server.hlen(next(server.scan_iter("*:urls")))
            memory = server.info("memory")["used_memory"]
            yield "Redis memory a known URL", f"{memory / known:.0f} bytes", ""


def _queued(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM frontier WHERE state = 0").fetchone()[0])


def _cpu(server: redis.Redis) -> float:
    used = server.info("cpu")
    return float(used["used_cpu_user"] + used["used_cpu_sys"])


def _fastest(command: list[str]) -> float:
    return min(measure(command).wall_seconds for _ in range(3))


def main() -> None:
    parts = {part.__name__: part for part in (polite, large, start_up, workers, shared)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(parts)}")
    parser.add_argument("--pages", type=int, default=100_000, help="of the large crawl")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        chosen = [parts[name] for name in options.parts or parts]
        rows = (row for part in chosen for row in part(Path(scratch), options.pages))
        print_table(["Measure", "Result", "Target"], rows)


if __name__ == "__main__":
    main()
