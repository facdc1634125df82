"""What the readers of fields share about one page."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, islice, takewhile
from operator import attrgetter

import numpy as np
from selectolax.lexbor import LexborNode

from genrecrawl.fields import labels
from genrecrawl.fields.items import NOTHING, Item, json_ld_items, microdata_items
from genrecrawl.fields.text import lines_of, names_of, role, text_of, words_of
from genrecrawl.page.document import Document
from genrecrawl.page.layout import Box, tidy
from genrecrawl.page.writer import Writer

_WORK = re.compile(r"article$|posting$|recipe|report$|^review$|^question$|^howto$|^blog$|course$")
_PAGE = re.compile(r"page$|^creativework$|^videoobject$|episode$")
_ASIDE = re.compile(
    r"(?<![a-z])(?:comment(?!ary)|related|sidebar|teaser|recommend|upsell|cross-?sell|testimonial"
    r"|recent|popular|latest|trending|minicart)(?<!has-sidebar)(?<!with-sidebar)(?<!no-sidebar)"
)
LONGEST_BYLINE = 160
_BLOCKS_BEFORE, _BLOCKS_AFTER, _LONGEST_LABELLED = 3, 12, 120
_LARGEST_CARD, _SHORTEST_TITLE, _LONGEST_HEADING, _MOST_HEADINGS = 15, 6, 60, 500
_MOST_NODES, _MOST_STEPS = 300, 1500
_MOST_WRITTEN = 2_000_000  # characters of markup: one box may be walked for each of its blocks
_DAY_FIRST_DOMAINS = frozenset({"uk", "au", "nz", "ie", "in", "sg", "eu", "pk", "ng", "my"})


class Sources:
    def __init__(self, document: Document, language: str | None = None) -> None:
        self.document, self.language = document, language
        self.tree, self.layout, self.blocks = document.tree, document.layout, document.blocks
        self.host = (document.url + "///").split("/")[2].partition(":")[0]
        self._room = _MOST_WRITTEN
        self.steps = iter(
            range(_MOST_STEPS)
        )  # through the markup, whose references may go in circles
        self._leaves: dict[int, Sequence[tuple[str, LexborNode | None]]] = {}
        self._cards: dict[int, Box | None] = {}

    def items(self, *types: str) -> Iterator[Item]:
        """JSON-LD's first. Microdata is read only if the caller goes on."""
        return self.items_where(lambda name: name in types)

    def items_where(self, is_wanted: Callable[[str], object]) -> Iterator[Item]:
        yield from (item for item in self._json_ld if any(map(is_wanted, item.types)))
        yield from (item for item in self._microdata if any(map(is_wanted, item.types)))

    def works(self) -> Iterator[Item]:
        """The items that stand for the page's content, and not for teasers of other pages."""
        yield from _works_among(self._json_ld)
        yield from _works_among(self._microdata)

    def meta(self, *names: str) -> Iterator[str]:
        tags = self.document.meta
        return filter(None, (text_of(tags[name]) for name in names if name in tags))

    def own_item(self, items: Iterable[Item], headline: int | None) -> Item:
        """The one that the page is about: it may also declare those that it recommends."""
        found = list(islice(items, 30))
        named = [item for item in found if self.is_named(item, headline)]
        if len(found) == 1 and self.is_own(found[0], headline, is_alone=True):
            return found[0]
        return max(
            named,
            key=lambda item: bool(item.values("offers")) + 2 * bool(item.values("hasvariant")),
            default=NOTHING,
        )

    def is_own(self, item: Item, headline: int | None, *, is_alone: bool) -> bool:
        """The only item of its type may have another name than the page, unless it is a teaser."""
        if self.is_named(item, headline):
            return True
        name = item.text("name", "title") or ""
        is_teaser = name in self.blocks and self.is_teaser(self.blocks.index(name), headline)
        return is_alone and not is_teaser

    def is_named(self, item: Item, headline: int | None) -> bool:
        """Whether at least half of the item's name is in the page's title."""
        shown = self.blocks[headline][:500] if headline is not None else ""
        title = set(words_of(f"{shown} {self.document.title}"))
        name = words_of((item.text("name", "title") or "")[:300])
        return 2 * sum(word in title for word in name) >= len(name)

    def is_teaser(self, block: int, headline: int | None) -> bool:
        """Whether a block tells of another page: in one of several like cards, or as "related"."""
        own = -1 if headline is None else headline
        for start, end in self._related:
            if own < start <= block < end:
                return True
        card = self._card_around(self.layout.owners[block]) if self.layout.owners else None
        return card is not None and not card.start <= own < card.end

    def labelled(
        self, label: re.Pattern[str], headline: int | None = None, after: int | None = None
    ) -> Iterator[str]:
        """What follows the label, in its block or the next: "Location: Oslo"."""
        for block in range(after or 0, len(self.blocks)):
            if len(text := self.blocks[block]) <= _LONGEST_LABELLED and (
                found := label.match(text)
            ):
                value = text[found.end() :] or "".join(self.blocks[block + 1 : block + 2])
                is_menu = self.layout.linked[block : block + 1] == [len(text)]
                is_own = headline is None or not self.is_teaser(block, headline)
                if 0 < len(value) <= _LONGEST_LABELLED and not is_menu and is_own:
                    yield value

    def near(self, headline: int | None) -> list[int]:
        """The short blocks where a byline may be, the likeliest first."""
        at = -1 if headline is None else headline
        after = range(at + 1, min(at + 1 + _BLOCKS_AFTER, len(self.blocks)))
        before = range(at - 1, max(at - 1 - _BLOCKS_BEFORE, -1), -1)
        blocks = [*after[:5], *before, *after[5:]]
        return [block for block in blocks if len(self.blocks[block]) <= LONGEST_BYLINE]

    def is_site_name(self, text: str) -> bool:
        return "".join(words_of(text)) in self._site_names

    def tag(self, block: int) -> str:
        """That of the element that holds a block."""
        owner = self.layout.owners[block] if self.layout.owners else 0
        return self.layout.boxes[owner].tag if owner else ""

    def spaced(self, block: int) -> str:
        """A block with spaces between its elements, which a style sheet often sets apart."""
        return " ".join(self.pieces(block))

    def pieces(self, block: int) -> list[str]:
        return [text for text, _ in self.leaves(block)]

    def leaves(self, block: int) -> Sequence[tuple[str, LexborNode | None]]:
        """A block's text, cut wherever an element begins or ends, and each piece's element."""
        if block not in self._leaves:
            self._leaves[block] = self._cut(block) or [(self.blocks[block], None)]
        return self._leaves[block]

    def sections(self, heading: re.Pattern[str]) -> list[tuple[int, int]]:
        """The stretches of blocks under such headings."""
        headings, found, last = self.layout.heading_boxes[:_MOST_HEADINGS], [], len(self.blocks)
        for at, box in enumerate(headings):
            text = self.blocks[box.start]
            if len(text) < _LONGEST_HEADING and heading.match(text) and box.tag != "h1":
                around = (b.end for b in self.boxes_around(box.start, 8) if b.end > box.end + 1)
                peers = (other.start for other in headings[at + 1 :] if other.tag <= box.tag)
                found.append((box.start, min(next(around, last), next(peers, last))))
        return found

    def lines(self, block: int) -> list[str]:
        """A block's text, cut at each <br>."""
        for box in self.boxes_around(block, 1):
            if box.end - box.start <= _MOST_NODES and box.node.css_first("br"):
                lines = lines_of(box.node)
                bare = [line.replace(" ", "") for line in lines]
                whole = self.blocks[block].replace(" ", "")
                for start in [at for at, line in enumerate(bare) if whole.startswith(line)][:5]:
                    sizes = takewhile(len(whole).__ge__, accumulate(map(len, bare[start:])))
                    end = start + len(list(sizes))
                    if "".join(bare[start:end]) == whole:
                        return lines[start:end]
        return [self.blocks[block]]

    def written(self, start: int, end: int) -> list[str]:
        """These blocks. Where they have exponents, formulas or code, as the main text has them."""
        plain = list(self.blocks[start:end])
        boxes = chain(self.boxes_around(start, 30), self.layout.boxes[:1])
        around = next((box for box in boxes if box.end >= end and box.tag != "pre"), None)
        if around is None or around.node.mem_id not in self._typeset or self._room <= 0:
            return plain
        self._room -= len(around.node.html or "")
        firsts = enumerate(self.layout.first_nodes[around.start : around.end], around.start)
        wanted = {node.mem_id: start <= block < end for block, node in firsts}
        skipped = {
            box.node.mem_id
            for block in range(around.start, around.end)
            for box in self.boxes_around(block, 3)
            if box.end <= start or end <= box.start
        }
        text = Writer(self.document.base_url, skipped, wanted).write(around.node).text
        return text.split("\n") if text else plain

    def boxes_around(self, block: int, most: int) -> Iterator[Box]:
        """From the innermost outwards, without the body."""
        index = self.layout.owners[block] if self.layout.owners else 0
        for _ in range(most):
            if index == 0:
                return
            yield self.layout.boxes[index]
            index = self.layout.boxes[index].parent

    def _cut(self, block: int) -> Sequence[tuple[str, LexborNode | None]]:
        box = self.layout.boxes[self.layout.owners[block]] if self.layout.owners else None
        if box is None or box.end - box.start > 1:
            return []
        if (only := box.node.first_child) and only.next is None and only.first_child is None:
            return [(self.blocks[block], box.node)]
        nodes = islice(box.node.traverse(include_text=True), _MOST_NODES)
        found = [(text, n.parent) for n in nodes if (text := tidy(n.text_content or ""))]
        whole = "".join(text for text, _ in found).replace(" ", "")
        return found if whole == self.blocks[block].replace(" ", "") else []

    def _card_around(self, index: int) -> Box | None:
        """The innermost box that has a linked title, beside another such of the same name."""
        passed, card = [], None
        while index not in self._cards:
            box = self.layout.boxes[index]
            if index == 0 or box.end - box.start > _LARGEST_CARD:
                break
            passed.append(index)
            siblings = self._children[box.parent] if self._has_title(box) else []
            at = bisect_left(siblings, box.start, key=attrgetter("start"))
            near = (other for other in siblings[max(at - 2, 0) : at + 3] if other is not box)
            if siblings and any(
                self._has_title(other) and role(other.node) == role(box.node) for other in near
            ):
                card = box
                break
            index = box.parent
        else:
            card = self._cards[index]
        self._cards |= dict.fromkeys(passed, card)
        return card

    def _has_title(self, box: Box) -> bool:
        size, titles = box.end - box.start, self._titles[box.end] - self._titles[box.start]
        if not titles or size == 1:
            return bool(titles) and box.tag == "li" and ":" not in self.blocks[box.start]
        is_labelled = size == 2 and self._titles[box.start + 1] == self._titles[box.start]
        return not is_labelled  # "Brand", and a link to it

    @cached_property
    def _titles(self) -> list[int]:
        """How many blocks before each are mostly a link."""
        linked = np.array(self.layout.linked)
        return [
            0,
            *((linked >= _SHORTEST_TITLE) & (2 * linked >= self.layout.lengths)).cumsum().tolist(),
        ]

    @cached_property
    def _children(self) -> dict[int, list[Box]]:
        children = defaultdict(list)
        for box in self.layout.boxes[1:]:
            children[box.parent].append(box)
        return children

    @cached_property
    def _related(self) -> list[tuple[int, int]]:
        return self.sections(labels.OTHER_PAGES)

    @cached_property
    def item_properties(self) -> set[str]:
        """The names of the meta tags that belong to microdata's items."""
        return {name.lower() for item in self._microdata[:200] for name in item.names()}

    @cached_property
    def day_first(self) -> bool | None:
        """How the page's readers take 03/04/2023, if its language or country tells."""
        root: LexborNode | None = self.tree.root
        declared = (root and root.attrs.get("lang")) or self.document.meta.get("og:locale") or ""
        language, _, region = declared.lower().replace("_", "-").partition("-")
        if (self.language or language or "en") != "en":
            return True
        if self.host.rpartition(".")[2] in _DAY_FIRST_DOMAINS or region in {
            "gb",
            *_DAY_FIRST_DOMAINS,
        }:
            return True
        return False if region == "us" else None

    @cached_property
    def _typeset(self) -> set[int]:
        """The `mem_id` of each element that holds more than a block's text can show."""
        found: set[int] = set()
        for element in self.tree.css(":is(sup,sub,pre,math,del)"):
            node: LexborNode | None = element
            while node is not None and node.mem_id not in found:
                found.add(node.mem_id)
                node = node.parent
        return found

    @cached_property
    def _site_names(self) -> set[str]:
        labels = self.host.removeprefix("www.").split(".")
        names = [*self.meta("og:site_name", "application-name"), ".".join(labels), *labels[:-1]]
        names += [item.text("name") or "" for item in self._json_ld if "website" in item.types][:1]
        return {"".join(words_of(name)) for name in names if name}

    @cached_property
    def _json_ld(self) -> list[Item]:
        return json_ld_items(self.document.json_ld)

    @cached_property
    def _microdata(self) -> list[Item]:
        return microdata_items(self.tree)


def _works_among(items: list[Item]) -> list[Item]:
    outer = [item for item in items if item.depth <= 1]
    works = [item for item in outer if any(map(_WORK.search, item.types))]
    works = [item for item in works if item.depth == 0 or "review" not in item.types]
    return works[:3] + [item for item in outer if any(map(_PAGE.search, item.types))][:3]


def is_aside(node: LexborNode) -> bool:
    """Whether an element is in a menu, a comment or a teaser of another page."""
    ancestor: LexborNode | None = node
    for level in range(12):
        if ancestor is None or (tag := ancestor.tag) in ("body", "main"):
            break
        # Far up, such names describe the page's layout: "has-sidebar".
        if tag in ("aside", "nav") or (level < 6 and _ASIDE.search(names_of(ancestor))):
            return True
        ancestor = ancestor.parent
    return False
