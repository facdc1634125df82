"""`workers=N`: other processes parse pages, and work out all that needs no topic or frontier."""

import asyncio

from genrecrawl.crawl.loop.arguments import Arguments
from genrecrawl.errors import UserError
from genrecrawl.page.kinds.model import shipped_model
from genrecrawl.page.record import Page
from genrecrawl.page.visit import Drop, Response
from genrecrawl.process_pool import ProcessPool
from genrecrawl.reading import NeedsReading, read

MAX_WORKERS = 16  # the crawl's own process cannot keep even this many busy


def worker_count(arguments: Arguments) -> int:
    if (workers := arguments.count("workers") or 1) > MAX_WORKERS:
        raise UserError(f"workers={workers} is too many. Give {MAX_WORKERS} or fewer.")
    return workers


class PageReaders:
    def __init__(self, workers: int) -> None:
        self._pool = ProcessPool(workers, shipped_model)

    async def read(self, response: Response, needs_reading: NeedsReading | None) -> Page | Drop:
        """Raises BrokenExecutor once a worker has died."""
        return await asyncio.wrap_future(self._pool.submit(read, response, needs_reading))

    def close(self) -> None:
        self._pool.close()
