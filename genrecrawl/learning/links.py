"""What can be known of a URL before it is fetched, packed into a hint of fixed size."""

import struct
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from genrecrawl.core.topic import Topic
from genrecrawl.text.tokens import words

SLOTS = 1 << 16
WIDTH = 20
_HINT = struct.Struct(f"<{WIDTH + 1}H")


class LinkReader:
    def __init__(self, topic: Topic) -> None:
        self._genre = {word[:6] for term in topic.genre for word in words(term) if len(word) > 2}
        self._content = {word[:6] for term in topic.content for word in words(term) if word[2:]}

    def hint(self, url: str, anchor: str, context: float) -> bytes:
        host, *path = url.partition("//")[2].split("/")
        said = [word[:6] for word in words(anchor)[:12] + words(" ".join(path))[-8:]]
        genre, content = len(self._genre.intersection(said)), len(self._content.intersection(said))
        prior = 0.5 * min(genre, 2) + min(content, 2) + context
        names = [host, *("/".join([host, *path[:n]]) for n in range(1, min(len(path), 4))), *said]
        slots = [crc32(name.encode(errors="replace")) % SLOTS for name in names[:WIDTH]]
        return _HINT.pack(int(prior * 1000), *slots, *[0] * (WIDTH - len(slots)))


def unpack(hints: Sequence[bytes]) -> tuple[NDArray[np.float64], NDArray[np.uint16]]:
    rows = np.frombuffer(b"".join(hints), dtype="<u2").reshape(-1, WIDTH + 1)
    return rows[:, 0] / 1000, rows[:, 1:]
