"""The compression of bodies and pages in a run's database."""

import json
import sys
from dataclasses import fields

from genrecrawl.page.record import Link, Page

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_FIELDS = [field.name for field in fields(Page) if field.name != "fingerprint"]


def compress(body: bytes) -> bytes:
    return zstd.compress(body, level=1)


def decompress(stored: bytes) -> bytes:
    return zstd.decompress(stored)


def pack_page(page: Page) -> bytes:
    """Without its fingerprint, which has a column of its own. A glance is kept without links."""
    record = {name: getattr(page, name) for name in _FIELDS}
    if page.glanced:
        record |= {"links": (), "routes": ()}
    return compress(json.dumps(record).encode())


def unpack_page(stored: bytes, fingerprint: bytes) -> Page:
    record = json.loads(decompress(stored))
    for name in "links", "routes":
        record[name] = list(map(Link._make, record[name]))
    return Page(**record, fingerprint=fingerprint)
