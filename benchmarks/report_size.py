"""The size and the cost of the report of a 50,000-page run.

The run repeats webkb's pages under other hosts. Each copy has its own words mixed in, so that
it is no duplicate.
"""

import argparse
import json
import random
import re
import tempfile
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import SCRAPY, ingested, measure, print_table, topic_path
from genrecrawl.core.responses import read_response
from genrecrawl.core.spec import Spec
from genrecrawl.core.topic_file import load_topic
from genrecrawl.core.visit import Outcome, Source, Visit
from genrecrawl.methods import build_scorer
from genrecrawl.storage.run import Run

MAX_BYTES = 10_000_000
_WORD = re.compile(rb" [a-z]{2,}(?= )")


def build_run(path: Path, pages: int) -> None:
    spec = Spec(load_topic(str(topic_path("webkb", "courses"))))
    scorer, draw = build_scorer(spec), random.Random(0)
    with Run.open(ingested("webkb")) as archive:
        originals = [v for v in archive.visits(bodies=True) if v.outcome is Outcome.PAGE]
    with Run.create(path, spec) as run, run.transaction():
        for number, original in enumerate(islice(cycle(originals), pages)):
            visit, page = read_response(*_variant(original, number // len(originals), draw))
            score = scorer.score(page) if page else None
            run.add_visit(replace(visit, source=Source.LINK), page, score)


def _variant(visit: Visit, copy: int, draw: random.Random) -> tuple[str, int, dict, bytes, float]:
    def with_filler(word: re.Match[bytes]) -> bytes:
        return word[0] + b" %d" % draw.randrange(1000) if draw.random() < 0.3 else word[0]

    url = visit.url.replace("://", f"://copy{copy}.", 1)
    return url, 200, dict(visit.headers), _WORD.sub(with_filler, visit.body), visit.fetched_at


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=50_000)
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder) / "run"
        build_run(run, pages)
        report = measure([*SCRAPY, "report", run, "-o", f"{folder}/report.html", "--json"])
        export = measure([*SCRAPY, "export", run, "-o", f"{folder}/results.jsonl", "--json"])
        figures, exported = json.loads(report.output), json.loads(export.output)
        rows = [
            (name, f"{count:,}", f"{Path(folder, file).stat().st_size / 1e6:.1f}",
             f"{cost.cpu_seconds:.0f}", f"{cost.peak_mb:.0f}",
             f"{cost.cpu_seconds / export.cpu_seconds:.2f}")
            for name, count, file, cost in [
                ("report", figures["listed"], "report.html", report),
                ("export", exported["rows"], "results.jsonl", export),
            ]
        ]  # fmt: skip
    print(f"{pages:,} pages, {figures['results']:,} results")
    print_table(["Command", "Rows", "File, MB", "CPU s", "Peak MB", "CPU against export"], rows)
    if figures["bytes"] >= MAX_BYTES:
        raise SystemExit(f"The report has {figures['bytes']:,} bytes, over {MAX_BYTES:,}.")


if __name__ == "__main__":
    main()
