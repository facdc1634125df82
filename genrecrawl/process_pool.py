"""Worker processes that start light, leave Ctrl-C to their parent, and end when it does."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from types import ModuleType
from typing import Any, TypeVar

from genrecrawl.memory import collect_seldom

_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")

T = TypeVar("T")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ProcessPool:
    """Each worker first calls `prepare`. None imports the program's main module, and so Scrapy."""

    def __init__(self, workers: int, prepare: Callable[[], object]) -> None:
        # A fork would inherit the run's open database, which SQLite forbids.
        context = multiprocessing.get_context("spawn")
        self._executor = ProcessPoolExecutor(workers, context, _start_worker, (prepare,))

    def submit(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        with _ctrl_c_deferred(), _worker_environment():  # any call may start a worker
            return self._executor.submit(work, *arguments)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """A signal that this thread blocks reaches another, and Python still raises it in this one."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if pressed:
            raise KeyboardInterrupt


@contextmanager
def _worker_environment() -> Iterator[None]:
    """What a worker inherits: one thread for arithmetic, and no Ctrl-C even while it starts."""
    added = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    if can_block := hasattr(signal, "pthread_sigmask"):
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in added:
            del os.environ[name]
        if can_block:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _start_worker(prepare: Callable[[], object]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    prepare()
    collect_seldom()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
