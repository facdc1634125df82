"""A run's results as rows, each with the evidence for its score."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count

from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import Row, in_field_order, page_row
from genrecrawl.judge.adaptive.terms import Terms
from genrecrawl.judge.contract import Evidence
from genrecrawl.methods import build_scorer
from genrecrawl.page.record import Page
from genrecrawl.page.rights import opt_outs
from genrecrawl.page.visit import Outcome
from genrecrawl.results.collection import Collection, Entry
from genrecrawl.results.parallel import map_pages
from genrecrawl.store.run import Run
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.text.urls import origin_of
from genrecrawl.want.spec import Spec

_SITES_KEPT = 512


def results(run: Run, everything: bool = False) -> Iterator[Row]:
    """One row a result, or with `everything` one a page; best first. It starts no workers."""
    wanted = RowFilter().within(run.spec.topic) if run.spec and not everything else RowFilter()
    return ranked(read_rows(run, ranked_entries(run, everything), RowOptions(wanted)), Counter())


def ranked_entries(run: Run, everything: bool = False) -> list[Entry]:
    collection = Collection(run)
    return list(collection.entries.values()) if everything else collection.results


def row_of(run: Run, entry: Entry) -> Row:
    """One page's row, without its text, rank and redirects. Empty if the page is gone."""
    row = _RowReader(RowOptions(RowFilter(), with_text=False), run)((entry, []))
    return Row() if isinstance(row, str) else row


@dataclass(frozen=True)
class RowOptions:
    wanted: RowFilter
    with_text: bool = True
    other_spec: Spec | None = None  # whose evidence is to be given, in place of the run's


def read_rows(
    run: Run, entries: Sequence[Entry], options: RowOptions, workers: int = 1
) -> Generator[Row | str, None, None]:
    """For each entry its row, as yet without a rank, or why it is left out."""
    aliases = _redirects_by_page(run)
    items = [(entry, aliases.get(entry.url, [])) for entry in entries]
    return map_pages(run, partial(_RowReader, options), items, workers)


def ranked(found: Iterable[Row | str], left_out: Counter[str]) -> Iterator[Row]:
    """Number the rows, and count the others by their cause."""
    ranks = count(1)
    for row in found:
        if isinstance(row, str):
            left_out[row] += 1
        else:
            yield in_field_order(row | Row(rank=next(ranks)))


class _RowReader:
    def __init__(self, options: RowOptions, run: Run) -> None:
        self._run, self._options = run, options
        spec = options.other_spec
        self._evidence = build_scorer(spec).evidence if spec else evidence_finder(run)
        self._site_rights = lru_cache(_SITES_KEPT)(SiteFiles(run).rights)

    def __call__(self, item: tuple[Entry, list[str]]) -> Row | str:
        (entry, aliases), options = item, self._options
        visit = self._run.visit(entry.url)
        if (
            visit is None or (page := self._run.page(entry.url)) is None
        ):  # a monitor has just found it gone
            return "gone"
        if cause := options.wanted.rejects_page(page):
            return cause
        evidence = self._evidence(page)
        row = page_row(visit, page, entry.verdict, evidence, with_text=options.with_text) | Row(
            label=entry.label,
            duplicates=entry.duplicates,
            sub_pages=entry.sub_pages,
            redirected_from=aliases,
            duplicate_of=entry.duplicate_of,
        )
        if site := self._site_rights(origin_of(entry.url)):
            row["opt_out"] = opt_outs(page, site)
        return options.wanted.rejects(row) or row


def evidence_finder(run: Run) -> Callable[[Page], Evidence]:
    """Explains a page as the run's own scorer does. A run without a topic has no evidence."""
    if run.spec is None:
        return lambda page: Evidence()
    scorer = build_scorer(run.spec)
    if learnt := run.get("steering", {}).get("scorer"):
        scorer.restore(learnt)
    return scorer.evidence


def scored_terms(spec: Spec) -> dict[str, Sequence[str]]:
    """The genre and the content terms that evidence can name.

    The adaptive method takes a singular and its plural for one term, spelt as the first of them.
    """
    if spec.method == "classic":
        return {"genre": spec.topic.genre, "content": spec.topic.content}
    terms = Terms(spec.topic)
    return {"genre": terms.spellings[terms.genre], "content": terms.spellings[terms.content]}


def _redirects_by_page(run: Run) -> dict[str, list[str]]:
    aliases = defaultdict(list)
    for url in run.urls(outcome=Outcome.REDIRECT):
        if target := run.resolve(url):
            aliases[target].append(url)
    return aliases
