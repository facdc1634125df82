"""The records of a WARC file (ISO 28500), read from a stream that may be damaged.

FastWARC and warcio lose the records that follow a wrong length or a broken gzip member. With
ISA-L's inflate this reader is nearly as fast as FastWARC (benchmarks/warc_reading.py).
"""

import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from genrecrawl.limits import MAX_BODY_BYTES, MIB
from genrecrawl.warc.compression import LONGEST_PADDING, Decompressor

_CHUNK = 32 * 1024
_LONGEST_HEAD = 64 * 1024
_LONGEST_BLOCK = MAX_BODY_BYTES + MIB
_RECORD_START = re.compile(rb"WARC/[01]\.\d{1,2}\r?\n")
_RECORD_END = re.compile(rb"\r\n\r\n|\s{0,8}(?:WARC/|\Z)")
BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_FOLD = re.compile(r"\r?\n[ \t]+")
_SINGLE_VALUED = frozenset({"content-length", "content-type", "location", "refresh"})


class Record(NamedTuple):
    headers: dict[str, str]  # names in lower case
    block: bytes
    is_oversized: bool = False  # then the block holds only its beginning


def looks_like_warc(stream: BinaryIO) -> bool:
    """Whether a record begins early in the stream, if only after a damaged one."""
    source = Decompressor(stream)
    start = _Buffer(source.chunks())
    start.fill(MIB)
    return bool(_RECORD_START.search(start.data)) or (source.is_broken and source.skip_damage())


def read_records(stream: BinaryIO) -> Iterator[Record | None]:
    """Each record in turn, and None for each that is damaged. The stream need not seek."""
    source = Decompressor(stream)
    while True:
        counted = False
        for record in _records(_Buffer(source.chunks())):
            counted = record is None
            yield record
        if not source.is_broken:
            return
        if not counted:
            yield None
        if not source.skip_damage():
            return


def parse_headers(lines: str) -> dict[str, str]:
    """Names are put in lower case. A repeated header has a line for each value, as in a crawl."""
    headers: dict[str, str] = {}
    for line in _FOLD.sub(" ", lines).split("\n"):
        name, colon, value = line.partition(":")
        name, value = name.strip().lower(), value.strip(" \t\r")
        if colon and name in headers and name not in _SINGLE_VALUED:
            headers[name] += f"\n{value}"
        elif colon:
            headers[name] = value
    return headers


class _Buffer:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self.data = bytearray()
        self.total = 0  # bytes that have come in

    def fill(self, size: int) -> bool:
        while len(self.data) < size:
            if (chunk := next(self._chunks, None)) is None:
                return False
            self.data += chunk
            self.total += len(chunk)
        return True

    def skip_to_record(self) -> tuple[bool, bool]:
        """Whether another record follows, and whether more than padding came before it."""
        skipped, zeros = False, 0
        while True:
            has_more = self.fill(_CHUNK)
            start = _RECORD_START.search(self.data)
            end = start.start() if start else len(self.data) - 16 * has_more
            zeros += self.data.count(0, 0, end)
            skipped |= zeros > LONGEST_PADDING or bool(self.data[:end].strip(b"\0\r\n\t "))
            del self.data[:end]
            if start or not has_more:
                return start is not None, skipped


def _records(buffer: _Buffer) -> Iterator[Record | None]:
    in_sync, promised = True, 0
    while True:
        found, skipped = buffer.skip_to_record()
        if (skipped and in_sync) or (not found and buffer.total < promised):
            yield None
        if not found:
            return
        start = buffer.total - len(buffer.data)
        record = _take_record(buffer)
        promised = start + int(record.headers["content-length"]) if record else 0
        # A length that is wrong or huge is not trusted: the next record is found by its first line.
        in_sync = record is not None and not record.is_oversized
        if not in_sync:
            del buffer.data[:1]
        yield record


def _take_record(buffer: _Buffer) -> Record | None:
    buffer.fill(_LONGEST_HEAD)
    data = buffer.data
    head = BLANK_LINE.search(data, 0, _LONGEST_HEAD)
    if head is None or _RECORD_START.search(data, 1, head.end()):
        return None
    start = head.end()
    headers = parse_headers(data[: head.start()].decode("utf-8", "surrogateescape"))
    if not re.fullmatch(r"[0-9]{1,18}", headers.get("content-length", "")):
        return None
    end = start + int(headers["content-length"])
    if end - start > _LONGEST_BLOCK:
        if not buffer.fill(_LONGEST_BLOCK):
            return None
        return Record(headers, bytes(data[start : start + _LONGEST_HEAD]), is_oversized=True)
    buffer.fill(end + 16)
    if len(data) < end or not _RECORD_END.match(data, end):
        return None
    block = bytes(data[start:end])
    del data[:end]
    return Record(headers, block)
