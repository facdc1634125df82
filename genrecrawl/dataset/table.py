"""The columns that a user names: a row's fields, the keys of its `data`, or any other words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

from genrecrawl.dataset.chunks import count_words
from genrecrawl.dataset.rows import DATA_FIELDS, FIELDS, Field
from genrecrawl.errors import UserError
from genrecrawl.fields.columns import Cell, ColumnReader
from genrecrawl.llm.pages import MODEL_LABELLED, is_quoted
from genrecrawl.page.document import Document
from genrecrawl.page.record import Page
from genrecrawl.text.urls import hostname_of
from genrecrawl.want.topic import Topic

MOST_COLUMNS = 200
Body = Callable[[], Document]  # parses the page again, which only a selector needs

_READ_FROM_THE_PAGE = ("headline", "author", "published")
_COMPUTED: dict[str, Callable[[Page], Any]] = {
    "host": lambda page: hostname_of(page.url),
    "words": lambda page: count_words(page.main_text),
}
_OF_THE_CRAWL = ("rank", "band", "score", "label", "source", "depth")
_STRUCTURAL = ("url", "data", "markdown", "duplicates", "redirected_from")  # writers rely on them
_BESIDE = {"unit": "The unit or currency", "evidence": "The passage", "means": "The means"}


class Table:
    """With `exact`, a row has only these columns. Otherwise they join its other fields.

    The `stated` names are the page's own, even where a field of the crawl is called the same.
    """

    def __init__(
        self,
        columns: Sequence[str] = (),
        selectors: Mapping[str, str] | None = None,
        *,
        exact: bool = False,
        evidence: bool = False,
        fields: Mapping[str, Field] = FIELDS,
        stated: Iterable[str] = (),
    ) -> None:
        if len(columns) > MOST_COLUMNS:
            raise UserError(f"{len(columns):,} columns are too many. Name {MOST_COLUMNS} at most.")
        self.columns, self.exact, self.evidence = tuple(dict.fromkeys(columns)), exact, evidence
        self._selectors = selectors = dict(selectors or {})
        if taken := next((name for name in _STRUCTURAL if name in selectors), None):
            raise UserError(f"A selector cannot replace {taken}. Give its column another name.")
        # Until it is shown, a selected "title" must not displace the page's own.
        own = {*selectors, *(name for name in stated if _key(name) in _OF_THE_CRAWL)}
        self._kept_as = {name: f"selected {name}" for name in own if name in fields}
        by_unit = {f"{_key(name)}_unit": name for name in columns}
        self._units = {name: by_unit[_key(name)] for name in columns if _key(name) in by_unit}
        self._fields = {
            name: _key(name)
            for name in columns
            if name not in own and (_key(name) in fields or _key(name) in _COMPUTED)
        }
        self.read = [name for name in self.columns if name not in self._fields | self._units]
        self._shown = [*self.read]  # with their evidence
        if evidence:
            self._shown += [n for n, key in self._fields.items() if key in _READ_FROM_THE_PAGE]
            if not exact:
                self._shown = list(
                    dict.fromkeys([*self._shown, *_READ_FROM_THE_PAGE, *DATA_FIELDS])
                )
        self._reader = ColumnReader(self._shown, selectors) if self._shown else None

    @classmethod
    def of(
        cls,
        topic: Topic | None,
        columns: Sequence[str] = (),
        *,
        evidence: bool = False,
        fields: Mapping[str, Field] = FIELDS,
    ) -> Self:
        """Exactly `columns`, if there are any; else all the fields and the topic's columns."""
        topic = topic or Topic("")
        names = columns or topic.columns
        selectors = selectors_of(names, topic.selectors)
        return cls(
            names,
            selectors,
            exact=bool(columns),
            evidence=evidence,
            fields=fields,
            stated=topic.columns,
        )

    def learn(self, pages: Iterable[Page]) -> None:
        """Where each site's template puts the values."""
        if self._reader and self.read:
            self._reader.learn(pages)

    def cells(
        self, row: Mapping[str, Any], page: Page, body: Body | None = None
    ) -> dict[str, Cell | None]:
        found = self._reader.read(page, body) if self._reader else {}
        for name, key in self._fields.items():
            value = _COMPUTED[key](page) if key in _COMPUTED else row.get(key)
            found.setdefault(name, None if value is None else Cell(value, None, "", ""))
        if answered := page.fields.get("model_cells"):
            for name in self.empty(found):
                # The page may have changed since the model read it.
                if (cell := answered.get(name.lower())) and is_quoted(page, cell.passage):
                    found[name] = cell
        for name, value in page.fields.get("own", {}).items():
            if name in found:
                found[name] = None if value is None else Cell(value, None, "", "your spider")
        return found

    def empty(self, cells: Mapping[str, Cell | None]) -> list[str]:
        """The columns without a value that a language model might read from the page."""
        stated = (n for n in self.columns if n in self.read or _key(n) in _READ_FROM_THE_PAGE)
        return [name for name in stated if not cells.get(name) and name not in self._selectors]

    def filled(
        self, row: Mapping[str, Any], page: Page, body: Body | None = None
    ) -> dict[str, Any]:
        """The row with the columns, and with each one's unit and evidence."""
        if not (self.columns or self.evidence):
            return dict(row)
        values = dict(row)
        for name, cell in self.cells(row, page, body).items():
            value, unit, passage, means = cell or (None,) * 4
            if name in self.read or self._fields.get(name) in _COMPUTED or means == MODEL_LABELLED:
                values[self._kept_as.get(name, name)] = value
            if name in self._shown or means == MODEL_LABELLED:
                values |= {
                    f"{name}_unit": unit,
                    f"{name}_evidence": passage,
                    f"{name}_means": means,
                }
        return values | {name: values.get(f"{base}_unit") for name, base in self._units.items()}

    def shown(self, row: Mapping[str, Any], header: Iterable[str]) -> dict[str, Any]:
        """The keys of `header`, from a row that was `filled` and perhaps ranked or cut since."""
        return {
            name: row.get(self._kept_as.get(name, name), row.get(self._fields.get(name, "")))
            for name in header
        }

    def header(self, fields: Mapping[str, Field]) -> dict[str, Field]:
        """A column's type is None until its values are known."""
        own: dict[str, Field] = {}
        for name in dict.fromkeys([*self.columns, *self._shown]):
            if name in self.columns and (self.exact or self._fields.get(name) not in fields):
                own[name] = fields.get(self._fields.get(name, "")) or Field(None, "As you named it")
            beside = ["unit"] * (name in self.read and (self.evidence or not self.exact))
            beside += ["evidence", "means"] * (self.evidence and name in self._shown)
            own |= {f"{name}_{part}": Field(str, f"{_BESIDE[part]} of {name}") for part in beside}
        if self.exact:
            return own
        first = {name: fields[name] for name in ("rank", "url", "title") if name in fields}
        return first | own | {name: field for name, field in fields.items() if name not in own}


