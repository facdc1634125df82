"""The statements that a page shows: in tables, after labels, and in its prose."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, zip_longest
from urllib.parse import unquote

from genrecrawl.fields import labels
from genrecrawl.fields.quantities import Quantity, find_quantities, may_have_quantity
from genrecrawl.fields.sources import Sources
from genrecrawl.fields.statements import LONGEST_VALUE, Statement, label_words, labelled
from genrecrawl.fields.text import role
from genrecrawl.page.boilerplate import Mark
from genrecrawl.page.layout import HEADINGS, Box

_COLON = re.compile(
    r"\W{0,3}([^\W\d][^:：.!?]{0,44}?(?:\.[^:：.!?]{0,20})?) ?(?::(?!//|\d\d)|：) ?"
)
_BETWEEN_FACTS = re.compile(r" ?[|•·｜] ?")
_SENTENCE_END = re.compile(
    r"[.!?;。！？](?:(?<=[。！？])|(?<=[^\W\d]{3}.| [a-z]{2}.|.[\d°)]\w.|..[\d°)].) (?![a-z\d]))"
)
_CLAUSE_END = re.compile(r"[,;(]| (?:or|and|but|oder|und|ou|et) ")
_DIGIT = re.compile(r"\d")
_DIALLED = re.compile(
    r"[+(].*|(?:1\D)?\d{3}[-.]\d{3}[-.]\d{4}|0(?:\d[ -]?){8,9}\d"
)  # and no account's
_AMOUNT_FIRST = re.compile(r"\W{0,3}[\d½¼¾⅓⅔⅛]")
_OPINIONS = (
    ":is(div,li,article,section):is([class*=review i],[class*=testimonial i],[itemprop=review])"
)
_CONTROLS = frozenset({"button", "option", "select", "textarea", "noscript", "pre"})
_SHORT, _LONGEST_LINE, _LONGEST_LABEL, _MOST_LABEL_WORDS = 60, 100, 45, 5
_NEAR, _LARGEST_OPINION, _MOST_BLOCKS, _LONGEST_READ = 30, 25, 3000, 2000
_MOST_LABELLED, _MOST_IN_PROSE, _MOST_SLOTS, _MOST_ALIKE, _MOST_QUANTITIES = 150, 80, 50, 8, 300
# How surely each way of writing ties a label to its value.
_TABLE, _COLON_LINE, _BESIDE, _LOOSE, _PROSE = 0.98, 0.95, 0.9, 0.78, 0.85
_OUTSIDE_CONTENT = 0.88


class ShownStatements:
    def __init__(self, page: Sources, headline: int | None, kind: str | None) -> None:
        self._kind = kind
        self._page, self._headline = page, headline
        self._blocks, self._language = page.blocks, page.language or "en"
        self._room = _MOST_QUANTITIES
        self._values: set[int] = set()  # the blocks that a label has claimed
        self._understood: set[int] = set()  # those of them that hold one quantity and no more

    def statements(self) -> list[Statement]:
        """The page's own: a label that comes again with other values is that of listed things."""
        found: list[tuple[int, Statement]] = []
        for block in self._own_blocks:
            if len(found) < 2 * _MOST_LABELLED:
                found += [(block, s) for s in self._in_block(block) if s.label or s.context]
        values = defaultdict(set)
        for _, statement in found:
            values[statement.label, statement.kind, statement.means].add(str(statement.value))
        kept: dict[tuple[str, str, str], Statement] = {}
        for block, statement in found:
            rivals = len(values[statement.label, statement.kind, statement.means]) - 1
            is_content = self._is_content(block)
            # Beside the content, what is counted or listed is the site's.
            is_sites = statement.kind in ("number", "rating") or statement.means == "heading"
            if is_sites and not is_content and self._is_aside[block]:
                continue
            if statement.kind == "text" and _is_no_value(statement):
                continue
            is_free = statement.means == "prose" and statement.kind != "rating"
            if is_free or rivals <= is_content:
                trust = round(statement.trust * (1 if is_content else _OUTSIDE_CONTENT), 2)
                key = statement.label, statement.context, str(statement.value)
                if key not in kept or kept[key].trust < trust:
                    kept[key] = statement._replace(trust=trust)
        prose = [statement for statement in kept.values() if statement.means == "prose"]
        prose.sort(key=lambda statement: statement.kind == "number")
        others = [statement for statement in kept.values() if statement.means != "prose"]
        return [*others[:_MOST_LABELLED], *self._in_attributes(), *prose[:_MOST_IN_PROSE]]

    def slots(self) -> dict[str, str]:
        """Short texts by their place in the template, for the site's other pages to name."""
        first = max((self._headline or 0) - 5, 0)
        short = (b for b in self._own_blocks if b >= first and len(self._blocks[b]) <= _SHORT)
        found: dict[int, list[str]] = defaultdict(list)
        for block in islice(short, _MOST_SLOTS):
            path = "<".join(role(box.node) for box in self._page.boxes_around(block, 2))
            for text, parent in self._page.leaves(block)[:5]:
                colon = _COLON.match(text)
                if value := text[colon.end() :] if colon else text:
                    found[zlib.crc32(f"{role(parent) if parent else ''}<{path}".encode())].append(
                        value
                    )
        return {
            f"{place:x}.{at}/{len(texts)}": text
            for place, texts in found.items()
            if len(texts) <= _MOST_ALIKE
            for at, text in enumerate(texts)
        }

    @cached_property
    def _own_blocks(self) -> list[int]:
        """Without menus, controls, comments and reviews."""
        page, headline = self._page, self._headline or 0
        is_other = page.document.marks.has(Mark.COMMENTS)
        is_other[headline : headline + 6] = False  # a count of comments, in the byline
        is_other |= page.document.marks.has(Mark.NOTICE)
        opinions = {node.mem_id for node in page.tree.css(_OPINIONS)[:_MOST_BLOCKS]}
        for box in page.layout.boxes if opinions else ():
            if box.node.mem_id in opinions and box.start > headline and self._is_opinion(box):
                is_other[box.start : box.end] = True
        for start, end in page.sections(labels.OPINIONS):
            is_other[start:end] |= start > headline + 2
        if self._kind in ("collection", "listing"):  # the rest tells of what is listed
            is_other[headline + _NEAR :] = True
        linked, blocks = page.layout.linked or [0] * len(self._blocks), self._blocks
        if not page.layout.boxes:
            return list(range(min(len(blocks), _MOST_BLOCKS)))
        return [
            block
            for block in (~is_other).nonzero()[0][:_MOST_BLOCKS].tolist()
            if (
                linked[block] < 0.9 * len(blocks[block])
                or (-3 <= block - headline < _NEAR and _DIGIT.search(blocks[block]))
            )
            and not page.is_teaser(block, self._headline)
        ]

    def _is_opinion(self, box: Box) -> bool:
        """One person's, and not the summary of all, nor an article that is a review."""
        texts = self._blocks[box.start : min(box.end, box.start + _LARGEST_OPINION)]
        is_named_so = re.search(r"review(?:[-_]*(?:item|card))?(?![\w-])", role(box.node).lower())
        has_words = is_named_so or max(map(len, texts)) > _SHORT
        return box.end - box.start <= _LARGEST_OPINION and bool(has_words)

    @cached_property
    def _chosen(self) -> list[bool]:
        has_markup = bool(self._page.layout.boxes)
        return self._page.document.chosen.tolist() if has_markup else [True] * len(self._blocks)

    @cached_property
    def _is_aside(self) -> list[bool]:
        if not self._page.layout.boxes:
            return [False] * len(self._blocks)
        return self._page.document.marks.has(Mark.ASIDE | Mark.MENU).tolist()  # type: ignore[no-any-return]

    def _is_content(self, block: int) -> bool:
        return self._chosen[block] or -3 <= block - (self._headline or 0) < _NEAR

    def _in_block(self, block: int) -> Iterator[Statement]:
        text = self._blocks[block]
        if block == self._headline or self._page.tag(block) in _CONTROLS:
            return
        if len(text) <= _LONGEST_LABEL and block not in self._values:
            yield from self._with_value_after(block)
        has_amount = self._room > 0 and may_have_quantity(text[:_LONGEST_READ], self._language)
        if block in self._understood:
            return
        if len(text) > LONGEST_VALUE:
            yield from self._in_prose(block, text[:_LONGEST_READ]) if has_amount else ()
        elif ":" in text or "：" in text or has_amount:
            for line in self._facts(block):
                if (colon := _COLON.match(line)) and _is_label(colon[1]) and line[colon.end() :]:
                    value = line[colon.end() :]
                    yield (whole := self._labelled(colon[1], value, block, "label", _COLON_LINE))
                    if whole.kind != "text" and not whole.text:
                        continue
                if has_amount and (
                    len(line) > _LONGEST_LINE or (len(line.split()) > 7 and line[-1] in ".!")
                ):
                    yield from self._in_prose(block, line)
                elif has_amount:
                    yield from self._in_line(block, line)
        elif len(text) <= _SHORT and " " in text and block not in self._values:
            label, *rest = self._page.pieces(block)
            if rest and len(label.split()) <= 2 and text[-1].isalpha() and not rest[0][0].islower():
                yield self._labelled(label, " ".join(rest), block, "label", _BESIDE)

    def _facts(self, block: int) -> list[str]:
        """A line may state several: "Colour: red | Size: M"."""
        text = self._blocks[block]
        if len(text) > _LONGEST_LINE and text.count(":") < 2:
            return [text]
        pieces = self._page.pieces(block)
        marked = (
            f"| {piece}" if _COLON.match(piece) and piece[0].isupper() else piece
            for piece in pieces
        )
        return [line for line in _BETWEEN_FACTS.split(" ".join(marked).replace(" ,", ",")) if line]

    def _labelled(
        self, label: str, text: str, passage: int | str, means: str, trust: float
    ) -> Statement:
        words, kind, value, unit, whole = labelled(
            label, text, self._language, self._page.day_first
        )
        return Statement(words, "", kind, value, unit, whole, passage, means, trust)

    def _with_value_after(self, block: int) -> Iterator[Statement]:
        """A label in a block of its own: a table's cell, a term, a heading."""
        page, label = self._page, self._blocks[block]
        if block + 1 >= len(self._blocks) or not _is_label(label.rstrip(":： ")):
            return
        boxes = list(page.boxes_around(block, 5))
        row = next((box for box in boxes if box.end > block + 1), None)
        tags = {box.tag for box in boxes if box.end == block + 1}
        after = [box for box in page.boxes_around(block + 1, 5) if box.start == block + 1]
        if "th" in tags and (below := self._cell_below(boxes, block)) is not None:
            start, end, means, trust = below, below + 1, "table", _TABLE
        else:
            start, end = block + 1, max((box.end for box in after), default=block + 2)
            is_pair = row is not None and (row.start, row.end) == (block, end)
            if tags & {"th", "td"} and row and row.tag == "tr":
                if row.start != block or row.end > end + 1 or page.tag(start) == "th":
                    return
                means, trust = "table", _TABLE if is_pair else _LOOSE
            elif "dt" in tags:
                means, trust = "table", _TABLE
            elif label[-1] in ":：":
                means, trust = "label", _COLON_LINE if is_pair else _BESIDE
            elif is_pair and end == start + 1:
                means, trust = "label", _BESIDE
            elif tags & HEADINGS:
                means, trust = "heading", _LOOSE
            else:
                return
        texts = [page.spaced(at) for at in range(start, min(end, start + 30))]
        is_list = any(box.tag in ("ul", "ol") for box in after) or means == "table"
        if texts[1:] and not is_list:
            if means == "heading" or end - start > 3:  # a panel, or choices
                return
            texts = [" ".join(texts)] if _DIGIT.search(texts[0]) else texts[:1]
        if (
            page.tag(start) in _CONTROLS
            or texts[0][-1] in ":："
            or max(map(len, texts)) > LONGEST_VALUE
        ):
            return
        if means == "heading" and page.tag(start) in HEADINGS:
            return
        if means != "heading":
            self._values.update(range(start, start + len(texts)))
        passage = f"{label.rstrip(':： ')}: {', '.join(texts)}"[:LONGEST_VALUE]
        statement = self._labelled(label, texts[0], passage, means, trust)
        if statement.kind != "text" and not statement.text:
            self._understood.add(start)
        if texts[1:]:
            is_text = statement.kind == "text"
            statement = statement._replace(
                **{"value": texts} if is_text else {"text": ", ".join(texts)}
            )
        yield statement

    def _cell_below(self, boxes: list[Box], block: int) -> int | None:
        """In a table of a header and one row."""
        around = {box.tag: box for box in reversed(boxes)}
        if (row := around.get("tr")) is None or (table := around.get("table")) is None:
            return None
        width = row.end - row.start
        is_header = table.start == row.start and self._page.tag(row.end - 1) == "th"
        return block + width if is_header and table.end - table.start == 2 * width else None

    def _in_line(self, block: int, line: str) -> Iterator[Statement]:
        """Labels follow their numbers in "3 beds 2 baths", and lead in "Rise 5 min Makes 4"."""
        if self._kind == "recipe" and self._page.tag(block) == "li" and _AMOUNT_FIRST.match(line):
            return  # an ingredient
        found = self._quantities(line)
        edges = [0, *(edge for quantity in found for edge in (quantity.start, quantity.end)), None]
        gaps = [line[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        words = [label_words(gap) for gap in gaps]
        above = self._label_above(block)
        for at, quantity in enumerate(found):
            before, after = words[at], label_words(_CLAUSE_END.split(gaps[at + 1].lstrip("() "))[0])
            is_led = gaps[at].rstrip().endswith((":", "：")) or not after
            is_led |= bool(words[0]) and not words[-1]
            label = before if is_led else after
            if len(found) == 1 and ":" not in line and len(before) == len(after) == 1:
                label = before + after  # "Seen 20 times"
            if is_led and at and not words[0] and ":" not in gaps[at]:  # the last number's
                label = []
            if not label and not any(words) and block not in self._values and at == 0:
                yield from self._bare(block, quantity)
            context = [*(before[::-1] if label[:1] != before[:1] else []), *above]
            if len(label) > 3:
                label, context = [], [*_nearest_first(before[::-1], after), *above]
                if quantity.kind == "number":
                    context = after[:2] if gaps[at + 1][:1] in (" ", "+") else []
            means, trust = ("label", _BESIDE) if label else ("prose", _PROSE)
            yield _of(quantity, label, context, block, means, trust)

    def _bare(self, block: int, quantity: Quantity) -> Iterator[Statement]:
        """A value alone is named by the block beside it, or by its element's class."""
        page = self._page
        pair = next((box for box in page.boxes_around(block, 3) if box.end - box.start > 1), None)
        is_first = pair is not None and pair.start == block and pair.end == block + 2
        beside = block + 1 if is_first else block - 1
        if beside >= 0 and beside not in self._values and _is_label(text := self._blocks[beside]):
            self._values.add(beside)
            passage = f"{text}: {self._blocks[block]}"
            if beside != self._headline and not _DIGIT.search(text):
                yield _of(
                    quantity,
                    label_words(text),
                    [],
                    passage,
                    "label",
                    _BESIDE if is_first else _LOOSE,
                )
        for _, parent in page.leaves(block)[:1]:
            name = ((parent and parent.attrs.get("class")) or "").split()[:1]
            if words := label_words("".join(name))[-2:]:
                yield _of(quantity, words, [], block, "element name", _LOOSE)

    def _in_prose(self, block: int, text: str) -> Iterator[Statement]:
        above = self._label_above(block)
        if (colon := _COLON.match(text)) and _is_label(colon[1]):
            above = label_words(colon[1])
        for sentence in _SENTENCE_END.split(text):
            found = (
                self._quantities(sentence) if may_have_quantity(sentence, self._language) else []
            )
            for at, quantity in enumerate(found):
                # Words beyond another value of its kind tell of that one.
                start = max((q.end for q in found[:at] if q.kind == quantity.kind), default=0)
                later = [q.start for q in found[at + 1 :] if q.kind == quantity.kind]
                before = label_words(sentence[start : quantity.start][-120:])[::-1]
                rest = sentence[quantity.end : min(later, default=None)][:80]
                after = label_words(_CLAUSE_END.split(rest)[0] if later else rest)
                if quantity.kind == "number":
                    context = after[:2] if rest[:1] in (" ", "+") else []  # what it counts
                else:
                    context = [*_nearest_first(before[:14], after[:8]), *above]
                left = max(quantity.start - 120, 0)
                passage = (
                    block if len(text) <= _LONGEST_LINE else sentence[left : quantity.end + 60]
                )
                yield _of(quantity, [], context, passage, "prose", _PROSE)

    def _quantities(self, text: str) -> list[Quantity]:
        found = find_quantities(text, self._language, self._page.day_first)
        quantities = list(islice(found, 20))
        self._room -= len(quantities)
        return quantities

    def _label_above(self, block: int) -> list[str]:
        text = self._blocks[block - 1] if block and block - 1 != self._headline else ""
        is_label = len(text) <= _SHORT and (
            block in self._values or self._page.tag(block - 1) in HEADINGS
        )
        return label_words(text)[:8] if is_label else []

    def _in_attributes(self) -> Iterator[Statement]:
        """What links dial or write to, the commonest first."""
        links = Counter(h for h in self._page.layout.hrefs if h.startswith(("tel:", "mailto:")))
        for href, _ in links.most_common(4):
            scheme, _, target = unquote(href).partition("?")[0].partition(":")
            kind = "phone" if scheme == "tel" else "email"
            if re.fullmatch(
                r"[+(]*\d[\d ().-]{5,25}|\S{1,64}@\S{3,100}", target := target.strip("/ ")
            ):
                yield Statement(kind, "", kind, target, None, "", href[:200], "link", _BESIDE)


def _of(
    quantity: Quantity,
    label: list[str],
    context: list[str],
    passage: int | str,
    means: str,
    trust: float,
) -> Statement:
    kind, value, unit, *_ = quantity
    if kind in ("email", "rating") or (
        kind == "phone" and _DIALLED.fullmatch(str(value))
    ):  # its form says what it is
        label, context = (
            ([], [kind, *label, *context]) if kind == "rating" else (label, [kind, *context])
        )
    elif kind == "energy":  # CLDR's name for the unit, which people use for the quantity too
        context = ["calories"] * (unit != "kJ") + context
    words = " ".join(dict.fromkeys(context))
    return Statement(
        " ".join(dict.fromkeys(label)), words, kind, value, unit, "", passage, means, trust
    )


def _nearest_first(before: list[str], after: list[str]) -> list[str]:
    return [word for pair in zip_longest(before, after) for word in pair if word]


def _is_no_value(statement: Statement) -> bool:
    """A paragraph under its heading, or a control that repeats its label: "Choose a size"."""
    value = statement.value
    if not isinstance(value, str):
        return False
    is_paragraph = statement.means == "heading" and len(value) > _LONGEST_LINE
    return is_paragraph or (len(value) < 25 and " ".join(label_words(value)) == statement.label)


def _is_label(text: str) -> bool:
    is_short = 0 < len(text) <= _LONGEST_LABEL and text.count(" ") < _MOST_LABEL_WORDS
    return (
        is_short
        and text[0].isalpha()
        and text[-1] not in '!?,"'
        and not re.search(r"[:：]|\d\d", text)
    )
