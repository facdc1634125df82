"""Pages a CPU second: ours, plain Scrapy, Crawl4AI, and bare downloading.

On `manuals` each crawls the chosen hosts until no link is left. On `modern`, whose links lead out
of the archive, each goes one step from pages of bare links. Start-up counts, and so does our final
judgement. A machine's speed drifts, so the ratio is the median over rounds, in each of which
ours run next to plain Scrapy. Crawl4AI gets an environment of its own, under .cache/.
"""

import argparse
import gzip
import html
import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks import cases
from benchmarks.common import (
    BASELINE,
    CACHE,
    ROOT,
    SCRAPY,
    WEBS,
    Cost,
    crawl_command,
    measure,
    median_and_range,
    print_table,
    served_archive,
    through,
    topic_path,
)
from benchmarks.episodes import link_pages
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of
from genrecrawl.want.topics.files import load_topic

TOPICS = {"manuals": "sql-commands", "modern": "chicken-recipes"}
CRAWL4AI = "crawl4ai==0.9.5"
WIDE = {"CONCURRENT_REQUESTS_PER_DOMAIN": 8}  # Scrapy's own default
PLAIN, EXPORT = "Plain Scrapy", "`export --all` of the adaptive run"
NEW_SENTENCE = "Articles about gardening"


class Work(NamedTuple):
    pages: int
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.pages / self.cpu_seconds


def crawl4ai_python() -> Path:
    home = CACHE / "crawl4ai"
    if not home.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin" / "pip", "install", "--quiet", CRAWL4AI], check=True)
    return home / "bin" / "python"


def modern_with_links(archive: Path) -> list[str]:
    """Write `modern` and its pages of bare links as one archive. Gives the URLs of those."""
    with gzip.open(WEBS / "modern" / "pages.jsonl.gz") as rows:
        lists = link_pages([json.loads(row)["url"] for row in rows])
    shutil.copyfile(WEBS / "modern" / "web.warc.gz", archive)
    with gzip.open(archive, "at") as records:
        for url, targets in lists.items():
            body = "".join(f'<p><a href="{html.escape(target)}">more</a>' for target in targets)
            headers = f"Content-Type: text/html\r\nContent-Length: {len(body.encode())}"
            block = f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{body}"
            fields = f"WARC-Target-URI: {url}\r\nContent-Length: {len(block.encode())}"
            records.write(f"WARC/1.1\r\nWARC-Type: response\r\n{fields}\r\n\r\n{block}\r\n\r\n")
    return list(lists)


class Contest:
    """Each method runs one contestant to its end."""

    def __init__(self, web: str, folder: Path, proxy: str, seeds: list[str]) -> None:
        self._folder, self._proxy, self._seeds = folder, proxy, seeds
        self._topic = topic_path(web, TOPICS[web])
        self._env = through(proxy)
        self._feed = folder / "feed.jsonl"
        hosts = ",".join({host_of(url) for url in seeds})
        self._limit = {"max_depth": 1} if web == "modern" else {"allow": hosts}
        self._plain_limit = ["-s", "DEPTH_LIMIT=1"] if web == "modern" else ["-a", f"allow={hosts}"]

    def plain(self) -> Work:
        given = ["-a", f"urls={self._listed(self._seeds)}", *self._plain_limit]
        cost = measure([*BASELINE, *given, "-a", "work=links", "-O", self._feed], self._env)
        return Work(len(self._feed.read_bytes().splitlines()), cost.cpu_seconds)

    def ours(self, method: str) -> Work:
        seconds = self._crawl(method).cpu_seconds
        return Work(len(self._fetched(method)), seconds)

    def wall_seconds(self, workers: int) -> float:
        return self._crawl("adaptive", workers=workers).wall_seconds

    def export(self) -> Work:
        cost = measure([*SCRAPY, "export", self._folder / "adaptive", "--all", "-o", self._feed])
        return Work(len(self._feed.read_bytes().splitlines()), cost.cpu_seconds)

    def new_request(self) -> float:
        """The CPU seconds that another sentence takes, on `modern` as it was ingested."""
        words = "export", cases.archive("modern"), "--want", NEW_SENTENCE, "-o", self._feed
        return measure([*SCRAPY, *words]).cpu_seconds

    def bare(self) -> Work:
        urls = self._fetched("adaptive")
        command = [*BASELINE, "-a", f"urls={self._listed(urls)}", "-s", "CONCURRENT_ITEMS=1"]
        return Work(len(urls), measure(command, self._env).cpu_seconds)

    def crawl4ai(self) -> Work:
        script = ROOT / "benchmarks" / "rivals" / "crawl4ai_best_first.py"
        keywords = ",".join(load_topic(self._topic).terms)
        starts = {host_of(url): url for url in reversed(self._seeds)}.values()
        env = self._env | {"CRAWL4_AI_BASE_DIRECTORY": str(self._folder)}
        cost = measure([crawl4ai_python(), script, self._proxy, keywords, *starts], env)
        return Work(int(cost.output.split()[-1]), cost.cpu_seconds)

    def _crawl(self, method: str, **more: int) -> Cost:
        shutil.rmtree(run := self._folder / method, ignore_errors=True)
        given = {"topic": self._topic, "seeds": ",".join(self._seeds), **self._limit, **more}
        command = crawl_command(WIDE, run=run, method=method, max_pages=10**5, **given)
        return measure(command, self._env)

    def _fetched(self, method: str) -> list[str]:
        with Run.open(self._folder / method) as run:
            return run.page_urls()

    def _listed(self, urls: list[str]) -> Path:
        (path := self._folder / "urls.txt").write_text("\n".join(urls))
        return path


