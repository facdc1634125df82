"""CPU time of `export --all` with every field, beside trafilatura's for the text alone.

Ours is that of the whole command, start-up and workers included. trafilatura is given the pages
already read and decoded, and its import is not counted. A machine's speed drifts, so the two take
turns, and the ratio is the median over the rounds.

Run: python -m benchmarks.export [WEB]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

import trafilatura

from benchmarks.common import SCRAPY, ingested, measure, median_and_range, print_table
from genrecrawl.page.charsets import decode
from genrecrawl.store.run import Run

ROUNDS = 3


def trafilatura_seconds(path: Path) -> float:
    seconds = 0.0
    with Run.open(path) as run:
        for visit in run.visits(bodies=True):
            if visit.body:
                markup = decode(visit.body, visit.headers.get("content-type", ""))[0]
                started = time.process_time()
                trafilatura.extract(markup, visit.url)
                seconds += time.process_time() - started
    return seconds


def main(web: str = "modern") -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(shutil.copytree(ingested(web), Path(folder, "run")))
        output = Path(folder, "all.jsonl")
        command = [*SCRAPY, "export", run, "--all", "-o", output]
        rounds = [(measure(command).cpu_seconds, trafilatura_seconds(run)) for _ in range(ROUNDS)]
        with output.open("rb") as lines:
            rows = sum(1 for _ in lines)
    names = "genrecrawl export --all", "trafilatura, text"
    seconds = map(fmean, zip(*rounds, strict=True))
    print_table(
        ("Program", "CPU seconds", "ms a page"),
        (
            (name, f"{cpu:.1f}", f"{1000 * cpu / rows:.1f}")
            for name, cpu in zip(names, seconds, strict=True)
        ),
    )
    ratios = [ours / rival for ours, rival in rounds]
    print(f"\nRatio: {median_and_range(ratios, 3)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
