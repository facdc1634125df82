"""The schema.org items of a page, alike whether JSON-LD, microdata or RDFa declares them."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from genrecrawl.fields.text import lines_of

MOST_VALUES = 500  # of one property
_MOST_OBJECTS, _MOST_PROPERTIES = 5000, 100
_MOST_ANCESTORS, _DEEPEST = 40, 8
_TERM = re.compile(r"(?:https?://schema\.org/|schema:)\w+$")
_VALUE_ATTRIBUTES = {"time": "datetime", "link": "href", "data": "value", "meter": "value"}
_WRAPPERS = frozenset({"@value", "@list", "@set"})

Object = Mapping[str, Any]


class Item:
    """Types and properties go by their names in lower case, without a vocabulary's prefix."""

    def __init__(self, source: Object, by_id: Mapping[str, Object], depth: int = 0) -> None:
        self._source, self._by_id = source, by_id
        self.depth = depth  # how many items it is inside
        declared = source.get("@type") or source.get("type")
        names = declared[:10] if isinstance(declared, list) else [declared]
        self.types = {_local_name(name) for name in names if isinstance(name, str)}

    def values(self, *names: str) -> "list[Item | LexborNode | str | float]":
        """Those of the first property that has any."""
        for name in names:
            if name in self._properties and (found := list(self._flatten(self._properties[name]))):
                return found
        return []

    def names(self) -> list[str]:
        """Those of its properties, as they are spelt."""
        return [_last_part(name) for name in islice(self._source, _MOST_PROPERTIES)]

    @property
    def type_name(self) -> str:
        declared = self.values("@type")
        return _last_part(declared[0]) if declared and isinstance(declared[0], str) else ""

    @property
    def means(self) -> str:
        return "microdata" if "@element" in self._source else "JSON-LD"

    def address_line(self) -> str:
        """Of a PostalAddress."""
        parts = ("streetaddress", "addresslocality", "addressregion", "postalcode")
        return ", ".join(dict.fromkeys(filter(None, map(self.text, parts))))

    def items(self, *names: str) -> "list[Item]":
        return [value for value in self.values(*names) if isinstance(value, Item)]

    def texts(self, *names: str) -> list[str]:
        """Each value on one line. An item stands for its name."""
        return next(filter(None, (list(self._texts(name)) for name in names)), [])

    def text(self, *names: str) -> str | None:
        return next((text for name in names for text in self._texts(name)), None)

    def passage(self, *names: str) -> str | None:
        """The first value, with its line breaks."""
        found = (lines(value) for name in names for value in self.values(name))
        return "\n".join(next(filter(None, found), [])) or None

    def address(self, name: str) -> str | None:
        """The URL that a property gives, as it is written."""
        for value in self.values(name)[:1]:
            if isinstance(value, Item):
                return value.text("contenturl", "url", "@id")
            if isinstance(value, LexborNode):
                return value.attrs.get("src") or value.attrs.get("href")
        return self.text(name)

    def _texts(self, name: str) -> Iterator[str]:
        return filter(None, (" ".join(lines(value)) for value in self.values(name)))

    @cached_property
    def _properties(self) -> Object:
        return {_local_name(name): value for name, value in self._source.items()}

    def _flatten(self, declared: Any) -> "Iterator[Item | LexborNode | str | float]":
        pending = [declared]
        for _ in range(MOST_VALUES):
            if not pending:
                return
            value = pending.pop()
            if isinstance(value, list):
                pending.extend(reversed(value[:MOST_VALUES]))
            elif isinstance(value, dict) and (keys := _WRAPPERS & value.keys()):
                pending.append(value[min(keys)])
            elif isinstance(value, dict):
                if len(value) <= 2 and "name" not in value and isinstance(value.get("@id"), str):
                    value = self._by_id.get(value["@id"], value)
                item = Item(value, self._by_id, self.depth + 1)
                if "itemlist" in item.types and "itemlistelement" in item._properties:
                    pending.append(item._properties["itemlistelement"])
                else:
                    yield item
            elif isinstance(value, str | LexborNode) or _is_number(value):
                yield value


NOTHING = Item({}, {})