class Fullness:
    """How many rows have a value in each column, and in which units."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._rows = 0
        self.model_labelled: Counter[str] = Counter()  # values, by column
        self._units: dict[str, Counter[str | None]] = defaultdict(Counter)

    def add(self, row: Mapping[str, Any]) -> None:
        self._rows += 1
        for name, value in self._table.shown(row, self._table.columns).items():
            if value not in (None, "", []):
                self._units[name][row.get(f"{name}_unit")] += 1
                self.model_labelled[name] += row.get(f"{name}_means") == MODEL_LABELLED

    def counts(self) -> dict[str, int]:
        return {name: self._units[name].total() for name in self._table.columns}

    def lines(self) -> list[str]:
        lines = []
        for name, filled in self.counts().items() if self._rows else ():
            units = [unit for unit, _ in self._units[name].most_common(5) if unit]
            line = f"  {name}: {filled:,} of {self._rows:,} ({filled / self._rows:.0%})"
            line += f", in {', '.join(units)}" if units else ""
            if len(units) > 1 and self._table.exact and not self._table.evidence:
                line += f'; the column "{name} unit" tells which'
            if by_model := self.model_labelled[name]:
                line += f"; {by_model:,} {MODEL_LABELLED}"
            lines.append(line)
        return ["Filled:", *lines] if lines else []


def selectors_of(columns: Iterable[str], selectors: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Of those columns that have one, however they are spelt."""
    by_key = {_key(name): selector for name, selector in selectors}
    return {name: by_key[_key(name)] for name in columns if _key(name) in by_key}


def _key(name: str) -> str:
    return name.lower().replace(" ", "_")
