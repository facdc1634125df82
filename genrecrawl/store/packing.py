"""The compression of bodies and texts in a run's database."""

import json
import struct
import sys

from genrecrawl.page.record import Page

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_SKIPPABLE_MAGIC = struct.pack("<I", 0x184D2A50)  # Zstandard passes over such a frame


def compress(body: bytes) -> bytes:
    return zstd.compress(body, level=1)


def decompress(stored: bytes) -> bytes:
    return zstd.decompress(stored)


def pack_body(body: bytes, charset: str) -> bytes:
    """The charset goes before the body, so that it is detected only once."""
    return _SKIPPABLE_MAGIC + struct.pack("<I", len(charset)) + charset.encode() + compress(body)


def stored_charset(stored: bytes) -> str:
    """Empty for a body that version 0.1 stored."""
    return stored[8 : 8 + stored[4]].decode() if stored.startswith(_SKIPPABLE_MAGIC) else ""


def pack_text(page: Page) -> bytes:
    return compress(json.dumps([page.blocks, page.headings]).encode())


def unpack_text(stored: bytes) -> tuple[list[str], list[str]]:
    """A page's blocks and headings."""
    blocks, headings = json.loads(decompress(stored))
    return blocks, headings
