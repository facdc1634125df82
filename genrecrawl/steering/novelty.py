"""Whether a page has text that no earlier page of its host had."""

import re
import string
from itertools import repeat
from urllib.parse import unquote
from zlib import crc32

from genrecrawl.page.record import Page
from genrecrawl.text.urls import host_of

CALENDAR_NAMES = """
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday
    jan feb mar apr jun jul aug sep oct nov dec mon tue wed thu fri sat sun
    janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
    segunda terça quarta quinta sexta feira sábado domingo
    enero febrero marzo mayo junio julio septiembre octubre noviembre diciembre
""".split()  # noqa: SIM905

_CALENDAR_NAMES = frozenset(name.encode() for name in CALENDAR_NAMES)
_PLAIN = bytes.maketrans(
    (string.digits + string.ascii_uppercase + string.punctuation).encode(),
    ("0" * 10 + string.ascii_lowercase + " " * len(string.punctuation)).encode(),
)
_WITH_DIGIT = re.compile(rb"(?<!\S)[^\s0]*+0\S*+")
_GENERATION_SIZE = 100_000
_MAX_TEXT = 50_000
_SURELY_NEW = 600  # bytes in unseen lines, past which a page is surely new


class SeenHashes:
    """A bounded set in two generations: when the young one is full, the old one is dropped."""

    def __init__(self) -> None:
        self._young: set[int] = set()
        self._old: set[int] = set()

    def contains(self, host: str, item: bytes) -> bool:
        digest = crc32(item, crc32(host.encode()))
        return digest in self._young or digest in self._old

    def check_and_add(self, host: str, item: bytes) -> bool:
        known = self.contains(host, item)
        self._add({crc32(item, crc32(host.encode()))})
        return known

    def has_new_text(self, page: Page) -> bool:
        """True if some line is new by more than numbers, dates and words of the page's URL."""
        host = host_of(page.url)
        lines = _plain(f"{page.title}\n{(page.text or page.main_text)[:_MAX_TEXT]}").split(b"\n")
        by_digest = dict(zip(map(crc32, lines, repeat(crc32(host.encode()))), lines, strict=True))
        digests = set(by_digest)
        unseen = [by_digest[digest] for digest in digests - self._young - self._old]
        self._add(digests)
        if sum(map(len, unseen)) > _SURELY_NEW:
            return True
        ignored = _CALENDAR_NAMES.union(_plain(unquote(page.url)).split())
        wordings = {
            b" ".join(word for word in line.split() if word not in ignored)
            for line in _WITH_DIGIT.sub(b"", b"\n".join(unseen)).split(b"\n")
        }
        return (
            sum(not self.check_and_add(host, b">" + wording) for wording in wordings if wording) > 0
        )

    def _add(self, digests: set[int]) -> None:
        self._young |= digests
        if len(self._young) > _GENERATION_SIZE:
            self._young, self._old = set(), self._young


def _plain(text: str) -> bytes:
    return text.encode(errors="replace").translate(_PLAIN)
