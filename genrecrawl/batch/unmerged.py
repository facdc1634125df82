"""An archive's rows as they were sifted, from which `data` can always be made again.

Each line begins with the little that merging needs, so that no row is parsed for it.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from genrecrawl.batch.sieve import Kept
from genrecrawl.dataset.rows import Row
from genrecrawl.dataset.specimens import shapes
from genrecrawl.errors import UserError
from genrecrawl.warc.compression import zstd


class Head(NamedTuple):
    url: str
    title: str
    score: float
    truncated: bool
    fetched_at: str
    fingerprint: str  # in hex
    shapes: list[int]  # hashed


class Line(NamedTuple):
    packed_head: bytes
    packed_row: bytes

    @classmethod
    def of(cls, kept: Kept) -> "Line":
        row, hashes = kept.row, sorted({crc32(ascii(one).encode()) for one in shapes(kept.row)})
        facts = row["url"], row["title"], row["score"], row["truncated"], row["fetched_at"]
        head = Head(*facts, kept.fingerprint.hex(), hashes)
        return cls(json.dumps(head).encode(), json.dumps(row).encode())

    def head(self) -> Head:
        return Head(*json.loads(self.packed_head))

    def row(self) -> Row:
        row: Row = json.loads(self.packed_row)
        return row


def write_lines(lines: Iterable[Line], path: Path) -> None:
    with zstd.open(path, "wb") as file:
        for line in lines:
            file.write(b"%b\t%b\n" % line)


def read_lines(path: Path) -> Iterator[Line]:
    try:
        with zstd.open(path, "rb") as file:
            for line in file:
                yield Line._make(line.rstrip(b"\n").split(b"\t"))
    except (FileNotFoundError, zstd.ZstdError, EOFError) as error:
        raise UserError(f"{path} is missing or damaged. Name a new folder.") from error
