"""A run's report: one HTML file of bounded size that needs nothing else."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from genrecrawl.app.browsing.details import Details
from genrecrawl.app.browsing.groups import Group, read_groups
from genrecrawl.app.browsing.listing import budget_outlook, listed
from genrecrawl.app.browsing.view import View
from genrecrawl.app.launching.folder import title_of
from genrecrawl.app.report.advice import advise
from genrecrawl.app.report.figures import Figures
from genrecrawl.app.report.rows import CSV_FIELDS, MOST_CHOICES, ListRow, RowMaker, csv_line
from genrecrawl.app.report.tallies import TermTally, evenly
from genrecrawl.app.report.templates import InlineAssets, template
from genrecrawl.errors import UserError
from genrecrawl.files import replacing
from genrecrawl.results.audit import audit, audit_lines
from genrecrawl.results.collection import Collection, Entry
from genrecrawl.results.rows import evidence_finder
from genrecrawl.store.run import Run
from genrecrawl.terminal import program

MAX_RESULTS = 3000
MAX_RESULT_BYTES = 7_000_000  # all else in a report is bounded well under 3 MB
MAX_OTHER_PAGES = 2000  # read to count terms, so that the time is bounded too


def write_report(run: Run, path: Path) -> dict[str, Any]:
    """Write the report, and return its figures."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(
            f"A report is a web page: end {path.name!r} in .html. Data comes by export."
        )
    with replacing(path) as draft:
        collection, evidence = Collection(run), evidence_finder(run)
        figures = Figures(run, collection)
        groups = read_groups(run.path, {entry.url for entry in listed(run, collection)})

        def describe(entry: Entry) -> Details:
            page = run.page(entry.url)
            return Details.of(page, evidence(page)) if page else Details()

        shown = list(_rendered_rows(run, collection.results, groups, describe))
        rows = [row for row, _ in shown]
        others = [entry for entry in collection.entries.values() if not entry.verdict.relevant]
        sample = evenly(others, MAX_OTHER_PAGES) if run.spec else []
        terms = TermTally([row.details for row in rows], list(map(describe, sample)))
        page = template("report.html").render(
            assets=InlineAssets(["base", "list", "figures"], "report"),
            app=False,
            name=run.path.resolve().name,
            title=title_of(run.path, run.topic),
            spec=run.spec,
            program=program(),
            now=time.time(),
            pages=run.page_count(),
            collection=collection,
            audit_notes=audit_lines(audit(run, collection), user="the run’s maker"),
            counts=figures.counts,
            labels=len(run.labels()),
            rows=[markup for _, markup in shown],
            csv_header=csv_line(CSV_FIELDS),
            view=View(),
            facets=_facets(rows),
            groups=groups,
            ungrouped=len(listed(run, collection)) - sum(len(group.urls) for group in groups),
            figures=figures,
            terms=terms,
            advice=advise(figures, budget_outlook(run, collection), terms, run.dropped_hosts()),
        )
        size = draft.write_bytes(page.encode(errors="replace"))
    results = len(collection.results)
    return {"file": str(path), "bytes": size, "results": results, "listed": len(shown)}


def _rendered_rows(
    run: Run,
    results: Sequence[Entry],
    groups: Sequence[Group],
    describe: Callable[[Entry], Details],
) -> Iterator[tuple[ListRow, Markup]]:
    """The table's rows, best first, for as long as there is room."""
    make_row, room = RowMaker(run.spec, groups), MAX_RESULT_BYTES
    group_of = {url: group.number for group in groups for url in group.urls}
    for rank, entry in enumerate(results[:MAX_RESULTS], 1):
        row = make_row(entry, rank, describe(entry), group_of.get(entry.url))
        markup = template("row.html").render(row=row, app=False)
        room -= len(markup.encode(errors="replace"))
        if room < 0:
            return
        yield row, Markup(markup)


def _facets(rows: Sequence[ListRow]) -> dict[str, list[tuple[Any, int]]]:
    values: dict[str, list[Any]] = {
        "kind": [row.details.kind for row in rows],
        "language": [row.details.language for row in rows],
        "host": [row.host for row in rows],
        "group": [row.group and row.group.number for row in rows],
    }
    return {
        name: Counter(filter(None, found)).most_common(MOST_CHOICES)
        for name, found in values.items()
    }
