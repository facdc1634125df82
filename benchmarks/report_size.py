"""The size and the cost of the report of a 50,000-page run, against a tenth of that.

The run repeats webkb's pages under other hosts and titles, so that none is a duplicate. Its low
threshold gives far more results than a report lists, which is the worst case for size.
"""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from benchmarks.common import SCRAPY, ingested, measure, print_table, topic_path
from genrecrawl.judge.contract import Score
from genrecrawl.methods import build_scorer
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Visit
from genrecrawl.store.run import Run
from genrecrawl.want.spec import Spec
from genrecrawl.want.topics.files import load_topic

SIZES = (5_000, 50_000)
MAX_BYTES = 10_000_000

Original = tuple[Visit, Page, Score]


def read_originals(spec: Spec) -> list[Original]:
    scorer = build_scorer(spec)
    with Run.open(ingested("webkb")) as archive:
        return [
            (visit, page, scorer.score(page))
            for page in archive.pages()
            if (visit := archive.visit(page.url))
        ]


def copies(originals: list[Original]) -> Iterator[Original]:
    for copy in count():
        for visit, page, score in originals:
            url = visit.url.replace("://", f"://copy{copy}.", 1)
            yield replace(visit, url=url), page.replace(title=f"{page.title} ({copy})"), score


def main() -> None:
    spec = Spec(load_topic(str(topic_path("webkb", "courses"))), "classic", threshold=0.2)
    originals = read_originals(spec)
    costs = {}
    for pages in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            with Run.create(Path(folder), spec) as run, run.transaction():
                for visit, page, score in islice(copies(originals), pages):
                    run.add_visit(visit, page, score)
            costs[pages] = measure([*SCRAPY, "report", folder, "-o", f"{folder}/r.html", "--json"])

    rows = []
    for pages, cost in costs.items():
        figures = json.loads(cost.output)
        counts = [f"{number:,}" for number in (pages, figures["results"], figures["listed"])]
        ratio = cost.cpu_seconds / costs[SIZES[0]].cpu_seconds
        time = f"{cost.cpu_seconds:.0f} ({ratio:.1f}×)"
        rows.append([*counts, f"{figures['bytes'] / 1e6:.1f}", time])
    print_table(["Pages", "Results", "Listed", "File, MB", "CPU seconds"], rows)
    if figures["bytes"] >= MAX_BYTES:
        raise SystemExit(f"The largest report is not under {MAX_BYTES:,} bytes.")


if __name__ == "__main__":
    main()
