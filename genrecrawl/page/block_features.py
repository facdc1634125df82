"""A page's layout as the arrays that the block model reads."""

from collections.abc import Callable, Sequence
from itertools import compress, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genrecrawl.page.boilerplate import Mark, Marks, split_joined
from genrecrawl.page.layout import Integers, Layout, running_sum

Inputs = dict[str, Any]  # arrays: numpy's in use, JAX's in training

# Text is put in upper case, so that its words differ from those of names.
_UPPER_CASE = bytes(
    b if b > 127 or chr(b).isalpha() or chr(b) in "$%|@\0" else 32
    for b in bytes(range(256)).upper()
)
THREAD_WORDS = frozenset(
    b"""@discussionforumposting @qapage /forum /forums /thread /threads /t /topic /viewtopic
    /showthread /discussion /discussions /questions /comments /community /board""".split()
)
_AS_POSTS = {b"comment": b"post", b"comments": b"posts"}
_SHORTEST_ARTICLE = 800  # bytes of prose
_CHARACTER_CLASSES = (b" ", b"0123456789", b".!?", b",;", bytes(range(65, 91)), b"{}()[]=<>_/|")
_CLASS_OF_BYTE = np.array(
    [
        next((n for n, members in enumerate(_CHARACTER_CLASSES, 1) if byte in members), 0)
        for byte in range(256)
    ]
)
_SENTENCE_ENDS = frozenset('.!?。！？।؟"”')
_MARK_BITS = np.array([int(mark) for mark in Mark])
_WINDOW = 6  # blocks on each side


def block_features(
    layout: Layout,
    marks: Marks,
    title: str,
    page_words: Sequence[bytes],
    number_of: Callable[[bytes, int], int],
) -> Inputs:
    """Of the blocks that `marks.may_be_content`, of which there must be one.

    `number_of(word, 0)` gives a word's row in the embeddings.
    """
    is_read = marks.may_be_content
    texts = list(compress(layout.blocks, is_read.tolist()))
    count, place = len(texts), running_sum(is_read)
    start, end = place[layout.spans[0]], place[layout.spans[1]]
    is_filled = start < end
    filled, box_place = is_filled.nonzero()[0], is_filled.cumsum() - 1
    start, end, parent = start[filled], end[filled], box_place[layout.parents[filled]]
    # Boxes that wrap the very same blocks count as one.
    is_outermost = np.append(True, (start[1:] != start[:-1]) | (end[1:] != end[:-1]))
    merged, outermost = is_outermost.cumsum() - 1, is_outermost.nonzero()[0]
    start, end, parent = start[outermost], end[outermost], merged[parent[outermost]]

    encoded = [text.encode() for text in texts]  # in bytes, Chinese is about as long as English
    size = np.fromiter(map(len, encoded), np.intp, count)
    linked = (np.array(layout.linked) / layout.lengths)[is_read]
    prose = size * (1 - linked) * np.minimum(size / 100, 1)
    prose_before = running_sum(prose) / (prose.sum() + 1)
    # Where comments are the content, they are given the names of posts.
    words, block_marks = marks.words, marks.blocks[is_read]
    article = prose[block_marks & int(Mark.ASIDE | Mark.COMMENTS) == 0].sum()
    is_thread = not THREAD_WORDS.isdisjoint(page_words)
    if is_thread or article < _SHORTEST_ARTICLE:
        words, block_marks = [_AS_POSTS.get(w, w) for w in words], block_marks & ~int(Mark.COMMENTS)
    classes = _CLASS_OF_BYTE[np.frombuffer(b"".join(encoded), np.uint8)]
    characters = np.bincount(np.repeat(np.arange(count) * 7, size) + classes, minlength=7 * count)
    index = np.arange(count)
    first_copy = dict(zip(reversed(texts), range(count - 1, -1, -1), strict=True))
    copy_of = np.fromiter(map(first_copy.__getitem__, texts), np.intp, count)
    in_title = np.array([len(text) / len(title) if text in title else 0 for text in texts])
    headline = place[layout.main_heading] if layout.main_heading >= 0 else int(in_title.argmax())
    by_end = end.argsort(kind="stable")
    opened, closed = start.searchsorted(index, "right"), end[by_end].searchsorted(index, "right")
    blocks = [
        np.log(size) / 3 - 1,
        np.minimum(size / 200, 2),
        linked,
        linked > 0,
        *(characters.reshape(count, 7)[:, 1:].T / size * 4).clip(max=2),
        [text[-1] in _SENTENCE_ENDS for text in texts],
        copy_of < index,
        np.log(np.bincount(copy_of)[copy_of]) / 2,
        in_title,
        index / count,
        prose_before[:-1],
        index >= headline,
        np.log1p(abs(index - headline)) / 4,
        (opened - closed) / 8,
        *(block_marks & _MARK_BITS[:, None] != 0),
        np.full(count, is_thread),
    ]

    def inside(values: NDArray[Any]) -> NDArray[Any]:
        running = running_sum(values)
        return running[end] - running[start]  # type: ignore[no-any-return]

    names, name_count = marks.names[filled], marks.names.max() + 1
    twins = parent * name_count + names[outermost]
    in_order = np.sort(twins)
    box_size, share = inside(size), prose_before[end] - prose_before[start]
    boxes = [
        np.log(box_size) / 4 - 1,
        np.log(end - start) / 3,
        np.log(box_size / (end - start)) / 3 - 1,
        inside(size * linked) / box_size,
        inside(linked > 0) / (end - start),
        share,
        np.sqrt(share.clip(0)),
        share / (share[parent] + 1e-3),
        box_size / box_size[parent],
        prose_before[start],
        (start <= headline) & (headline < end),
        start > headline,
        start == start[parent],
        end == end[parent],
        np.log(in_order.searchsorted(twins, "right") - in_order.searchsorted(twins)) / 2,
        np.log(np.bincount(names)[names[outermost]]) / 3,
        np.log1p(np.bincount(parent, minlength=len(parent))) / 2,
        inside(copy_of < index) / (end - start),
    ]

    weight = np.sqrt(size, dtype=np.float32) / 10
    openings = split_joined(b" \0 ".join([text[:32] for text in encoded]).translate(_UPPER_CASE))

    def bags(name: str, words: Sequence[bytes], bag_of: Integers, bag_count: int) -> Inputs:
        numbers = np.fromiter(map(number_of, words, repeat(0)), np.intp, len(words))
        sizes, known = np.bincount(bag_of, minlength=bag_count), numbers.nonzero()
        return {
            f"{name}_words": numbers[known],
            f"{name}_bag": bag_of[known],
            f"{name}_scale": 1 / np.sqrt(sizes + 1, dtype=np.float32)[:, None],
        }

    return {
        "blocks": np.array(blocks, np.float32).T,
        "boxes": np.array(boxes, np.float32).T,
        "weight": weight[:, None],
        "box_weight": inside(weight).astype(np.float32)[:, None],
        **bags("name", words, marks.word_names, name_count),
        **bags("text", *openings, count),
        **bags("page", page_words, np.zeros(len(page_words), np.intp), 1),
        "names": names,
        "merged": merged,
        "start": start,
        "end": end,
        "parent": parent,
        "by_end": by_end,
        "owner": merged[box_place[layout.owners][is_read]],
        "opened": opened,
        "closed": closed,
        "index": index,
        "previous": (index - 1).clip(0),
        "next": (index + 1).clip(max=count - 1),
        "window_start": (index - _WINDOW).clip(0),
        "window_end": (index + _WINDOW).clip(max=count),
        "page": np.zeros(count, np.intp),
        "body": np.zeros(1, np.intp),
    }
