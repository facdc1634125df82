"""The columns that a user names, read from what a page states."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from genrecrawl.fields.cells import Cell, Value
from genrecrawl.fields.data import MEANINGS, MONEY
from genrecrawl.fields.evidence import find_evidence, passage_of
from genrecrawl.fields.lexicon import Lexicon, bundled_lexicon, phrase_vectors
from genrecrawl.fields.names import Names
from genrecrawl.fields.selectors import select, to_xpath
from genrecrawl.fields.statements import Statement, label_words
from genrecrawl.fields.templates import Templates
from genrecrawl.page.document import Document
from genrecrawl.page.record import Page
from genrecrawl.text.urls import host_of

__all__ = ["Cell", "ColumnReader"]

_LEAST_SCORE, _SURE, _SAME_MEANING = 0.5, 0.8, 0.86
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
            key, is_exact = self._keys[name]
            score, found = best.get(column, (0, None))
            # A field's own reader knows better, unless the name only resembles the field's.
            if (
                key in own
                and (is_exact or score < _SURE)
                and (own[key] is not None or key in MONEY)
            ):
                cells[name] = _field(page, key, own)
            else:
                cells[name] = found and _cell(found, page, self._names.fits[column])
        return cells

    @cached_property
    def _names(self) -> Names:
        return Names(self._stated, self._lexicon or bundled_lexicon())

    @cached_property
    def _keys(self) -> dict[str, tuple[str, bool]]:
        """The field that each name means, and whether it is the very name in some language."""
        phrases = [(key, phrase) for key in MEANINGS for phrase in (key, *MEANINGS[key])]
        words = [label_words(phrase) for _, phrase in phrases]
        asked = [label_words(name) for name in self._stated]
        keys = {}
        for name, own, cosines in zip(
            self._stated, asked, phrase_vectors(asked) @ phrase_vectors(words).T, strict=True
        ):
            cosines = cosines - [
                len(other) < len(own) for other in words
            ]  # "price per kilo" says more
            nearest = words.index(own) if own in words else int(cosines.argmax())
            key, phrase = phrases[nearest]
            is_meant = own in words or cosines[nearest] >= _SAME_MEANING
            keys[name] = (
                (key, phrase == key and (own in words or key in MONEY)) if is_meant else ("", False)
            )
        return keys


def _field(page: Page, key: str, fields: Mapping[str, Any]) -> Cell | None:
    if (value := fields[key]) is None:
        return None
    unit = (
        fields.get("currency") if key in MONEY else "minutes" if key.endswith("minutes") else None
    )
    return Cell(value, unit, *find_evidence(page, key, value))


def _cell(statement: Statement, page: Page, fits: Mapping[str, float]) -> Cell:
    """ "100% wool" is a number only to a name that expects one."""
    value: Value = statement.value
    unit = statement.unit
    if statement.text and fits.get(statement.kind, 0) < 0.5 * fits.get("text", fits[""]):
        value, unit = statement.text, None
    return Cell(value, unit, passage_of(statement, page), statement.means)


def _tidied(cell: Cell | None) -> Cell | None:
    if cell and isinstance(cell.value, float) and cell.value.is_integer():
        return cell._replace(value=int(cell.value))
    return cell
