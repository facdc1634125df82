"""The schema.org items that a page declares, as far as they bear on its kind."""

from typing import Any, NamedTuple

from genrecrawl.page.document import Document

_MOST_ITEMS = 200


class Item(NamedTuple):
    type: str  # in lower case, without its namespace
    name: str = ""


def schema_items(document: Document) -> list[Item]:
    """From JSON-LD, the top-level items and their main entities; from microdata, all items."""
    declared = list(document.json_ld[:_MOST_ITEMS])
    declared += [main for item in declared for main in _listed(item.get("mainEntity"))]
    items = [
        Item(_short(name), str(item.get("name") or item.get("title") or item.get("headline") or ""))
        for item in declared[:_MOST_ITEMS]
        if isinstance(item, dict)
        for name in _listed(item.get("@type"))
        if isinstance(name, str)
    ]
    nodes = document.tree.css("[itemtype]")[:_MOST_ITEMS]
    return items + [Item(_short(node.attrs.get("itemtype") or "")) for node in nodes]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _short(name: str) -> str:
    return name.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2].lower()