def show(done: dict[str, list[Work]]) -> None:
    plain = [work.rate for work in done[PLAIN]]
    rows = []
    for name, rounds in done.items():
        pages, seconds = map(fmean, zip(*rounds, strict=True))
        ratios = [work.rate / base for work, base in zip(rounds, plain, strict=False)]
        figures = f"{pages:,.0f}", f"{seconds:.1f}", f"{pages / seconds:.0f}"
        rows.append([name, *figures, median_and_range(ratios)])
    header = "Pages", "CPU seconds", "Pages a CPU second", "Against plain Scrapy"
    print_table(["", *header], rows)
    if EXPORT not in done:
        return
    pairs = zip(done[EXPORT], done[PLAIN], strict=True)
    shares = [export.cpu_seconds / scrapy.cpu_seconds for export, scrapy in pairs]
    print(f"\n`export --all` against plain Scrapy's CPU time: {median_and_range(shares)}")


def show_workers(contest: Contest, workers: int, rounds: int) -> None:
    gains = [contest.wall_seconds(1) / contest.wall_seconds(workers) for _ in range(rounds)]
    print(f"workers={workers} against one process: {median_and_range(gains)} as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--web", default="manuals", choices=list(TOPICS))
    parser.add_argument("--hosts", default="", help="only manuals with one of these in their host")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--brief", action="store_true", help="only the crawls and plain Scrapy")
    parser.add_argument("--no-crawl4ai", action="store_true")
    parser.add_argument("--workers", type=int, help="only the wall time of so many against one")
    options = parser.parse_args()
    done: dict[str, list[Work]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        if options.web == "modern":
            seeds = modern_with_links(archive := Path(scratch, "web.warc.gz"))
        else:
            archive, words = WEBS / "manuals" / "web.warc.gz", options.hosts.split(",")
            seeds = (WEBS / "manuals" / "seeds.txt").read_text().split()
            seeds = [url for url in seeds if any(word in host_of(url) for word in words)]
        with served_archive(archive) as proxy:
            contest = Contest(options.web, Path(scratch), proxy, seeds)
            if options.workers:
                return show_workers(contest, options.workers, options.rounds)
            for _ in range(options.rounds):
                done["genrecrawl, adaptive"].append(contest.ours("adaptive"))
                done[PLAIN].append(contest.plain())
                if options.web == "manuals" or not options.brief:
                    done["genrecrawl, classic"].append(contest.ours("classic"))
                if not options.brief:
                    done[EXPORT].append(contest.export())
                    done["Scrapy, no parsing"].append(contest.bare())
            if options.web == "modern" and not options.brief:
                share = contest.new_request() / done[PLAIN][-1].cpu_seconds
                print(f"`export --want` against plain Scrapy's CPU time: {share:.3f}\n")
            if options.web == "manuals" and not (options.brief or options.no_crawl4ai):
                done["Crawl4AI"].append(contest.crawl4ai())
    return show(done)


if __name__ == "__main__":
    main()
