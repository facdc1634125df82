"""A run's pages as rows, each with the evidence for its score."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count
from typing import Any

from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import Row, page_row
from genrecrawl.dataset.table import Table
from genrecrawl.judge.contract import Evidence
from genrecrawl.judge.terms import Terms
from genrecrawl.methods import build_scorer
from genrecrawl.page.record import Page
from genrecrawl.page.rights import opt_outs
from genrecrawl.page.visit import Outcome, Visit
from genrecrawl.results.collection import Entry
from genrecrawl.results.judgement import last_judge
from genrecrawl.results.parallel import map_pages
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.text.urls import origin_of
from genrecrawl.want.spec import Spec

_SITES_KEPT = 512


@dataclass(frozen=True)
class RowOptions:
    wanted: RowFilter = field(default_factory=RowFilter)
    table: Table = field(default_factory=Table)
    other_spec: Spec | None = None  # whose evidence is to be given, in place of the run's
    explained: bool = True  # whether the matched terms and the snippet are needed


def row_of(run: Run, entry: Entry) -> dict[str, Any]:
    """One page's row, without its rank and redirects. Empty if the page is gone."""
    row = RowReader(RowOptions(), run)((entry, []))
    return {} if isinstance(row, str) else row


def read_rows(
    run: Run, entries: Sequence[Entry], options: RowOptions, workers: int = 1
) -> Generator[dict[str, Any] | str, None, None]:
    """For each entry its row, as yet without a rank, or why it is left out."""
    aliases = _redirects_by_page(run)
    items = [(entry, aliases.get(entry.url, [])) for entry in entries]
    return map_pages(run, partial(RowReader, options), items, workers)


def ranked(
    found: Iterable[dict[str, Any] | str], left_out: Counter[str]
) -> Iterator[dict[str, Any]]:
    """Number the rows, and count the others by their cause."""
    ranks = count(1)
    for row in found:
        if isinstance(row, str):
            left_out[row] += 1
        else:
            yield row | {"rank": next(ranks)}


class RowReader:
    def __init__(self, options: RowOptions, run: Run) -> None:
        self._run, self._options = run, options
        self._evidence: Callable[[Page], Evidence] = lambda page: Evidence()
        if options.explained:
            spec = options.other_spec
            self._evidence = build_scorer(spec).evidence if spec else evidence_finder(run)
        self._answers = Answers(run)
        self._site_rights = lru_cache(_SITES_KEPT)(SiteFiles(run).rights)

    def __call__(self, item: tuple[Entry, list[str]]) -> dict[str, Any] | str:
        entry, aliases = item
        visit, page = self._run.visit(entry.url, body=False), self._run.page(entry.url)
        if visit is None or page is None:  # a monitor has just found it gone
            return "gone"
        return self.row(visit, self._answers.with_cells(page), entry, aliases)

    def row(
        self, visit: Visit, page: Page, entry: Entry, aliases: Sequence[str] = ()
    ) -> dict[str, Any] | str:
        row = page_row(visit, page, entry.verdict, self._evidence(page)) | Row(
            label=entry.label,
            model_label=entry.opinion.relevant if entry.opinion else None,
            model_reason=entry.opinion.reason if entry.opinion else None,
            labelled_by=entry.labelled_by,
            duplicates=entry.duplicates,
            sub_pages=entry.sub_pages,
            redirected_from=list(aliases),
            duplicate_of=entry.duplicate_of,
            opt_out=opt_outs(page, self._site_rights(origin_of(entry.url))),
        )
        body = partial(self._run.document, visit)
        cause = self._options.wanted.rejects(row, page, body)
        return cause or self._options.table.filled(row, page, body)


def evidence_finder(run: Run) -> Callable[[Page], Evidence]:
    """Explains a page as the run's own scorer does. A run without a topic has no evidence."""
    scorer = last_judge(run)
    return scorer.evidence if scorer else lambda page: Evidence()


def scored_terms(spec: Spec) -> dict[str, Sequence[str]]:
    """The genre and the content terms that evidence can name.

    The adaptive method takes a singular and its plural for one term, spelt as the first of them.
    """
    if spec.method != "adaptive":
        return {"genre": spec.topic.genre, "content": spec.topic.content}
    terms = Terms(spec.topic)
    return {"genre": terms.spellings[terms.genre], "content": terms.spellings[terms.content]}


def _redirects_by_page(run: Run) -> dict[str, list[str]]:
    aliases = defaultdict(list)
    # A spelling that was known to lead to a page was not requested.
    for url in *run.urls(outcome=Outcome.REDIRECT), *run.urls(outcome=Outcome.REFUSED):
        if target := run.resolve(url):
            aliases[target].append(url)
    return aliases
