"""Which of a run's pages fail its dates and conditions."""

from collections.abc import Hashable
from functools import cached_property, lru_cache, partial
from pathlib import Path

from genrecrawl.dataset.filters import RowFilter
from genrecrawl.dataset.rows import page_row
from genrecrawl.judge.contract import Evidence, Verdict
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run


class Conditions:
    """Those `given`, or else those of the run's topic."""

    def __init__(self, run: Run, given: RowFilter | None = None) -> None:
        own = RowFilter().within(run.spec.topic) if run.spec else RowFilter()
        self._run, self._filter = run, own if given is None else given
        self.are_the_topic_s = self._filter == own

    def cause(self, verdict: Verdict) -> str | None:
        """Why a page is left out, if it is."""
        run, wanted, url = self._run, self._filter, verdict.url
        if not (wanted.since or wanted.until or wanted.where):
            return None
        by_score = any("score" in condition for condition in wanted.where)
        key = url, self._times.get(url), by_score and verdict.score, len(self._answers.cells(url))
        if key not in (known := _known_causes(run.path.absolute(), wanted)):
            visit, page = run.visit(url, body=False), run.page(url)
            if visit is None or page is None:
                return "gone"
            row, body = page_row(visit, page, verdict, Evidence()), partial(run.document, visit)
            known[key] = wanted.rejects(row, self._answers.with_cells(page), body)
        return known[key]

    @cached_property
    def _times(self) -> dict[str, float]:
        return self._run.fetch_times()

    @cached_property
    def _answers(self) -> Answers:
        return Answers(self._run)


@lru_cache(maxsize=4)
def _known_causes(run: Path, conditions: RowFilter) -> dict[Hashable, str | None]:
    """The app makes a collection after each answer, and would read every result each time."""
    return {}
