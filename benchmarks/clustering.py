"""How well `cluster` recovers known groups, and what a large run costs.

python -m benchmarks.clustering [--pages 50000]
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.common import SCRAPY, SUBJECT_TOPICS, gold_path, ingested, measure, print_table
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.published.clustering.groups import analyzer_for, assign
from genrecrawl.published.clustering.matrix import count_terms, term_frequencies, tf_idf
from genrecrawl.results.gold import load_gold
from genrecrawl.store.run import Run

MOST_PAGES = 600  # of each collection


def gold_classes(run: Run, web: str, topics: Sequence[str]) -> dict[str, str]:
    return {url: name for name in topics for url in sorted(load_gold(gold_path(web, name), run))}


def purity(labels: Sequence[int], classes: Sequence[str]) -> float:
    """The share of pages that belong to their group's commonest class."""
    pairs = Counter(zip(labels, classes, strict=True))
    best = (max(n for (label, _), n in pairs.items() if label == group) for group in set(labels))
    return sum(best) / len(classes)


def purities(
    run: Run, classes: Mapping[str, str], seeds: int, classic: bool = False
) -> list[float]:
    """For each seed, with as many groups as there are classes."""
    pages = [page for url in classes if (page := run.page(url))]
    matrix = count_terms(pages, analyzer_for([page.text for page in pages], classic))
    truth = [classes[url] for url in matrix.urls]
    vectors, _ = term_frequencies(matrix) if classic else tf_idf(matrix)
    groupings = (assign(vectors, len(set(truth)), seed, classic)[0] for seed in range(seeds))
    return [purity(labels.tolist(), truth) for labels in groupings]


def quality(seeds: int) -> None:
    with Run.open(ingested("webkb")) as webkb, Run.open(ingested("manuals")) as manuals:
        parts = re.compile(r"/text/(scalc|swriter|simpress|sbasic|smath|schart)/")
        urls = (page.url for page in manuals.scored_pages())
        collections = {
            "Courses on four subjects": (webkb, gold_classes(webkb, "webkb", SUBJECT_TOPICS)),
            "Courses and faculty": (webkb, gold_classes(webkb, "webkb", ("courses", "faculty"))),
            "Six parts of LibreOffice's manual": (
                manuals,
                {url: part[1] for url in urls if (part := parts.search(url))},
            ),
        }
        rows = []
        for name, (run, classes) in collections.items():
            sample = dict(list(classes.items())[:: len(classes) // MOST_PAGES + 1])
            ours, classic = purities(run, sample, seeds), purities(run, sample, seeds, True)
            rows.append([name, len(sample), fmean(ours), min(ours), fmean(classic)])
    print_table(["Collection", "Pages", "Mean purity", "Worst seed", "Classic"], rows)


def write_large_run(path: Path, size: int) -> None:
    """Each page joins two real ones, and has ten words of its own so the vocabulary grows."""
    with Run.open(ingested("webkb")) as source:
        real = [(page.title, page.text[:6000].replace("<", " ")) for page in source.pages()]
    draw = random.Random(0)
    headers = {"content-type": "text/plain; charset=utf-8"}
    with Run.create(path, None) as run, run.transaction():
        for number in range(size):
            (title, text), (_, more) = draw.sample(real, 2)
            rare = " ".join("".join(draw.choices("abcdefghijklmnop", k=9)) for _ in range(10))
            url, body = f"http://pages.example/{number}", f"{title}\n\n{text}\n\n{more}\n\n{rare}"
            visit = Visit(url, Outcome.PAGE, 0.0, 200, headers, body.encode())
            run.add_visit(visit, Page(url, title, [rare]))


def scale(size: int) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for pages in size // 10, size:
            write_large_run(run := Path(folder, str(pages)), pages)
            cost = measure([*SCRAPY, "cluster", run])
            rows.append([pages, round(cost.cpu_seconds), round(cost.peak_mb)])
    print_table(["Pages", "CPU seconds", "Peak MB"], rows)
    print(f"Ten times the pages: {rows[1][1] / rows[0][1]:.1f} times the time", end=", ")
    print(f"{rows[1][2] / rows[0][2]:.1f} times the memory.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="0 skips the measure of purity")
    parser.add_argument("--pages", type=int, default=0, help="also measure a run of this size")
    options = parser.parse_args()
    if options.seeds:
        quality(options.seeds)
    if options.pages:
        scale(options.pages)
