"""`sift` on today's pages: its speed, quality, memory and scaling, and a Ray cluster's rows.

python -m benchmarks.sift [speed] [quality] [split] [memory] [workers] [ray]
"""

import gzip
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import compress, cycle, islice
from pathlib import Path
from statistics import fmean

from isal import igzip

from benchmarks.cases import kept, own_cases
from benchmarks.common import (
    Cost,
    chosen_sections,
    measure,
    median_and_range,
    print_table,
    topic_names,
    topic_path,
)
from benchmarks.held_out import MODERN, held_out
from genrecrawl.batch.sieve import Sieve
from genrecrawl.judge.model import Model
from genrecrawl.want.topics.files import load_topic
from genrecrawl.warc.reader import WarcReader
from genrecrawl.warc.records import read_records

ARCHIVE = MODERN / "web.warc.gz"
TOPIC = "health-articles"
SENTENCES = (
    *("Recipes with chicken.", "Articles about health.", "Forum threads about programming."),
    "Artikel über Sport.",
)
Rows = Iterator[tuple[str, str, str]]


@cache
def members() -> list[bytes]:
    """Each response of the archive, packed by itself."""
    packed = []
    with ARCHIVE.open("rb") as file:
        for record in read_records(file):
            if record and record.headers["warc-type"] == "response":
                head = "".join(f"{name}: {value}\r\n" for name, value in record.headers.items())
                packed.append(
                    igzip.compress(b"WARC/1.0\r\n%b\r\n%b\r\n\r\n" % (head.encode(), record.block))
                )
    return packed


def shards(folder: Path, files: int, pages: int = 0) -> Path:
    """The archive's pages, shuffled, and repeated up to `pages`."""
    folder.mkdir()
    shuffled = random.Random(0).sample(members(), len(members()))
    chosen = list(islice(cycle(shuffled), pages or len(shuffled)))
    for number in range(files):
        with (folder / f"{number}.warc.gz").open("wb") as file:
            file.writelines(chosen[number::files])
    return folder


def command(source: Path, output: Path, *options: object, topic: str = TOPIC) -> list[str]:
    words = ["sift", source, "--topic", topic_path("modern", topic), "-o", output, "--json"]
    return [sys.executable, "-m", "genrecrawl", *map(str, (*words, *options))]


def sift(source: Path, output: Path, workers: int = 1, topic: str = TOPIC) -> Cost:
    return measure(command(source, output, "--workers", workers, topic=topic))


def rows_in(output: Path) -> list[bytes]:
    files = (output / "data").iterdir()
    return sorted(
        line for path in files for line in gzip.decompress(path.read_bytes()).splitlines()
    )


def same_rows(first: Path, second: Path) -> str:
    a, b = rows_in(first), rows_in(second)
    return f"the same {len(a)} rows" if a == b else f"DIFFERENT: {len(a)} and {len(b)} rows"


def speed(folder: Path) -> Rows:
    """All topics with a subject, as the cost depends on how common its terms are."""
    rival = [sys.executable, "benchmarks/rivals/datatrove_trafilatura.py", ARCHIVE, folder / "logs"]
    baseline, pages = measure(rival).cpu_seconds, len(members())
    yield "Pages a CPU second: `WarcReader` and `Trafilatura`", f"{pages / baseline:.0f}", ""
    costs = {
        name: sift(ARCHIVE, folder / name, topic=name).cpu_seconds
        for name in topic_names("modern")
        if load_topic(topic_path("modern", name)).content
    }
    start = [sys.executable, "-m", "genrecrawl", "sift", ARCHIVE, "--workers", 1]
    by_sentence = [
        measure([*start, "--want", sentence, "-o", folder / str(number)]).cpu_seconds
        for number, sentence in enumerate(SENTENCES)
    ]
    slowest = max(costs, key=costs.__getitem__)
    for label, cost, target in [
        (f"mean of {len(costs)} topics with a subject", fmean(costs.values()), "15×"),
        (f"the slowest, {slowest}", costs[slowest], ""),
        (
            "all recipes, with no subject",
            sift(ARCHIVE, folder / "all", 1, "recipes").cpu_seconds,
            "6×",
        ),
        (f"mean of {len(SENTENCES)} sentences with a subject", fmean(by_sentence), "15×"),
    ]:
        yield f"`sift`: {label}", f"{pages / cost:.0f} ({baseline / cost:.1f}×)", target


