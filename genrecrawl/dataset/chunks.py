"""A page's Markdown cut into passages of bounded length, for retrieval indexes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from xxhash import xxh3_128_hexdigest

from genrecrawl.dataset.plain_text import TABLE_RULE, fenced_lines, plain_text
from genrecrawl.dataset.rows import FIELDS, Field

CHUNK_FIELDS = FIELDS | {
    "id": Field(str, "The same for as long as the page's URL and this chunk's text are"),
    "chunk": Field(int, "The place of this chunk in its page, from 1"),
    "section": Field(list[str], "The headings above this chunk, outermost first"),
}

# These scripts have no spaces, so each character counts as a word, as in word processors.
_UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_LINK = r"\[[^\[\]\n]{1,500}\]\([^\s()]*\)"
_SENTENCE_END = re.compile(rf"{_LINK}|(?P<end>[.!?…][\"”’)]* +|[。！？][」』”）]*)")
_WORD_END = re.compile(rf"{_LINK}|(?P<end>\s+|[{_UNSPACED}])")
_ANY_WORD_END = re.compile(rf"(?P<end>\s+|[{_UNSPACED}]|(?<=\S)(?=[{_UNSPACED}]))")
_LINE_END = re.compile(r"(?P<end>\n)")
_ITEM_END = re.compile(r"(?P<end>\n(?=\S))")


class Chunk(NamedTuple):
    section: list[str]
    markdown: str


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def chunk_rows(row: Mapping[str, Any], most_words: int) -> Iterator[dict[str, Any]]:
    """The row once for each chunk. Only the first has `data`, which may be as long as the page."""
    repeats: Counter[str] = Counter()
    for number, chunk in enumerate(chunks(row.get("markdown") or "", most_words), 1):
        repeats[text := plain_text(chunk.markdown)] += 1
        identity = f"{row['url']} {repeats[text]} {text}".encode(errors="replace")
        yield {
            **row,
            "data": row.get("data") if number == 1 else None,
            "text": text,
            "markdown": chunk.markdown,
            "id": xxh3_128_hexdigest(identity),
            "chunk": number,
            "section": chunk.section,
        }


def chunks(markdown: str, most_words: int) -> Iterator[Chunk]:
    """Each heading starts a chunk. A longer section is cut between blocks where that is enough."""
    for section, headings, blocks in _sections(markdown):
        room = most_words - count_words(" ".join(headings))
        parts = [part for heading in headings for part in _cut(heading, most_words)]
        for place, block in enumerate(blocks):
            if place == 0 and headings and 2 * room > most_words:
                parts += _cut_after_heading(block, room, most_words)
            else:
                parts += _cut(block, most_words)
        for group in _pack(parts, most_words):
            yield Chunk(section, "\n\n".join(group))


def _sections(markdown: str) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """The titles above each section, the headings that open it, and its other blocks."""
    titles: dict[int, str] = {}
    headings: list[str] = []
    blocks: list[str] = []
    for block in _blocks(markdown):
        if not (heading := _HEADING.fullmatch(block)):
            blocks.append(block)
            continue
        if blocks:
            yield list(titles.values()), headings, blocks
            headings, blocks = [], []
        level = len(heading[1])
        titles = {above: title for above, title in titles.items() if above < level}
        titles[level] = plain_text(block)
        headings.append(block)
    if headings or blocks:
        yield list(titles.values()), headings, blocks


def _blocks(markdown: str) -> Iterator[str]:
    """Blank lines part them, but not inside code or a list item."""
    lines: list[str] = []
    for line, indent, _ in fenced_lines(markdown):
        if lines and indent is None and not lines[-1].strip() and line[:1].strip():
            yield "\n".join(lines).rstrip()
            lines = []
        if lines or line.strip():
            lines.append(line)
    if lines:
        yield "\n".join(lines).rstrip()


def _cut(block: str, most_words: int) -> list[str]:
    if count_words(block) <= most_words:
        return [block]
    if frame := _frame(block):
        before, body, after = frame
        if (room := most_words - count_words(before + after)) > 0:
            pieces = _pieces(body, room, (_LINE_END, _ANY_WORD_END))
            return [before + piece.rstrip("\n") + after for piece in pieces if piece.strip()]
    ends = _ITEM_END, _LINE_END, _SENTENCE_END, _WORD_END, _ANY_WORD_END
    return [piece.rstrip() for piece in _pieces(block, most_words, ends) if piece.strip()]


def _cut_after_heading(block: str, room: int, most_words: int) -> list[str]:
    """A heading should not stand alone, but code or a table that fits alone stays whole."""
    if _frame(block):
        return [block] if count_words(block) <= most_words else _cut(block, room)
    first = _cut(block, room)[0]
    rest = block[block.index(first) + len(first) :].lstrip()
    return [first, *_cut(rest, most_words)] if rest else [first]


def _frame(block: str) -> tuple[str, str, str] | None:
    """Of code or a table: what each part must start with, what can be cut, and each part's end."""
    lines = block.split("\n")
    if len(lines) > 2 and lines[0].startswith("```") and lines[-1].startswith("```"):
        return f"{lines[0]}\n", "\n".join(lines[1:-1]), f"\n{lines[-1]}"
    if len(lines) > 2 and TABLE_RULE.fullmatch(lines[1]):
        return f"{lines[0]}\n{lines[1]}\n", "\n".join(lines[2:]), ""
    return None


def _pieces(text: str, most_words: int, ends: Sequence[re.Pattern[str]]) -> list[str]:
    """Cut at the first kind of end, and at the next kinds only what is still too long."""
    if not ends or count_words(text) <= most_words:
        return [text]
    cuts = [0, *(found.end() for found in ends[0].finditer(text) if found.lastgroup), len(text)]
    parts = (
        piece
        for start, end in pairwise(cuts)
        for piece in _pieces(text[start:end], most_words, ends[1:])
    )
    return ["".join(group) for group in _pack(parts, most_words)]


def _pack(parts: Iterable[str], most_words: int) -> Iterator[list[str]]:
    group: list[str] = []
    words = 0
    for part in parts:
        if words + (more := count_words(part)) > most_words and group:
            yield group
            group, words = [], 0
        group.append(part)
        words += more
    if group:
        yield group
