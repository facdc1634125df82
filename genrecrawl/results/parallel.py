"""Work on a run's pages in several processes, with the results in order."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from genrecrawl.errors import UserError
from genrecrawl.process_pool import ProcessPool
from genrecrawl.store.run import Run

PAGES_A_WORKER = 200  # fewer would not repay its start
_BATCH = 16
_BATCHES_A_WORKER = 3  # under way or waiting to be taken, which bounds the memory

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]  # of this worker


def map_pages(
    run: Run,
    prepare: Callable[[Run], Callable[[Item], Result]],
    items: Sequence[Item],
    workers: int = 1,
) -> Generator[Result, None, None]:
    """Apply to each item the function that `prepare` makes once in each process."""
    workers = min(workers, len(items) // PAGES_A_WORKER)
    if workers < 2:
        yield from map(prepare(run), items)
        return
    pool = ProcessPool(workers, partial(_open_run, run.path, prepare))
    pending: deque[Future[list[Result]]] = deque()
    try:
        for first in range(0, len(items), _BATCH):
            pending.append(pool.submit(_do_batch, items[first : first + _BATCH]))
            if len(pending) >= _BATCHES_A_WORKER * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor:
        raise UserError(
            "A worker process died, perhaps for lack of memory. Try again with --workers 1."
        ) from None
    finally:
        pool.close()


def _open_run(path: Path, prepare: Callable[[Run], Callable[[Any], Any]]) -> None:
    global _work
    _work = prepare(Run.open(path))


def _do_batch(items: Sequence[Any]) -> list[Any]:
    return list(map(_work, items))