def quality(folder: Path) -> Rows:
    """Against the judge of `simulate`, which sees all pages together.

    Only the pages that a topic's model passes go through the sieve, as it can keep no others.
    """
    with ARCHIVE.open("rb") as file:
        responses = {response.url: response for response in WarcReader(file).responses()}
    sifted, simulated, outcomes = [], [], Counter[str]()
    with held_out():
        for case in own_cases("modern"):
            model = Model.from_topic(case.topic)
            sheet = model.request.read((page.url, page.score.features) for page in case.pages)
            chances = model.predict(sheet)
            urls = compress(sheet.urls, chances.total * chances.in_language >= model.threshold)
            rows = list(map(Sieve(model).sift, map(responses.get, urls)))
            outcomes.update(row if isinstance(row, str) else "kept" for row in rows)
            found = {row.row["url"] for row in rows if not isinstance(row, str)}
            sifted.append(case.f1(found))
            simulated.append(case.f1(kept(case.judge())))
    figures = f"{fmean(sifted):.3f}, and {fmean(simulated):.3f} by `simulate`"
    yield f"Mean F1 of {len(sifted)} topics", figures, "within 0.04"
    lost = sum(outcomes[cause] for cause in ("language", "terms", "kind"))
    yield "Rows lost to the cheap tests", f"{lost} of {lost + outcomes['kept']:,}", ""


def split(folder: Path) -> Rows:
    sift(ARCHIVE, folder / "one")
    sift(shards(folder / "shards", 12), folder / "twelve", workers=2)
    yield "One file against twelve, shuffled", same_rows(folder / "one", folder / "twelve"), "same"


def memory(folder: Path) -> Rows:
    for pages in 2_000, 20_000:
        words = command(shards(folder / f"in-{pages}", 1, pages), folder / f"out-{pages}")
        # Measured by a small process, since a child's peak starts at its parent's size.
        probe = "import resource, subprocess, sys; subprocess.check_output(sys.argv[1:]); "
        probe += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
        cost = measure([sys.executable, "-c", probe, *words])
        yield f"A worker's peak memory at {pages:,} pages", f"{int(cost.output)} MB", "500 MB, flat"
    yield "CPU time a page at 20,000 pages", f"{cost.cpu_seconds / 20:.1f} ms", ""


def workers(folder: Path) -> Rows:
    """Wall time, so it needs two idle cores."""
    source = shards(folder / "shards", 12, 12_000)
    gains = []
    for round_ in range(5):  # the machine's speed drifts
        one, two = (sift(source, folder / f"{round_}-by-{n}", n).wall_seconds for n in (1, 2))
        gains.append(one / two)
    yield "Two workers against one, on 12,000 pages", median_and_range(gains), "1.7×"


def ray(folder: Path) -> Rows:
    """The cluster has a network of its own, in which only loopback is up."""
    sift(shards(folder / "shards", 8), folder / "local", workers=2)
    inside = [sys.executable, "-m", "benchmarks.ray_cluster", folder / "ray"]
    job = command(folder / "shards", folder / "ray", "--executor", "ray", "--workers", 2)
    told = measure(["unshare", "-n", *inside, *job]).output.strip().splitlines()[-1]
    yield f"Two Ray nodes, {told}", same_rows(folder / "local", folder / "ray"), "as local"


PARTS = {part.__name__: part for part in (speed, quality, split, memory, workers, ray)}


def table(names: list[str]) -> Rows:
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            yield from PARTS[name](Path(folder))


if __name__ == "__main__":
    print_table(["Measure", "Result", "Target"], table(chosen_sections(PARTS, __doc__)))
