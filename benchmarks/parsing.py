"""CPU time of each step that a page goes through, beside a bare lxml parse of the same pages.

Run: python -m benchmarks.parsing [WEB ...]
"""

import sys
import time
from collections import Counter

from lxml import etree

from benchmarks.common import ingested
from genrecrawl.page.fingerprints import fingerprint
from genrecrawl.page.parsing import parse_page
from genrecrawl.page.soft404 import is_soft_404
from genrecrawl.page.visit import Outcome
from genrecrawl.steering.traps import TrapGuard
from genrecrawl.store.run import Run

# Each is charged only for what the ones before it have not computed.
FIELDS = ("tree", "title", "text", "anchors", "links", "meta", "json_ld", "main_text")


def measure(web: str) -> None:
    spent: Counter[str] = Counter()
    guard, pages = TrapGuard(), 0

    def timed(name, function, *arguments):
        start = time.process_time_ns()
        result = function(*arguments)
        spent[name] += time.process_time_ns() - start
        return result

    with Run.open(ingested(web)) as run:
        for visit in run.visits(bodies=True):
            if visit.outcome is Outcome.PAGE:
                pages += 1
                timed("bare lxml", lambda body: len(etree.HTML(body)), visit.body)
                page = timed("decode", parse_page, visit.url, visit.body, visit.headers)
                for field in FIELDS:
                    timed(field, getattr, page, field)
                timed("soft 404", is_soft_404, page)
                timed("traps", guard.observe, page, timed("fingerprint", fingerprint, page))
    print(f"{web}, {pages:,} pages")
    for name, total in spent.items():
        print(f"  {name:<12}{total / pages / 1e6:6.2f} ms {total / spent['bare lxml']:6.2f} x")


if __name__ == "__main__":
    for web in sys.argv[1:] or ("modern", "manuals", "webkb"):
        measure(web)
