"""An HTTP response as an archive holds it: perhaps still in chunks, perhaps still compressed.

warcio unpacks a body without bound, and FastWARC fails on one that was stored decoded under its
original headers, as many crawlers do.
"""

import io
import re
import zlib

from genrecrawl.limits import MAX_UNPACKED_BYTES, Unreadable
from genrecrawl.warc.compression import zstd
from genrecrawl.warc.records import BLANK_LINE, parse_headers

_STATUS_LINE = re.compile(rb"\s*HTTP/[\d.]+ +([1-9]\d\d)\b")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\n]*|\r)?\n")
_ENOUGH = MAX_UNPACKED_BYTES + 1


def split_response(block: bytes) -> tuple[int, dict[str, str], bytes] | None:
    """Status, headers and the raw body, or None if this is no HTTP response."""
    start = 0
    while status_line := _STATUS_LINE.match(block, start):
        blank = BLANK_LINE.search(block, status_line.end())
        head_end, start = blank.span() if blank else (len(block), len(block))
        if int(status_line[1]) >= 200:  # not "100 Continue"
            lines = block[status_line.end() : head_end].partition(b"\n")[2]
            return int(status_line[1]), parse_headers(lines.decode("latin-1")), block[start:]
    return None


def decode_body(body: bytes, headers: dict[str, str]) -> bytes:
    """Undo transfer and content encodings, and take their headers out. The bytes decide."""
    named = f"{headers.pop('content-encoding', '')} {headers.pop('transfer-encoding', '')}"
    for coding in reversed(re.findall(r"[\w-]+", named.lower())[-4:]):
        body = _join_chunks(body) if coding == "chunked" else _unpack(body, coding)
        if len(body) >= _ENOUGH:
            raise Unreadable("body too large")
    if named.strip():
        headers["content-length"] = str(len(body))
    return body


def _join_chunks(body: bytes) -> bytes:
    joined, position = bytearray(), 0
    while size := _CHUNK_SIZE.match(body, position):
        position = size.end() + int(size[1], 16)
        if position == size.end():
            break
        joined += body[size.end() : position]
    return bytes(joined) if position else body


def _unpack(body: bytes, coding: str) -> bytes:
    try:
        if coding in ("gzip", "x-gzip") and body.startswith(b"\x1f\x8b"):
            return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(body, _ENOUGH)
        if coding == "zstd" and body.startswith(b"\x28\xb5\x2f\xfd"):
            with zstd.open(io.BytesIO(body)) as stream:
                return bytes(stream.read(_ENOUGH))
    except (zlib.error, zstd.ZstdError, EOFError):
        raise Unreadable("broken compression") from None
    if coding == "deflate":
        return _inflate(body)
    return _unbrotli(body) if coding == "br" else body


def _inflate(body: bytes) -> bytes:
    for window in (zlib.MAX_WBITS, -zlib.MAX_WBITS):  # servers send it with and without a header
        stream = zlib.decompressobj(window)
        try:
            plain = stream.decompress(body, _ENOUGH)
        except zlib.error:
            continue
        if stream.eof or len(plain) >= _ENOUGH:
            return plain
    return body


def _unbrotli(body: bytes) -> bytes:
    import brotli

    stream = brotli.Decompressor()
    try:
        plain: bytes = stream.process(body, output_buffer_limit=_ENOUGH)
    except brotli.error:
        return body
    return plain if stream.is_finished() or len(plain) >= _ENOUGH else body
