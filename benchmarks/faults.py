"""A crawl of 5,000 pages while a fifth of requests fail, killed 20 times on the way."""

import argparse
import random
import socket
import struct
import subprocess
import tempfile
import time
from http.server import BaseHTTPRequestHandler
from itertools import pairwise
from pathlib import Path

from benchmarks.common import ROOT, crawl_command, print_table
from genrecrawl.store.run import Run
from tests.support.sites import Reply, Site, html

DELAY = 0.02
TIMEOUT = 1.0
FAULT_SHARE = 0.2
FAULTY_PART = 0.6  # faults stop once this much of the site has been served


class FaultySite:
    """A tree, so that one lost link loses a branch. Each page also links to a forbidden one."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.served: set[int] = set()
        self.faults = 0
        self._rng = random.Random(1)
        robots = f"User-agent: *\nDisallow: /private\nCrawl-delay: {DELAY}"
        self.site = Site({"/robots.txt": robots, "*": self._answer})

    def _answer(self, request: BaseHTTPRequestHandler) -> str | Reply | None:
        if len(self.served) < FAULTY_PART * self.size and self._rng.random() < FAULT_SHARE:
            self.faults += 1
            return self._fail(request)
        number = int(request.path.rpartition("/")[2])
        self.served.add(number)
        rng = random.Random(number)
        text = " ".join("".join(rng.choices("abcdefghijkl", k=6)) for _ in range(200))
        children = [f"/page/{n}" for n in range(4 * number + 1, min(self.size, 4 * number + 5))]
        return html(text + " bread recipe" * (number % 7 == 0), [*children, f"/private/{number}"])

    def _fail(self, request: BaseHTTPRequestHandler) -> Reply | None:
        kind = self._rng.choice(["reset", "stall", "status", "cut"])
        if kind == "status":
            return Reply(status=self._rng.choice([500, 502, 503, 504]))
        if kind == "reset":
            request.connection.setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
            request.connection.close()
        elif kind == "stall":
            time.sleep(2 * TIMEOUT)
        else:
            request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5000\r\n\r\n<p>Half a pa")
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--kills", type=int, default=20)
    options = parser.parse_args()
    faulty, rng = FaultySite(options.pages), random.Random(2)
    site = faulty.site
    with tempfile.TemporaryDirectory() as scratch:
        given = {"genre": "recipe", "content": "bread", "max_pages": 10 * options.pages}
        command = crawl_command(
            {"DOWNLOAD_TIMEOUT": TIMEOUT}, run=scratch, seeds=site.url("/page/0"), **given
        )
        for goal in sorted(rng.sample(range(1, options.pages - 50), options.kills)):
            with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as crawl:
                asked = len(site.log)
                while crawl.poll() is None and (
                    len(faulty.served) < goal or len(site.log) == asked
                ):
                    time.sleep(0.005)
                time.sleep(rng.random() * 2 * DELAY)
                crawl.kill()
        subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
        with Run.open(Path(scratch)) as run:
            stored = run.page_urls()
    wanted = {site.url(f"/page/{number}") for number in range(options.pages)}
    gaps = [later.time - earlier.time for earlier, later in pairwise(site.log)]
    wrongs = {
        "Pages missing": len(wanted - set(stored)),
        "Pages stored twice": len(stored) - len(set(stored)),
        "Gaps under the Crawl-delay": sum(gap < DELAY for gap in gaps),
        "Requests that robots.txt forbids": sum("/private" in path for path in site.paths),
    }
    facts = {"Pages stored": len(stored), "Requests": len(site.paths), "Faults": faulty.faults}
    print_table(["", f"After {options.kills} kills"], list((facts | wrongs).items()))
    raise SystemExit(any(wrongs.values()))


if __name__ == "__main__":
    main()
