"""Writing files so that a failure leaves the old one, or none, and never half of one."""

import errno
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from genrecrawl.errors import UserError

_DRAFT = ".genrecrawl-draft-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite says "disk I/O error" for a quota, and when its shared memory file cannot grow.
_SQLITE_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_WRITE")


def is_disk_full(error: BaseException) -> bool:
    number, name = getattr(error, "errno", None), getattr(error, "sqlite_errorname", None)
    return number in _NO_ROOM or name in _SQLITE_NO_ROOM


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A draft that takes the place and the mode of `path`, or of its target, if all goes well."""
    target = Path(path)
    if target.is_dir():
        raise UserError(f"{target} is a folder. Name a file to write.")
    if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
        yield target
        return
    real = target.resolve() if target.is_symlink() else target
    with draft_folder(real.parent, target) as folder:
        yield (draft := folder / target.name)
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)


@contextmanager
def draft_folder(parent: Path, target: Path) -> Iterator[Path]:
    """A hidden folder in `parent` in which to make `target`. Those of killed commands go first.

    A draft is locked for as long as its process lives, which a process id could not tell on a
    disk that several machines share.
    """
    from filelock import FileLock

    for lock in parent.glob(f"{_DRAFT}*.lock"):
        with suppress(OSError), FileLock(lock, blocking=False):  # its Timeout is an OSError
            _remove_draft(lock)
    lock = parent / f"{_DRAFT}{secrets.token_hex(8)}.lock"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock):
            lock.with_suffix("").mkdir(0o700)
            yield lock.with_suffix("")
    except (OSError, sqlite3.Error) as error:
        if is_disk_full(error):
            raise UserError(
                f"Cannot write {target}: disk full. Free some space, or name another disk."
            ) from error
        if _DRAFT in str(getattr(error, "filename", "")):  # a name that the user never gave
            raise UserError(f"Cannot write {target}: {getattr(error, 'strerror', '')}.") from error
        raise
    finally:
        _remove_draft(lock)


def _remove_draft(lock: Path) -> None:
    shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
    with suppress(OSError):
        lock.unlink()
