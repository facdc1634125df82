"""An archive's bytes: plain, in gzip members or in Zstandard frames, some perhaps broken.

The Zstandard layout is that of https://iipc.github.io/warc-specifications/ (warc-zstd 1.0).
"""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

from isal import isal_zlib as zlib

from genrecrawl.limits import MIB

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["LONGEST_PADDING", "Decompressor", "zstd"]

# Between records. More zeros are a part that a download set aside and never filled.
LONGEST_PADDING = 512

_GZIP = b"\x1f\x8b\x08"
_ZSTD = b"\x28\xb5\x2f\xfd"
_ZSTD_DICTIONARY = b"\x5d\x2a\x4d\x18"
_SKIPPABLE_FRAME = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")
_LARGEST_DICTIONARY = 32 * MIB
_CHUNK = 32 * 1024
_LOOKAHEAD = 5 * _CHUNK  # Zstandard gives nothing before it has a whole block, of up to 128 KiB
_ERRORS: tuple[type[Exception], ...] = (zlib.error, zstd.ZstdError, EOFError)  # type: ignore[assignment]


class Decompressor:
    """A stream's plain bytes, which can go on after a broken member or frame."""

    def __init__(self, stream: BinaryIO) -> None:
        self._read = partial(stream.read, _CHUNK)
        self._unread = b""
        self._dictionary: zstd.ZstdDict | None = None
        self.is_broken = False
        start = self._fill(2 * _CHUNK)
        if start.startswith(_ZSTD) or _SKIPPABLE_FRAME.match(start):
            self._magic = _ZSTD
        elif start.startswith(_GZIP) or (_GZIP in start and b"WARC/" not in start):
            self._magic = _GZIP
        else:
            self._magic = b""
        if start.startswith(_ZSTD_DICTIONARY):
            self._load_dictionary()

    def chunks(self) -> Iterator[bytes]:
        """Up to the end of the stream, or to a broken member."""
        self.is_broken = False
        packed = self._unread
        if not self._magic:
            yield packed
            yield from iter(self._read, b"")
            return
        padding = 0
        while packed := packed or self._read():
            padding += len(packed) - len(packed := packed.lstrip(b"\0\r\n"))
            if padding > LONGEST_PADDING:
                self.is_broken, self._unread = True, packed
                return
            if not packed:
                continue
            padding = 0
            # A member that was cut short runs into the next, so keep the means to go back.
            recent = bytearray(packed[1:])
            member = self._new_member()
            try:
                while not member.eof:
                    # zlib hands back the input that it has not used; zstd keeps it.
                    if not packed and getattr(member, "needs_input", True):
                        recent += (packed := self._read())
                        del recent[:-MIB]
                    chunk = member.decompress(packed, MIB)
                    if not (packed or chunk or member.eof):
                        raise EOFError
                    yield chunk
                    packed = getattr(member, "unconsumed_tail", b"")
                packed = member.unused_data
            except _ERRORS:
                self.is_broken, self._unread = True, bytes(recent)
                return

    def skip_damage(self) -> bool:
        """Move to the next member that begins with a record, if there is one."""
        window = self._unread
        while True:
            window += (more := self._read())
            end = max(0, len(window) - _LOOKAHEAD) if more else len(window)
            for found in re.finditer(re.escape(self._magic), window[: end + len(self._magic) - 1]):
                with suppress(*_ERRORS):
                    candidate = window[found.start() : found.start() + _LOOKAHEAD]
                    if self._new_member().decompress(candidate, 5) == b"WARC/":
                        self._unread = window[found.start() :]
                        return True
            if not more:
                return False
            window = window[end:]

    def _new_member(self) -> Any:
        if self._magic == _ZSTD:
            return zstd.ZstdDecompressor(self._dictionary)
        return zlib.decompressobj(16 + zlib.MAX_WBITS)

    def _fill(self, size: int) -> bytes:
        data = bytearray(self._unread)
        while len(data) < size and (chunk := self._read()):
            data += chunk
        self._unread = bytes(data)
        return self._unread

    def _load_dictionary(self) -> None:
        """Its frame stays unread, as Zstandard skips it. A broken one makes all frames broken."""
        end = 8 + min(int.from_bytes(self._unread[4:8], "little"), _LARGEST_DICTIONARY)
        content = self._fill(end)[8:end]
        with suppress(zstd.ZstdError, ValueError):
            if content.startswith(_ZSTD):
                content = zstd.ZstdDecompressor().decompress(content, _LARGEST_DICTIONARY)
            dictionary = zstd.ZstdDict(content)
            zstd.ZstdDecompressor(dictionary)  # checks it
            self._dictionary = dictionary
