"""Files on web servers and in object stores, through fsspec."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from time import sleep
from typing import Any, BinaryIO

from genrecrawl import __version__
from genrecrawl.errors import UserError, import_extra
from genrecrawl.limits import DOWNLOAD_SECONDS, MIB

# Seconds between tries. Common Crawl asks for at most one a second (status.commoncrawl.org).
WAITS = (1, 2, 4, 8, 10, 10, 10)
_TRIES_WITHOUT_ANSWER = 3  # a host that is down or misspelt seldom comes back within a minute
_LONGEST_RETRY_AFTER = 120
_BLOCK = 16 * MIB


def is_remote(address: str) -> bool:
    return "://" in address


def is_http(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def filesystem(address: str) -> Any:
    """Raises `UserError` if the address's scheme is unknown or needs an extra."""
    scheme = address.partition("://")[0].lower()
    fsspec = import_extra("fsspec", "sift", f"Reading {scheme}://")
    if is_http(address):
        aiohttp = import_extra("aiohttp", "sift", f"Reading {scheme}://")
        client = {
            "headers": {"User-Agent": f"genrecrawl/{__version__}", "Accept-Encoding": "identity"},
            "timeout": aiohttp.ClientTimeout(sock_connect=20, sock_read=DOWNLOAD_SECONDS),
            "auto_decompress": False,
            "trust_env": True,  # for proxies
        }
        return fsspec.filesystem("http", client_kwargs=client)
    if scheme in ("s3", "s3a"):
        import_extra("s3fs", "s3", "Reading s3://")
    try:
        return fsspec.filesystem(scheme)
    except (ValueError, TypeError, ImportError) as error:
        raise UserError(f"Cannot read {address}: {error}. Use https:// or s3://.") from None


@contextmanager
def as_os_error() -> Iterator[None]:
    """Each of fsspec's back ends has exceptions of its own."""
    try:
        yield
    except (OSError, UserError):
        raise
    except Exception as error:
        raise OSError(str(error) or type(error).__name__) from error


def open_remote(address: str) -> tuple[BinaryIO, int | None]:
    """A file that can seek and that fails only with `OSError`, and its size if that is known."""
    file = _Download(address) if is_http(address) else _StoredObject(address)
    return io.BufferedReader(file, 64 * 1024), file.size


class _RemoteFile(io.RawIOBase):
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


class _StoredObject(_RemoteFile):
    """Read in large blocks. The store's client does the retrying."""

    def __init__(self, address: str) -> None:
        with as_os_error():
            self._file = filesystem(address).open(address, "rb", block_size=_BLOCK)
            self.size = self._file.size

    def _fetch(self, size: int) -> bytes:
        self._file.seek(self._position)
        return bytes(self._file.read(size))


class _Download(_RemoteFile):
    """One request for the whole file, as Common Crawl asks, resumed where it breaks off."""

    _stream: Any = None
    _stream_position = 0
    _version: tuple[int | None, str | None] | None = None

    def __init__(self, url: str) -> None:
        self._url = url
        with as_os_error():
            self._fetch(0)

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _fetch(self, size: int) -> bytes:
        from aiohttp import ClientConnectorError, ClientError, ClientResponseError

        for tries, wait in enumerate((*WAITS, None), 1):
            try:
                return self._read(size)
            except FileNotFoundError:
                raise OSError("HTTP 404") from None
            except ClientResponseError as error:
                cause = f"HTTP {error.status}"
                if error.status < 500 and error.status not in (408, 429):
                    sleep(WAITS[0])  # it may be a rate limit, and the next file is waiting
                    break
                asked = error.headers.get("Retry-After", "") if error.headers else ""
                if wait is not None and asked.isdecimal():
                    wait = max(wait, min(int(asked), _LONGEST_RETRY_AFTER))
            except (ClientConnectorError, TimeoutError) as error:
                cause = "time-out" if isinstance(error, TimeoutError) else "cannot connect"
                if tries >= _TRIES_WITHOUT_ANSWER:
                    break
            except (ClientError, ConnectionError) as error:
                if isinstance(error, ValueError):
                    raise OSError("not a valid URL") from None
                cause = "the download keeps breaking off"
            self._hang_up()
            sleep(wait or 0)
        raise OSError(cause)

    def _read(self, size: int) -> bytes:
        if self._stream is None or self._stream_position != self._position:
            self._request()
        data: bytes = self._stream.read(size) if size else b""
        if size and not data and self.size is not None:
            raise ConnectionError
        self._stream_position += len(data)
        return data

    def _request(self) -> None:
        self._hang_up()
        headers = {"Range": f"bytes={self._position}-"} if self._position else {}
        # Given any size, fsspec sends no requests to find it out.
        self._stream = filesystem(self._url).open(self._url, block_size=0, size=1, headers=headers)
        response = self._stream.r
        self._stream_position = self._position if response.status == 206 else 0
        total = response.headers.get("Content-Range", "").rpartition("/")[2]
        size = int(total) if total.isdecimal() else response.content_length
        version = size, response.headers.get("ETag")
        if self._version not in (None, version):
            raise OSError("the file changed during the download")
        self.size, self._version = size, version
        while behind := self._position - self._stream_position:  # the server knows no ranges
            if not (skipped := self._stream.read(min(behind, MIB))):
                raise ConnectionError
            self._stream_position += len(skipped)

    def _hang_up(self) -> None:
        if self._stream is not None:
            self._stream.close()
            self._stream = None
