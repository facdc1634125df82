"""The peak memory with which `sift` finds copies among made-up rows, of which a tenth are copies.

python -m benchmarks.sift_copies
"""

import random
import resource
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.common import print_table
from genrecrawl.batch.copies import Copies
from genrecrawl.batch.unmerged import Head
from genrecrawl.page.fingerprints import FINGERPRINT_BYTES
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Response
from genrecrawl.reading import read


def heads(count: int) -> Iterator[Head]:
    """A copy is on another site than its original."""
    words = " ".join(f"word{number}" for number in range(200))
    page = read(Response("http://a.example/", 200, {}, f"<p>{words}".encode()))
    assert isinstance(page, Page)
    version, twin_mark = page.fingerprint[:1], page.fingerprint[FINGERPRINT_BYTES:]
    for row in range(count):
        text = row % (count * 9 // 10)
        mark = version + random.Random(text).randbytes(FINGERPRINT_BYTES - 1) + twin_mark
        url = f"http://site{row % 977}.example/{row}"
        yield Head(url, f"Title {text}", 1.0, False, "", mark.hex(), [])


def table() -> Iterator[tuple[str, str, str]]:
    for count in 100_000, 300_000:
        with tempfile.TemporaryDirectory() as folder, closing(Copies(Path(folder))) as copies:
            copies.add("rows", heads(count))
            copies.find()
            found = len(copies.lines_of_copies("rows"))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        yield f"{count:,} rows", f"{found:,} copies, {peak} MB", f"{count // 10:,}, under 300 MB"


if __name__ == "__main__":
    print_table(["Measure", "Result", "Target"], table())
