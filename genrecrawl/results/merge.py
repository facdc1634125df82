"""One run from the runs of a crawl's workers."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import reduce
from operator import or_
from pathlib import Path

from genrecrawl.errors import UserError
from genrecrawl.files import draft_folder
from genrecrawl.results.purge import remove
from genrecrawl.store.erasing import compact
from genrecrawl.store.merging import copy_searches_and_answers, copy_visits
from genrecrawl.store.run import Run
from genrecrawl.store.site_files import SiteFiles

_CARRIED_OVER = ("arguments", "original_topic", "steering", "stopped")


def merge(sources: Sequence[Path], target: Path) -> dict[str, int]:
    """The sources stay as they are, and the target appears whole or not at all."""
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise UserError(f"{target} already exists. Name a new folder for the merged run.")
    with ExitStack() as stack:
        runs = [stack.enter_context(Run.open(path)) for path in dict.fromkeys(sources)]
        for run in runs:
            stack.enter_context(run.transaction(write=False))
        purged = reduce(or_, (run.purged() for run in runs))
        runs = [run for run in runs if run.spec or run.page_count()] or runs[:1]
        if odd := next((run for run in runs if run.spec != runs[0].spec), None):
            raise UserError(
                f"{odd.path} has another topic or method than {runs[0].path}. "
                "Merge only the runs of one crawl."
            )
        draft = stack.enter_context(draft_folder(target.parent, target))
        with Run.create(draft / "run", runs[0].spec) as merged:
            with merged.transaction():
                repeated = copy_visits(runs, merged)
                copy_searches_and_answers(runs, merged)
                SiteFiles(merged).copy_from(runs)
                _copy_state(runs, merged)
                if purged:  # from one of the runs, while the others may still hold it
                    remove(merged, purged)
            if purged:
                compact(merged)
            figures = {"runs": len(runs), "pages": merged.page_count(), "repeated": repeated}
        (draft / "run").replace(target)
    return figures


def _copy_state(runs: Sequence[Run], merged: Run) -> None:
    largest = max(runs, key=Run.page_count)
    for key in _CARRIED_OVER:
        if (value := largest.get(key)) is not None:
            merged.put(key, value)
    merged.put("own_fields", list(dict.fromkeys(name for run in runs for name in run.own_fields())))
    for key in "named_hosts", "dropped_hosts", "kept":
        merged.put(key, sorted({name for run in runs for name in run.get(key, ())}))
