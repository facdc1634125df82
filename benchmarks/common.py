"""What the benchmarks share: the two webs, their server, and measured processes."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from statistics import median
from typing import NamedTuple

from filelock import FileLock

from tests.support.processes import crawl_arguments

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
WEBS = SHARED / "webs"
CACHE = ROOT / ".cache"
SCRAPY = (sys.executable, "-m", "scrapy")
BASELINE = [
    *(*SCRAPY, "runspider", "benchmarks/rivals/plain_scrapy.py", "-L", "WARNING"),
    *("-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"),
]
SUBJECT_TOPICS = ("database-courses", "os-courses", "architecture-courses", "algorithms-courses")


def topic_path(web: str, name: str) -> Path:
    return WEBS / web / "topics" / f"{name}.toml"


def gold_path(web: str, name: str) -> Path:
    return WEBS / web / "gold" / f"{name}.txt"


def topic_names(web: str) -> list[str]:
    return sorted(path.stem for path in (WEBS / web / "topics").glob("*.toml"))


def ingested(web: str, variant: str = "") -> Path:
    """A web as a run, made once for each version of the archive and of the code that reads it."""
    from genrecrawl.batch.ingest import ingest

    archive = WEBS / web / "web.warc.gz"
    digest = hashlib.sha256(archive.read_bytes())
    package = ROOT / "genrecrawl"
    patterns = "reading.py", "page/**/*.py", "fields/**/*.py", "data/models/[bk]*s.npz"
    readers = sorted(path for pattern in patterns for path in package.glob(pattern))
    for source in package / "store" / "schema.py", *readers:
        digest.update(source.read_bytes())
    path = CACHE / f"{web}{variant}-{digest.hexdigest()[:12]}"
    CACHE.mkdir(exist_ok=True)
    with FileLock(CACHE / f"{web}.lock"):
        if not path.exists():
            draft = CACHE / f"{web}-draft"
            shutil.rmtree(draft, ignore_errors=True)
            ingest(archive, draft)
            draft.rename(path)
    return path


@contextmanager
def listening(command: Sequence[object]) -> Iterator[str]:
    """Run a server that prints its address when it is ready."""
    words = [str(word) for word in command]
    with subprocess.Popen(words, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def served(web: str, *options: str) -> AbstractContextManager[str]:
    """The address of a web's loopback proxy and search service."""
    return served_archive(WEBS / web / "web.warc.gz", *options)


def served_archive(archive: Path, *options: str) -> AbstractContextManager[str]:
    return listening([sys.executable, WEBS / "serve.py", archive, "--port", "0", *options])


def crawl_command(settings: Mapping[str, object], **arguments: object) -> list[str]:
    return [*SCRAPY, *crawl_arguments("genre", settings, **arguments)]


def through(proxy: str) -> dict[str, str]:
    """The environment that sends every request to a proxy."""
    return {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ""}


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float  # never less than this process had when it started the command
    output: str


def measure(command: Sequence[object], env: Mapping[str, str] | None = None) -> Cost:
    """Run a command from the project's folder; it must succeed."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            words, cwd=ROOT, env={**os.environ, **(env or {})}, stdout=output, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(words)} failed:\n{errors.read()[-4000:]}")
        return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, output.read())


def chosen_sections(known: Collection[str], description: str | None) -> list[str]:
    """Those named on the command line, or all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(known)} (default: all)")
    sections = parser.parse_args().sections or list(known)
    if unknown := set(sections).difference(known):
        parser.error(f"there is no section {min(unknown)!r}; choose from {', '.join(known)}")
    return sections


def median_and_range(ratios: Sequence[float], digits: int = 2) -> str:
    """Over several rounds, as a machine's speed drifts."""
    spread = f" ({min(ratios):.{digits}f} to {max(ratios):.{digits}f})"
    return f"{median(ratios):.{digits}f}×{spread if len(set(ratios)) > 1 else ''}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs hold it."""
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
