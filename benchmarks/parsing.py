"""CPU time of each depth of reading, and of its steps, beside trafilatura on the same pages.

Run: python -m benchmarks.parsing [WEB ...]
"""

import argparse
import time
from collections import Counter
from itertools import islice

from benchmarks.common import WEBS, print_table
from genrecrawl.page.record import Page
from genrecrawl.page.responses import parse_response
from genrecrawl.page.visit import Response
from genrecrawl.reading import TextIsEnough, glance_at, read
from genrecrawl.warc.http import decode_payload
from genrecrawl.warc.reader import WarcReader

# Each is charged only for what the ones before it have not computed.
STEPS = ("rough_text", "language", "tree", "layout", "links", "marks", "chosen", "markdown")


def responses(web: str, every: int):
    with (WEBS / web / "web.warc.gz").open("rb") as archive:
        for capture in islice(WarcReader(archive).responses(), 0, None, every):
            headers = dict(capture.headers)
            body = decode_payload(capture.raw_body, headers).body
            response = Response(capture.url, capture.status, headers, body)
            if isinstance(read(response, TextIsEnough()), Page):
                yield response


def measure(web: str, every: int) -> None:
    import trafilatura

    spent: Counter[str] = Counter()

    def timed(name, function, *arguments, **options):
        start = time.process_time()
        result = function(*arguments, **options)
        spent[name] += time.process_time() - start
        return result

    pages = list(responses(web, every))
    read(pages[0])  # loads the models
    for page in pages:
        timed("trafilatura", trafilatura.extract, page.body, favor_precision=True)
        timed("First look (sift)", lambda response: glance_at(parse_response(response)), page)
        timed("All text (classic)", read, page, TextIsEnough())
        timed("Full reading", read, page)
        document = timed("- decode", parse_response, page)
        for step in STEPS:
            timed(f"- {step}", getattr, document, step)
    rows = [
        [name, f"{seconds / len(pages) * 1000:.2f}", f"{spent['trafilatura'] / seconds:.1f}×"]
        for name, seconds in spent.items()
    ]
    print_table([f"{web}, {len(pages):,} pages", "ms a page", "As fast as trafilatura"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", nargs="*", default=["modern", "manuals"])
    parser.add_argument("--every", type=int, default=10, help="read one page in so many")
    options = parser.parse_args()
    for name in options.webs:
        measure(name, options.every)
