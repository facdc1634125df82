"""AMP, print and tracking twins: one page in several templates, with one canonical URL.

Sites also give the home page as every page's canonical URL, or page one as that of page two. So
the link only proposes twins, and their main texts must agree.
"""

import re
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple
from zlib import crc32

from genrecrawl.page.directives import header_links
from genrecrawl.page.document import Document
from genrecrawl.page.fingerprints import shingles
from genrecrawl.text.urls import normalise, with_route

_SAMPLE = 32  # a text's least hashes, which are a random sample of its phrases
_HEADER = struct.Struct("<QIB")  # a bit for each word of the title; the facts; the sample's size
NO_MARK = _HEADER.pack(0, 0, 0)  # of a page that is nobody's twin
_FEW = 6  # more pages than this under one canonical URL are likely a mistake
_MOST_RIVALS = 8  # compared with each page, which keeps grouping linear
_SPELLING = re.compile(r"^https?://(www\.)?|(/index\.\w+|/)(?=$|\?)")
_TWIN_PARTS = re.compile(
    r"(?<=//)(amp|m)\.|/(amp|print)(?=[/?]|$)|\.(amp|print)\b"
    r"|[?&]((amp|print(able)?)(=\w*)?|\w+=(amp|print))$"
)


class _Mark(NamedTuple):
    title: int
    facts: int  # their hash, or 0 if none are known
    sample: tuple[int, ...]


def twin_mark(page: Document, text: str, facts: str = "") -> bytes:
    """What `group_twins` needs of a page: about 140 bytes to store with it."""
    title = sum({1 << crc32(word.encode()) % 64 for word in re.findall(r"\w+", page.title.lower())})
    sample = shingles(text.replace("\n", " ").encode(errors="replace"))[:_SAMPLE]
    canonical = _canonical(page)
    canonical = with_route(canonical, page.url)  # an app's routes share the head of its shell
    named = canonical if canonical and _key(canonical) != _key(page.url) else ""
    header = _HEADER.pack(title, crc32(facts.encode(errors="replace")), len(sample))
    return header + sample.astype("<u4").tobytes() + named.encode()


def is_twin(url: str, mark: bytes) -> bool:
    """Whether the page says, or its URL suggests, that another one is the original."""
    return bool(_canonical_in(mark) or _TWIN_PARTS.search(url))


def group_twins(
    urls: Iterable[str], marks: Mapping[str, bytes], resolve: Callable[[str], str | None]
) -> dict[str, str]:
    """Map each twin's URL to that of the first of its twins. `resolve` follows redirects."""
    groups = defaultdict(list)
    for url in urls:
        groups[_key(_original(url, marks, resolve))].append(url)
    return {
        twin: first
        for group in groups.values()
        if len(group) > 1
        for twin, first in _twins({url: _unpack(marks[url]) for url in group})
    }


def _canonical(page: Document) -> str | None:
    for link in page.link_tags:
        if link.get("rel", "").strip().lower() == "canonical":
            return normalise(link.get("href", "").strip(), page.base_url)
    hrefs = header_links(page.headers.get("link", ""), "canonical")
    return normalise(hrefs[0], page.url) if hrefs else None


def _original(url: str, marks: Mapping[str, bytes], resolve: Callable[[str], str | None]) -> str:
    chain = [url]
    while len(chain) < _FEW and (named := _canonical_in(marks.get(chain[-1], b""))):
        if (named := resolve(named) or named) in chain:  # they name one another
            return min(chain[chain.index(named) :])
        chain.append(named)
    return chain[-1]


def _key(url: str) -> str:
    return _SPELLING.sub("", _TWIN_PARTS.sub("", url))


def _twins(marks: Mapping[str, _Mark]) -> Iterator[tuple[str, str]]:
    originals: dict[int, list[str]] = defaultdict(list)  # of a large group, by their titles
    are_few = len(marks) <= _FEW
    for url, mark in marks.items():
        rivals = originals[0 if are_few else mark.title]
        if first := next((one for one in rivals if _agree(mark, marks[one], are_few)), None):
            yield url, first
        elif len(rivals) < _MOST_RIVALS:
            rivals.append(url)


def _agree(one: _Mark, other: _Mark, are_few: bool) -> bool:
    """Whether most of the shorter text is in the longer one."""
    if one.facts and other.facts and one.facts != other.facts:  # such as two dates of one event
        return False
    # Two samples can be compared only as far as both reach.
    full = [sample[-1] for sample in (one.sample, other.sample) if len(sample) == _SAMPLE]
    reach = min(full, default=2**32)
    shorter, longer = sorted(
        ({value for value in mark.sample if value <= reach} for mark in (one, other)), key=len
    )
    if 4 * len(shorter) < len(longer):  # a teaser, or a site's template alone
        return False
    same_title = one.title & other.title in (one.title, other.title)
    needed = 0.9 if not are_few else 0.5 if same_title else 0.8
    return bool(shorter) and len(shorter & longer) >= needed * len(shorter)


def _canonical_in(mark: bytes) -> str:
    return mark[_HEADER.size + 4 * mark[_HEADER.size - 1] :].decode() if mark else ""


def _unpack(mark: bytes) -> _Mark:
    title, facts, size = _HEADER.unpack_from(mark)
    return _Mark(title, facts, struct.unpack_from(f"<{size}I", mark, _HEADER.size))
