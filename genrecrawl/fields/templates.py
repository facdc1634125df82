"""Where a site's template puts a column's value, learnt from its pages that also name it."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from genrecrawl.fields.cells import Cell
from genrecrawl.fields.numbers import read_minutes, read_number
from genrecrawl.fields.statements import Statement, labelled
from genrecrawl.page.record import Page
from genrecrawl.text.urls import host_of

_LEAST_AGREEMENT = 0.8


class Templates:
    def __init__(self) -> None:
        self._seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._agreed: dict[tuple[str, str], dict[str, list[Cell]]] = defaultdict(dict)

    def learn(self, page: Page, cells: Mapping[str, Cell | None]) -> None:
        slots = page.fields.get("slots", {})
        for name, cell in cells.items():
            if cell is not None:
                key = host_of(page.url), name
                self._seen[key].update(slots.keys())
                for slot, text in slots.items():
                    if _shows(text, cell):
                        self._agreed[key].setdefault(slot, []).append(cell)

    def read(self, page: Page, name: str) -> Cell | None:
        """One value may stand somewhere by chance, so a place must have had two different ones."""
        key, slots = (host_of(page.url), name), page.fields.get("slots", {})
        for slot, cells in self._agreed.get(key, {}).items():
            if slot in slots and len(cells) >= _LEAST_AGREEMENT * self._seen[key][slot]:
                varies = any(cell.value != cells[0].value for cell in cells)
                if varies and not _has_another_name(page, slots[slot]):
                    return _as(cells[0], slots[slot], page)
        return None


def _shows(text: str, cell: Cell) -> bool:
    if not isinstance(cell.value, int | float):
        return text.casefold() == str(cell.value).casefold()
    number = read_minutes(text) if cell.unit == "minutes" else read_number(text)
    # Pages round what they declare.
    return number is not None and abs(number - cell.value) <= 0.01 * cell.value


def _as(model: Cell, text: str, page: Page) -> Cell | None:
    """The text as a value of the same type as the model."""
    if isinstance(model.value, str):
        return Cell(text, None, text, "site template")
    if not any(map(str.isdigit, text)):
        return None
    _, _, value, unit, _ = labelled("", text, page.language or "en", None)
    is_alike = isinstance(value, float) and (not unit or model.unit)
    return Cell(value, unit or model.unit, text, "site template") if is_alike else None


def _has_another_name(page: Page, text: str) -> bool:
    """Whether the page labels the text itself, as a table does whose rows differ between pages."""
    for statement in map(Statement._make, page.fields["statements"]):
        if statement.means in ("table", "label") and statement.label:
            at = statement.passage
            passage = page.blocks[at] if isinstance(at, int) else at
            if passage.endswith((f": {text}", f":{text}")):
                return True
    return False
