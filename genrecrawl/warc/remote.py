"""Files that are not on this machine, and those in object stores in particular."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from genrecrawl.errors import UserError, import_extra
from genrecrawl.limits import MIB
from genrecrawl.text.urls import without_secrets

_BLOCK = 16 * MIB


def is_remote(address: str) -> bool:
    return "://" in address


def is_http(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def public_name(address: str) -> str:
    """The only spelling of an address that may be shown or stored."""
    return without_secrets(address) if is_remote(address) else address


def filesystem(address: str) -> Any:
    """An object store's. Raises `UserError` if the scheme is unknown or needs an extra."""
    scheme = address.partition("://")[0].lower()
    fsspec = import_extra("fsspec", "sift", f"Reading {scheme}://")
    if scheme in ("s3", "s3a"):
        import_extra("s3fs", "s3", "Reading s3://")
    try:
        return fsspec.filesystem(scheme)
    except (ValueError, TypeError, ImportError) as error:
        name = public_name(address)
        raise UserError(f"Cannot read {name}: {error}. Use https:// or s3://.") from None


@contextmanager
def as_os_error() -> Iterator[None]:
    """Each of fsspec's back ends has exceptions of its own."""
    try:
        yield
    except (OSError, UserError):
        raise
    except Exception as error:
        raise OSError(str(error) or type(error).__name__) from error


class RemoteFile(io.RawIOBase):
    """It can seek, and fails only with `OSError`."""

    size: int | None = None
    _position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self.size is None:
            raise OSError("the server does not tell the file's size")
        self._position = max(0, (0, self._position, self.size or 0)[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self.size is not None and self._position >= self.size:
            return 0
        with as_os_error():
            data = self._fetch(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _fetch(self, size: int) -> bytes:
        raise NotImplementedError


class StoredObject(RemoteFile):
    """Read in large blocks. The store's client does the retrying."""

    def __init__(self, address: str) -> None:
        with as_os_error():
            self._file = filesystem(address).open(address, "rb", block_size=_BLOCK)
            self.size = self._file.size

    def _fetch(self, size: int) -> bytes:
        self._file.seek(self._position)
        return bytes(self._file.read(size))
