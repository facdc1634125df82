"""Responses that arrive close together go through each step together.

Parsing a page empties the processor's caches, so a step is markedly cheaper when it runs several
times in a row. A response that comes alone waits a few milliseconds at most.
"""

import asyncio

GAP_SECONDS = 0.004
MAX_BATCH_SIZE = 16


class ResponseBatcher:
    def __init__(self) -> None:
        self._waiting: list[asyncio.Future[None]] = []
        self._timer: asyncio.TimerHandle | None = None

    async def wait(self, open_leases: int) -> None:
        """Wait for up to half the leases, so that the other half keeps the network busy."""
        loop = asyncio.get_running_loop()
        self._waiting.append(waiter := loop.create_future())
        if self._timer:
            self._timer.cancel()
        is_full = len(self._waiting) >= min(open_leases / 2, MAX_BATCH_SIZE)
        self._timer = loop.call_later(0 if is_full else GAP_SECONDS, self._release)
        await waiter

    def _release(self) -> None:
        waiting, self._waiting = self._waiting, []
        for waiter in waiting:
            if not waiter.cancelled():
                waiter.set_result(None)
