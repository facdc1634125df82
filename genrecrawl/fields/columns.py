"""The columns that a user names, read from what a page states."""

from collections.abc import Callable, Iterable, Mapping

from genrecrawl.fields.cells import Cell
from genrecrawl.fields.selectors import select, to_xpath
from genrecrawl.page.document import Document
from genrecrawl.page.record import Page

__all__ = ["Cell", "ColumnReader"]


class ColumnReader:
    """A name is a built-in field, a key of `data`, a key of `selectors`, or any other words."""

    def __init__(self, names: Iterable[str], selectors: Mapping[str, str] | None = None) -> None:
        self.names = list(dict.fromkeys(names))
        xpaths = {name: to_xpath(name, selector) for name, selector in (selectors or {}).items()}
        self._xpaths = {name: xpath for name, xpath in xpaths.items() if name in self.names}

    def learn(self, pages: Iterable[Page]) -> None:
        """Note where the template of each site puts the values. Optional, and before `read`."""

    def read(
        self, page: Page, body: Callable[[], Document] | None = None
    ) -> dict[str, Cell | None]:
        """`body` is called only if a column has a selector."""
        selected = select(self._xpaths, body()) if self._xpaths and body else {}
        return {
            name: selected.get(name) if name in self._xpaths else _built_in(name, page)
            for name in self.names
        }


def _built_in(name: str, page: Page) -> Cell | None:
    data = page.fields.get("data") or {}
    key = "_".join(name.lower().split())
    value = page.fields.get(key) if key in ("headline", "author", "published") else data.get(key)
    if value is None:
        return None
    is_money = key in ("price", "salary_min", "salary_max")
    return Cell(value, data.get("currency") if is_money else None, str(value), "field")
