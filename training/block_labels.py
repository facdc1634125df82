"""Which blocks of the shared pages are main text, worked out from each page's known text."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain

import numpy as np

from benchmarks import held_out
from benchmarks.common import WEBS
from genrecrawl.page.boilerplate import Mark
from genrecrawl.page.document import Document
from genrecrawl.page.parsing import parse_page
from genrecrawl.warc.reader import WarcReader

UNKNOWN = -1.0
_MANUAL_PAGES = 30  # of each manual
_MANUAL_CONTENT = "#DisplayArea, #yui-main, #sk-page-content-wrapper .section, .sect1, .refentry"


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def known_text(row: dict) -> str:
    return row["truth"].get("main_text", "") if (row.get("truth_in_page") or 0) >= 0.9 else ""


def labelled_pages() -> Iterator[tuple[Document, str, np.ndarray]]:
    """Each page, its kind and its labels.

    A label is the share of a block that is main text, or UNKNOWN.
    """
    for page, row in held_out.labelled_pages():
        if page.blocks and (text := known_text(row)):
            yield page, row["kind"], _aligned(page, text, row["truth"].get("title") or "")
        elif page.blocks and row["truth"].keys() & {"ingredients", "with"}:
            yield page, row["kind"], _from_passages(page, row["truth"])
    manuals = list(_manual_pages())
    random.Random(0).shuffle(manuals)
    taken: Counter[str] = Counter()
    for url, body in manuals:
        if taken[host := url.split("/")[2]] < _MANUAL_PAGES:
            page = parse_page(url, body, {})
            content = page.tree.css_first(_MANUAL_CONTENT)
            for box in page.layout.boxes if content else ():
                if box.node.mem_id == content.mem_id:
                    taken[host] += 1
                    index = np.arange(len(page.blocks))
                    yield (
                        page,
                        "documentation",
                        ((box.start <= index) & (index < box.end)).astype(float),
                    )


def _manual_pages() -> Iterator[tuple[str, bytes]]:
    with (WEBS / "manuals" / "web.warc.gz").open("rb") as stream:
        for response in WarcReader(stream).responses():
            if response.status == 200:
                yield response.url, response.raw_body


def _triples(tokens: list[str]) -> list[tuple[str, ...]]:
    return list(zip(tokens, tokens[1:], tokens[2:], strict=False))


def _aligned(page: Document, text: str, title: str) -> np.ndarray:
    """Match runs of words in order, and then whole lines that stand elsewhere."""
    blocks, truth = [words(block) for block in page.blocks], words(text)
    block_of = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    found, used = np.zeros(len(block_of)), np.zeros(len(truth), bool)
    matcher = SequenceMatcher(None, _triples(list(chain(*blocks))), _triples(truth), autojunk=False)
    for here, there, length in matcher.get_matching_blocks()[:-1]:
        found[here : here + length + 2] = used[there : there + length + 2] = 1
    labels = np.bincount(block_of, found, len(blocks)) / [max(1, len(block)) for block in blocks]

    lines, at = Counter(), 0
    for line in map(words, text.splitlines()):
        if line and used[at : at + len(line)].mean() < 0.5:
            lines[tuple(line)] += 1
        at += len(line)
    left = {triple for n, triple in enumerate(_triples(truth)) if not used[n : n + 3].all()}
    matched = np.append((labels > 0.5).nonzero()[0], -len(blocks))
    for n in sorted((labels < 0.5).nonzero()[0], key=lambda n: abs(matched - n).min()):
        triples = set(_triples(blocks[n]))
        if lines[tuple(blocks[n])] > 0:
            lines[tuple(blocks[n])] -= 1
        elif len(triples) < 3 or len(triples & left) < 0.6 * len(triples):
            continue
        labels[n] = 1
        left -= triples
    labels[[not block for block in blocks]] = UNKNOWN
    labels[(labels < 0.5) & [block == words(title) for block in blocks]] = UNKNOWN
    return labels


def _from_passages(page: Document, truth: dict) -> np.ndarray:
    """A recipe's lines, or a few quoted passages, and whatever is plainly a menu."""
    parts = (truth.get(name, ()) for name in ("ingredients", "instructions", "with"))
    wanted = [
        line for part in parts for line in (part.splitlines() if isinstance(part, str) else part)
    ]
    triples = set(chain.from_iterable(_triples(words(passage)) for passage in wanted))
    lines = {tuple(words(passage)) for passage in wanted}
    labels = np.where(page.marks.has(Mark.NOTICE | Mark.MENU | Mark.COMMENTS), 0, UNKNOWN)
    for n, block in enumerate(page.blocks):
        own = _triples(tokens := words(block))
        if any(passage in block for passage in truth.get("without", ())):
            labels[n] = 0
        elif (
            any(passage in block for passage in truth.get("with", ()))
            or tuple(tokens) in lines
            or sum(triple in triples for triple in own) > 0.7 * len(own)
        ):
            labels[n] = 1
    index, known = np.arange(len(labels)), np.append((labels == 1).nonzero()[0], -1)
    is_link = np.array(page.layout.linked) > 0.8 * np.array(list(map(len, page.blocks)))
    labels[(labels == UNKNOWN) & is_link & ((index < known[0]) | (index > known.max()))] = 0
    return labels