def lines(value: Item | LexborNode | str | float) -> list[str]:
    """The text of any value."""
    if isinstance(value, Item):
        if "propertyvalue" in value.types:  # an ingredient: 2, "cups", "flour"
            parts = (value.values(name)[:1] for name in ("value", "unittext", "name"))
            plain = [part for found in parts for part in found if not isinstance(part, Item)]
            return [" ".join(line for part in plain for line in lines(part))] if plain else []
        for name in value.values("name", "text", "item", "@element")[:1]:
            return lines(name) if not isinstance(name, Item) or name.depth < _DEEPEST else []
        # A term of the vocabulary, such as InStock, may be given as a reference.
        return [name for name in value.values("@id") if isinstance(name, str) and _TERM.match(name)]
    return lines_of(value) if isinstance(value, str | LexborNode) else [f"{value:.15g}"]


def json_ld_items(top_level: Sequence[Object]) -> list[Item]:
    """All that have a type, the outermost first."""
    by_id: dict[str, Object] = {}
    found = []
    pending: deque[tuple[Any, int]] = deque((item, 0) for item in top_level)
    for _ in range(_MOST_OBJECTS):
        if not pending:
            break
        value, depth = pending.popleft()
        if isinstance(value, dict):
            if isinstance(name := value.get("@id"), str) and len(value) > len(by_id.get(name, ())):
                by_id[name] = value
            if "@type" in value or "type" in value:
                found.append(Item(value, by_id, depth))
            value, depth = value.values(), depth + 1
        pending.extend([(inner, depth) for inner in value if type(inner) in (dict, list)])
    return found


def microdata_items(tree: LexborHTMLParser) -> list[Item]:
    """Microdata's and RDFa's, the outermost first."""
    found = []
    scopes = tree.css("[itemtype],[typeof]")  # nobody asks for an item without a type
    names = {name for scope in scopes[:50] for name in scope.attrs}
    if "itemtype" in names:
        found += _read_attributes(tree, "itemscope", "itemtype", "itemprop")
    if "typeof" in names:
        found += _read_attributes(tree, "typeof", "typeof", "property")
    return sorted(found, key=lambda item: item.depth)


def _read_attributes(tree: LexborHTMLParser, scope: str, type_: str, property_: str) -> list[Item]:
    found = []
    # For each element met so far, the item that its children describe.
    owners: dict[int, tuple[dict[str, Any], int]] = {}
    # An item may claim elements from elsewhere in the page, by their ids.
    claims = {node.mem_id: node.attrs.sget("itemref").split() for node in tree.css("[itemref]")}
    items: dict[int, dict[str, Any]] = {claimant: {} for claimant in claims}
    claimed = {name: items[claimant] for claimant, names in claims.items() for name in names}
    borrowed = {
        node.mem_id: (claimed[name], 1)
        for node in (tree.css("[id]") if claimed else ())
        if (name := node.attrs.sget("id")) in claimed
    }
    owners.update(borrowed)
    for node in tree.css(f":is([{scope}],[{type_}],[{property_}])")[:_MOST_OBJECTS]:
        attributes = node.attributes
        owner, depth = borrowed.get(node.mem_id) or _owner(node, owners)
        value: Any
        if scope in attributes or type_ in attributes:
            value = items.get(node.mem_id, {})
            value |= {"@type": (attributes.get(type_) or "").split(), "@element": node}
            owners[node.mem_id] = value, depth + 1
            found.append(Item(value, {}, depth))
        else:
            holder = _VALUE_ATTRIBUTES.get(node.tag or "", "datetime")
            value = attributes.get("content") or attributes.get(holder) or node
        for name in (attributes.get(property_) or "").split()[:5]:
            if not name.startswith("@"):
                owner.setdefault(name, []).append(value)
    return found


def _owner(
    node: LexborNode, owners: dict[int, tuple[dict[str, Any], int]]
) -> tuple[dict[str, Any], int]:
    passed: list[int] = []
    ancestor = node.parent
    while ancestor is not None and ancestor.mem_id not in owners and len(passed) < _MOST_ANCESTORS:
        passed.append(ancestor.mem_id)
        ancestor = ancestor.parent
    owner = owners.get(ancestor.mem_id if ancestor else 0) or ({}, 0)
    owners.update(dict.fromkeys(passed, owner))
    return owner


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15  # so neither true nor NaN


@lru_cache(maxsize=1 << 12)
def _local_name(name: str) -> str:
    return _last_part(name).lower()


def _last_part(name: str) -> str:
    return name.rstrip("/ ").rpartition("/")[2].rpartition(":")[2].rpartition("#")[2]
