"""How another process sees that a run is being crawled, and asks the crawl to stop.

A file serves where a signal would need a process id, which may be another's by now.
"""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from genrecrawl.store.database import LOCK

STOP = "stop"


def is_locked(folder: Path) -> bool:
    try:
        if (folder / LOCK).exists():
            with FileLock(folder / LOCK, blocking=False):
                pass
    except Timeout:
        return True
    except OSError:  # a read-only run
        pass
    return False


def ask_to_stop(folder: Path) -> None:
    (folder / STOP).touch()


def is_asked_to_stop(folder: Path) -> bool:
    return (folder / STOP).is_file()


def clear_stop_request(folder: Path) -> None:
    with suppress(OSError):
        (folder / STOP).unlink()
