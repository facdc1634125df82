"""The rows that a request takes from a run: what `export`, feeds, the app and Python all get."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any

from tqdm import tqdm

from genrecrawl.dataset.chunks import CHUNK_FIELDS, chunk_rows
from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import FIELDS, Field
from genrecrawl.dataset.table import Fullness, Table
from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Verdict
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Visit
from genrecrawl.results.audit import Audit, audit
from genrecrawl.results.changes import ChangesSince, page_judge, read_version
from genrecrawl.results.collection import Collection, Entry
from genrecrawl.results.judgement import judgement_by
from genrecrawl.results.request import Request
from genrecrawl.results.rows import RowOptions, RowReader, ranked, read_rows
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from genrecrawl.terminal import counted
from genrecrawl.text.urls import host_of
from genrecrawl.want.spec import Spec

_CHANGE = {"change": Field(str, "Since the given time: added, changed or removed")}
_EXPLANATION = ("genre_terms", "content_terms", "snippet")
_TEMPLATE_PAGES, _TEMPLATE_SITES = 30, 1000  # from which a site's template is learnt


class Selection:
    """With `chosen`, exactly those pages. The counts are complete once `rows` has ended."""

    def __init__(
        self, run: Run, request: Request, workers: int = 1, chosen: Sequence[Entry] | None = None
    ) -> None:
        self.run, self.request, self._workers = run, request, workers
        own = run.topic
        self.topic = topic = request.topic or own
        is_other = topic and not (own and own.without_table() == topic.without_table())
        self.other_spec = Spec(topic) if topic and is_other else None
        fields = CHUNK_FIELDS if request.chunk_words else FIELDS
        self.table = Table.of(topic, request.columns, evidence=request.evidence, fields=fields)
        fields = fields | dict.fromkeys(run.own_fields(), Field(None, "From your spider"))
        self.header = self.table.header(fields)
        self.header |= _CHANGE if request.changed_since is not None else {}
        self.fullness = Fullness(self.table)
        self.left_out: Counter[str] = Counter()
        self._conditions = request.wanted.within(topic) if topic else request.wanted
        self._chosen = chosen

    @cached_property
    def collection(self) -> Collection:
        spec = self.other_spec
        # Answers still hold for the run's own request with other exclusions.
        own = self.run.spec and replace(self.run.spec.topic, exclude=()).without_table()
        is_narrowed = spec and own == replace(spec.topic, exclude=()).without_table()
        judged = judgement_by(self.run, spec, with_answers=bool(is_narrowed)) if spec else None
        return Collection(self.run, judged, self._conditions.conditions() if self.topic else None)

    @cached_property
    def audit(self) -> Audit | None:
        """It tells of the run's own results, and so of no other choice of pages."""
        request, own = self.request, self.run.topic
        if not (own and self.topic) or self.other_spec or self._chosen is not None:
            return None
        is_narrowed = self._conditions != RowFilter().within(own) or request.changed_since
        return None if request.everything or is_narrowed else audit(self.run, self.collection)

    def model_lines(self) -> list[str]:
        """What a language model had to do with the rows, once they have been read."""
        own = not (self.other_spec or self.request.everything)
        opinions = Answers(self.run).opinions(teaching=True) if own else {}
        models = " and ".join(sorted({opinion.model for opinion in opinions.values()}))
        pages = counted(len(opinions), "page")
        lines = [f"The choice learnt from {pages} model-labelled by {models}."] * bool(opinions)
        if values := self.fullness.model_labelled.total():
            lines.append(f"Model-labelled, with a quote from the page: {counted(values, 'value')}.")
        return lines

    def entries(self) -> Sequence[Entry]:
        if self._chosen is not None:
            return self._chosen
        if self.request.everything:
            return list(self.collection.entries.values())
        if self.topic or any(self.run.labels().values()):
            self.left_out = self.collection.left_out.copy()
            return self.collection.results
        if self.request.wanted == RowFilter():
            raise UserError(
                f"{self.run.path} is an archive without a topic, so it has no results. Add --all "
                "to export every page, or say which you want with --want, --topic or --kind."
            )
        pages = self.collection.entries.values()
        return [entry for entry in pages if entry.duplicate_of is None and entry.label is not False]

    def rows(self) -> Iterator[dict[str, Any]]:
        """Best first, with all fields whatever the columns. See `shown`."""
        entries = self.entries()
        learn_templates(self.run, self.table, entries)
        if self.request.changed_since is None:
            for row in self._page_rows(entries):
                yield from self._cut(row)
            return
        changes = ChangesSince(self.run, self.request.changed_since, self._rows_then)
        touched = self._page_rows([entry for entry in entries if entry.url in changes.touched])
        found = changes.rows((row["url"], self._cut(row)) for row in touched)
        yield from (row | {"rank": rank} for rank, row in enumerate(found, 1))

    def shown(self, row: dict[str, Any]) -> dict[str, Any]:
        return self.table.shown(row, self.header)

    @cached_property
    def _options(self) -> RowOptions:
        wanted = replace(self.request.wanted, selectors=self._conditions.selectors)
        # The collection has applied the conditions, but not to pages that the user said yes to.
        # Such an answer overrules those of the topic alone.
        if self.topic and not self.request.everything and not any(self.run.labels().values()):
            wanted = replace(wanted, since="", until="", where=())
        named = {name.lower().replace(" ", "_") for name in self.header}
        return RowOptions(wanted, self.table, self.other_spec, not named.isdisjoint(_EXPLANATION))

    def _page_rows(self, entries: Sequence[Entry]) -> Iterator[dict[str, Any]]:
        with (
            closing(read_rows(self.run, entries, self._options, self._workers)) as found,
            tqdm(
                found, "Reading", len(entries), False, unit=" pages", delay=1, disable=None
            ) as bar,
        ):
            for row in ranked(bar, self.left_out):
                self.fullness.add(row)
                yield row

    def _cut(self, row: dict[str, Any]) -> list[dict[str, Any]]:
        words = self.request.chunk_words
        return list(chunk_rows(row, words)) if words else [row]

    @cached_property
    def _earlier_reader(self) -> tuple[RowReader, Callable[[Page], Verdict] | None]:
        wanted = self.request.wanted if self.request.everything else self._conditions
        reader = RowReader(replace(self._options, wanted=wanted), self.run)
        is_judged = self.topic and not self.request.everything
        threshold = self.collection.threshold
        return reader, page_judge(self.run, self.other_spec, threshold) if is_judged else None

    def _rows_then(self, visit: Visit) -> list[dict[str, Any]]:
        (reader, judge), (page, _) = self._earlier_reader, read_version(visit)
        verdict = judge(page) if judge else Verdict(visit.url, 0.0, 0.0, 0.0, True)
        label, at = self.run.label(visit.url)
        was_labelled = label is not None and at < (self.request.changed_since or 0)
        # A page that the user has answered since is taken to have been on the other side.
        was_result = verdict.relevant if label is None else label == was_labelled
        if page.noindex or not (was_result or self.request.everything):
            return []
        row = reader.row(visit, page, Entry(verdict))
        return [] if isinstance(row, str) else self._cut(row)


def learn_templates(run: Run, table: Table, entries: Sequence[Entry]) -> None:
    by_site: dict[str, list[str]] = {}
    for entry in entries if table.read else ():
        by_site.setdefault(host_of(entry.url), []).append(entry.url)
    sites = sorted(by_site.values(), key=len, reverse=True)[:_TEMPLATE_SITES]
    urls = (url for site in sites if len(site) > 2 for url in site[:_TEMPLATE_PAGES])
    table.learn(filter(None, map(run.page, urls)))
