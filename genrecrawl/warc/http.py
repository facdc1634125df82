"""An HTTP response as an archive holds it: perhaps still in chunks, perhaps still compressed.

warcio unpacks a body without bound, and FastWARC fails on one that was stored decoded under its
original headers, as many crawlers do.
"""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from genrecrawl.limits import MAX_UNPACKED_BYTES, Unreadable
from genrecrawl.warc.compression import zstd
from genrecrawl.warc.records import BLANK_LINE, parse_headers

_STATUS_LINE = re.compile(rb"\s*HTTP/[\d.]+ +([1-9]\d\d)\b")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\n]*|\r)?\n")
_LENGTH = re.compile(r"[0-9]{1,18}")
_ENOUGH = MAX_UNPACKED_BYTES + 1
_MOST_MEMBERS = 100  # each costs a copy of the body


class Payload(NamedTuple):
    body: bytes
    is_cut: bool = False  # it ends before its encoding or its Content-Length says it does


def split_response(block: bytes) -> tuple[int, dict[str, str], bytes] | None:
    """Status, headers and the raw body, or None if this is no HTTP response."""
    start = 0
    while status_line := _STATUS_LINE.match(block, start):
        blank = BLANK_LINE.search(block, status_line.end())
        head_end, start = blank.span() if blank else (len(block), len(block))
        if int(status_line[1]) >= 200:  # not "100 Continue"
            lines = block[status_line.end() : head_end].partition(b"\n")[2]
            headers = parse_headers(lines.decode("latin-1"))
            headers.pop("set-cookie", None)  # it may hold the session of whoever crawled
            return int(status_line[1]), headers, block[start:]
    return None


def decode_payload(body: bytes, headers: dict[str, str]) -> Payload:
    """Undo transfer and content encodings, and take their headers out. The bytes decide."""
    named = f"{headers.pop('content-encoding', '')} {headers.pop('transfer-encoding', '')}"
    codings = [name for name in re.findall(r"[\w-]+", named.lower()) if name != "identity"]
    if not codings:
        length = _LENGTH.fullmatch(headers.get("content-length", ""))
        return Payload(body, length is not None and len(body) < int(length[0]))
    is_cut = False
    for coding in reversed(codings[-4:]):
        body, ends_early = _DECODERS.get(coding, Payload)(body)
        is_cut |= ends_early
        if len(body) >= _ENOUGH:
            raise Unreadable("body too large")
    headers["content-length"] = str(len(body))
    return Payload(body, is_cut)


def _join_chunks(body: bytes) -> Payload:
    joined, position = bytearray(), 0
    while size := _CHUNK_SIZE.match(body, position):
        position = size.end() + int(size[1], 16)
        if position == size.end():
            return Payload(bytes(joined))
        joined += body[size.end() : position]
    return Payload(bytes(joined), is_cut=True) if position else Payload(body)


def _unpack_members(magic: bytes, new_stream: Callable[[], Any], body: bytes) -> Payload:
    """gzip and Zstandard, whose first bytes show whether the body is still packed."""
    if not body.startswith(magic):
        return Payload(body)
    plain = b""
    for _ in range(_MOST_MEMBERS):
        stream = new_stream()
        try:
            plain += stream.decompress(body, _ENOUGH - len(plain))
        except (zlib.error, zstd.ZstdError):
            raise Unreadable("broken compression") from None
        if len(plain) >= _ENOUGH or not (body := stream.unused_data).startswith(magic):
            return Payload(plain, not stream.eof)
    return Payload(plain, is_cut=True)


def _inflate(body: bytes) -> Payload:
    for window in (zlib.MAX_WBITS, -zlib.MAX_WBITS):  # servers send it with and without a header
        stream = zlib.decompressobj(window)
        with suppress(zlib.error):
            plain = stream.decompress(body, _ENOUGH)
            if stream.eof or len(plain) > len(body):
                return Payload(plain, not stream.eof)
    return Payload(body)


def _unbrotli(body: bytes) -> Payload:
    import brotli

    stream = brotli.Decompressor()
    with suppress(brotli.error):
        plain = stream.process(body, output_buffer_limit=_ENOUGH)
        if stream.is_finished() or len(plain) > len(body):
            return Payload(plain, not stream.is_finished())
    return Payload(body)


_gunzip = partial(_unpack_members, b"\x1f\x8b", partial(zlib.decompressobj, 16 + zlib.MAX_WBITS))
_DECODERS: dict[str, Callable[[bytes], Payload]] = {
    "chunked": _join_chunks,
    "gzip": _gunzip,
    "x-gzip": _gunzip,
    "zstd": partial(_unpack_members, b"\x28\xb5\x2f\xfd", zstd.ZstdDecompressor),
    "deflate": _inflate,
    "br": _unbrotli,
}
