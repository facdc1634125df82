"""The columns that a user names, read from what a page states."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any

from genrecrawl.fields import labels
from genrecrawl.fields.cells import Cell, Value
from genrecrawl.fields.data import MEANINGS, MONEY, PARTS
from genrecrawl.fields.evidence import find_evidence, passage_of
from genrecrawl.fields.lexicon import Lexicon, bundled_lexicon, phrase_vectors
from genrecrawl.fields.names import Name, Names
from genrecrawl.fields.numbers import read_number
from genrecrawl.fields.selectors import select, to_xpath
from genrecrawl.fields.statements import Statement, label_words
from genrecrawl.fields.templates import Templates
from genrecrawl.page.document import Document
from genrecrawl.page.record import Page
from genrecrawl.text.urls import host_of
from genrecrawl.text.vectors import Vectors

__all__ = ["Cell", "ColumnReader"]

_LABELS = {
    "price": labels.PRICE,
    "sku": labels.SKU,
    "brand": labels.BRAND,
    "yields": labels.YIELD,
    "total_minutes": labels.TOTAL_TIME,
    "employer": labels.EMPLOYER,
    "location": labels.PLACE,
    "salary_min": labels.SALARY,
    "employment_type": labels.EMPLOYMENT,
    "valid_through": labels.DEADLINE,
    "organizer": labels.ORGANIZER,
}
_LEAST_SCORE, _SAME_MEANING = 0.5, 0.86
_FEWEST_OF_A_SITE, _MOST_OF_A_SITE = 3, 40  # pages to learn a template from


class ColumnReader:
    """A name is a built-in field, a key of `data`, a key of `selectors`, or any other words."""

    def __init__(
        self,
        names: Iterable[str],
        selectors: Mapping[str, str] | None = None,
        lexicon: Lexicon | None = None,
    ) -> None:
        self.names = list(dict.fromkeys(names))
        xpaths = {name: to_xpath(name, selector) for name, selector in (selectors or {}).items()}
        self._xpaths = {name: xpath for name, xpath in xpaths.items() if name in self.names}
        self._stated = [name for name in self.names if name not in xpaths]
        self._lexicon, self._templates = lexicon, Templates()

    def learn(self, pages: Iterable[Page]) -> None:
        """Note where the template of each site puts the values. Optional, and before `read`."""
        counts: Counter[str] = Counter()
        waiting: dict[str, list[Page]] = {}
        for page in pages:
            counts[host := host_of(page.url)] += 1
            if counts[host] <= _MOST_OF_A_SITE:
                kept = page.replace(main_text="-", markdown="", links=())
                waiting.setdefault(host, []).append(kept)
                for ready in waiting.pop(host) if counts[host] >= _FEWEST_OF_A_SITE else ():
                    self._templates.learn(ready, self._read_stated(ready))

    def read(
        self, page: Page, body: Callable[[], Document] | None = None
    ) -> dict[str, Cell | None]:
        """`body` is called only if a column has a selector."""
        cells = select(self._xpaths, body()) if self._xpaths and body else {}
        for name, cell in self._read_stated(page).items():
            cells[name] = cell or self._templates.read(page, name)
        return {name: _tidied(cells.get(name)) for name in self.names}

    def _read_stated(self, page: Page) -> dict[str, Cell | None]:
        if not self._stated:
            return {}
        best: dict[int, tuple[float, Statement]] = {}
        statements = page.fields.get("statements", ())
        for column, score, statement in self._names.matches(
            statements, page.kind or "", page.language
        ):
            if score * statement.trust > best.get(column, (_LEAST_SCORE,))[0]:
                best[column] = score * statement.trust, statement
        own = {**page.fields, **(page.fields.get("data") or {})}
        cells: dict[str, Cell | None] = {}
        for column, name in enumerate(self._stated):
            key, is_part = self._keys[name]
            meant, found = self._names.names[column], best[column][1] if column in best else None
            if is_part and (
                found or len({s[3] for s in statements if s[0] and s[2] == "duration"}) > 1
            ):
                key = ""
            # Where a field's own reader refuses an amount of money, it had its reasons.
            if key in own and (own[key] is not None or key in MONEY):
                cells[name] = _field(
                    page, key, own, as_number=name != key and meant.fit("number") == 1
                )
            else:
                cells[name] = found and _cell(found, page, meant)
        return cells

    @cached_property
    def _names(self) -> Names:
        return Names(self._stated, self._lexicon or bundled_lexicon())

    @cached_property
    def _keys(self) -> dict[str, tuple[str, bool]]:
        return {name: _key_meant_by(name) for name in self._stated}


def _key_meant_by(name: str) -> tuple[str, bool]:
    """The field that a name means, or "", and whether it means only a part of that."""
    words = label_words(name)
    meanings, phrases, vectors = _meanings()
    if words in phrases:
        return meanings[phrases.index(words)]
    for key, label in _LABELS.items():
        if label.fullmatch(name.strip()):
            return key, False
    says_more = [len(phrase) < len(words) for phrase in phrases]  # "price per kilo"
    cosines = vectors @ phrase_vectors([words])[0] - says_more
    return meanings[cosines.argmax()] if cosines.max() >= _SAME_MEANING else ("", False)


@cache
def _meanings() -> tuple[list[tuple[str, bool]], list[list[str]], Vectors]:
    listed = [(key, False, phrase) for key in MEANINGS for phrase in (key, *MEANINGS[key])]
    listed += [(key, True, phrase) for key in PARTS for phrase in PARTS[key]]
    phrases = [label_words(phrase) for *_, phrase in listed]
    return [(key, is_part) for key, is_part, _ in listed], phrases, phrase_vectors(phrases)


def _field(page: Page, key: str, fields: Mapping[str, Any], *, as_number: bool) -> Cell | None:
    if (value := fields[key]) is None:
        return None
    unit = (
        fields.get("currency") if key in MONEY else "minutes" if key.endswith("minutes") else None
    )
    cell = Cell(value, unit, *find_evidence(page, key, value))
    if as_number and key == "yields":  # "4 servings"
        return cell._replace(value=read_number(value) or value)
    return cell


def _cell(statement: Statement, page: Page, name: Name) -> Cell:
    """ "100% wool" is a number only to a name that expects one."""
    value: Value = statement.value
    unit = statement.unit
    if statement.text and name.fit(statement.kind) < 0.5 * max(name.fit("text"), name.fit("code")):
        value, unit = statement.text, None
    return Cell(value, unit, passage_of(statement, page), statement.means)


def _tidied(cell: Cell | None) -> Cell | None:
    if cell and isinstance(cell.value, float) and cell.value.is_integer():
        return cell._replace(value=int(cell.value))
    return cell
