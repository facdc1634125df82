"""Transactions and background work, and the one failure that any of them may end a crawl with."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.steering.frontier import Frontier
from genrecrawl.store.run import Run

logger = logging.getLogger("genrecrawl")

Work = Coroutine[Any, Any, None]


class Supervisor:
    def __init__(self, run: Run, frontier: Frontier) -> None:
        self._run = run
        self._frontier = frontier
        self.failure: UserError | None = None
        self.tasks: set[asyncio.Future[None]] = set()
        self.wake: Callable[[], None] = lambda: None  # makes the scheduler look for work
        self.last_steps: list[Callable[[], Work]] = []  # taken in turn, once no page is left

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """If the disk fails, the crawl ends with the run as it last was.

        Unless `write`, it takes the lock at its first write, so it must read nothing before.
        """
        with self.catching_errors():
            with self._run.transaction(write=write):
                yield
            self._frontier.flush()  # other workers may now see what was queued

    @contextmanager
    def catching_errors(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.fail(error)
        except sqlite3.OperationalError as error:
            self._run.rollback()
            with suppress(sqlite3.OperationalError):
                self._frontier.reload()
            cure = f"Free some space or mend that, then resume with -a run={self._run.path}"
            self.fail(UserError(f"Cannot write to {self._run.path}: {error}. {cure}"))

    def fail(self, error: UserError) -> None:
        """Lease no more, and end with this message."""
        self.failure = self.failure or error

    def spawn(self, work: Work) -> asyncio.Future[None]:
        """Run work beside the crawl, which does not end before it does."""
        task = asyncio.ensure_future(work)
        self.tasks.add(task)
        task.add_done_callback(self._task_done)
        return task

    def _task_done(self, task: asyncio.Future[None]) -> None:
        self.tasks.discard(task)
        if task.cancelled():
            return
        try:
            with self.catching_errors():
                task.result()
        except Exception as error:
            logger.exception("Unexpected error")
            self.fail(UserError(f"The crawl broke down with {error!r}. Please report this."))
        self.wake()
