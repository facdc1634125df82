"""A file on a web server, read politely: one request, resumed where it breaks off."""

import hashlib
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import sleep
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions

from genrecrawl import __version__
from genrecrawl.limits import DOWNLOAD_SECONDS, MAX_REDIRECTS, MIB
from genrecrawl.terminal import warn
from genrecrawl.text.urls import without_secrets
from genrecrawl.warc.remote import RemoteFile

# Common Crawl asks for ten connections at most, a second or more between tries, and many tries.
MAX_CONNECTIONS = 10
_WAITS = (1, 2, 4, 8, 15, 30)  # seconds; the last is repeated
_TRIES_WHEN_BUSY = 120  # about an hour
_TRIES_WHEN_BROKEN = 8
_TRIES_WITHOUT_ANSWER = 3  # a host that is down or misspelt seldom comes back within a minute
_LONGEST_RETRY_AFTER = 600
_BUSY = (429, 503)
_REFUSALS_IN_A_ROW = 3

_TIMEOUT = urllib3.Timeout(connect=20, read=DOWNLOAD_SECONDS)
_ONLY_REDIRECTS = urllib3.Retry(
    None, False, False, MAX_REDIRECTS, other=0, respect_retry_after_header=False
)


class Refusals:
    """The servers that have turned a job away. They are files, for workers on other machines.

    Common Crawl's 403 blocks the client. Another server's may be about one file, unless it recurs.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def check(self, url: str) -> None:
        with suppress(FileNotFoundError):
            statuses = self._path(url).read_text().split()
            if len(statuses) >= (1 if _is_common_crawl(url) else _REFUSALS_IN_A_ROW):
                raise NotAsked(f"the server refused other files (HTTP {statuses[0]})")

    def add(self, url: str, status: int) -> None:
        with self._path(url).open("a") as file:
            print(status, file=file)

    def add_success(self, url: str) -> None:
        with suppress(NotAsked):  # an answer that was on its way lifts no block
            self.check(url)
            self._path(url).unlink(missing_ok=True)

    def _path(self, url: str) -> Path:
        server = urlsplit(url).netloc.rpartition("@")[2].lower()
        return self._folder / f"{hashlib.sha256(ascii(server).encode()).hexdigest()[:16]}.refused"


class NotAsked(OSError):
    """No request was sent, since the server has turned the job away."""


class Download(RemoteFile):
    _response: urllib3.BaseHTTPResponse | None = None
    _response_position = 0
    _version: tuple[int | None, str | None] | None = None

    def __init__(self, url: str, refusals: Refusals | None = None) -> None:
        self._url = url
        self._refusals = refusals
        self._fetch(0)

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _fetch(self, size: int) -> bytes:
        for tries in count(1):
            wait = _WAITS[min(tries, len(_WAITS)) - 1]
            try:
                return self._read(size)
            except _BadStatus as error:
                cause, most = f"HTTP {error.status}", _tries_after(error.status)
                wait = max(wait, error.retry_after)
                if tries >= most and error.status in (403, *_BUSY) and self._refusals:
                    self._refusals.add(self._url, error.status)
            except (exceptions.HTTPError, ConnectionError, ValueError) as error:
                cause, most = _cause_and_tries(getattr(error, "reason", None) or error)
            self._hang_up()
            if tries >= most:
                break
            if tries == _TRIES_WHEN_BROKEN:
                warn(f"{without_secrets(self._url)}: {cause}. Waiting for up to an hour.")
            sleep(wait)
        raise OSError(cause)

    def _read(self, size: int) -> bytes:
        if self._response is None or self._response_position != self._position:
            self._request()
        return self._take(size) if size else b""

    def _take(self, size: int) -> bytes:
        data = self._response.read1(size, decode_content=False) if self._response else b""
        if not data and self.size is not None:
            raise ConnectionError
        self._response_position += len(data)
        return data

    def _request(self) -> None:
        self._hang_up()
        if self._refusals:
            self._refusals.check(self._url)
        self._response = response = _get(self._url, self._position)
        if response.status not in (200, 206):
            raise _BadStatus(response)
        if self._refusals:
            self._refusals.add_success(self._url)
        self._response_position = self._position if response.status == 206 else 0
        total = response.headers.get("Content-Range", "").rpartition("/")[2]
        size = int(total) if total.isdecimal() else response.length_remaining
        version = size, response.headers.get("ETag")
        if self._version not in (None, version):
            raise OSError("the file changed during the download")
        self.size, self._version = size, version
        while behind := self._position - self._response_position:  # the server knows no ranges
            if not self._take(min(behind, MIB)):
                raise ConnectionError

    def _hang_up(self) -> None:
        if self._response is not None:
            self._response.close()
            self._response = None


class _BadStatus(Exception):
    def __init__(self, response: urllib3.BaseHTTPResponse) -> None:
        self.status = response.status
        asked = response.headers.get("Retry-After", "")
        self.retry_after = min(int(asked[:9]), _LONGEST_RETRY_AFTER) if asked.isdecimal() else 0


def _get(url: str, start: int) -> urllib3.BaseHTTPResponse:
    parts = urlsplit(url)
    server = parts.netloc.rpartition("@")[2]
    headers = {"User-Agent": f"genrecrawl/{__version__}"}
    if login := _login(url):  # urllib3 drops it on a redirect to another server
        headers["Authorization"] = urllib3.make_headers(basic_auth=login)["authorization"]
    if start:
        headers["Range"] = f"bytes={start}-"
    client = urllib3.PoolManager()
    if (proxy := getproxies().get(parts.scheme)) and not proxy_bypass(server):
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        proxy_headers = urllib3.make_headers(proxy_basic_auth=_login(proxy))
        client = urllib3.ProxyManager(proxy, proxy_headers=proxy_headers)
    return client.request(
        "GET",
        parts._replace(netloc=server).geturl(),
        headers=headers,
        retries=_ONLY_REDIRECTS,
        timeout=_TIMEOUT,
        preload_content=False,
    )


def _login(url: str) -> str | None:
    parts = urlsplit(url)
    return parts.username and unquote(f"{parts.username}:{parts.password or ''}", "latin-1")


def _is_common_crawl(url: str) -> bool:
    """Or a mirror of it."""
    parts = urlsplit(url)
    return parts.hostname == "data.commoncrawl.org" or "/crawl-data/" in parts.path


def _tries_after(status: int) -> int:
    if status in _BUSY:
        return _TRIES_WHEN_BUSY
    return _TRIES_WHEN_BROKEN if status >= 500 or status == 408 else 1


def _cause_and_tries(error: object) -> tuple[str, int]:
    """In our words, as the library's would quote the URL with its secrets."""
    if isinstance(error, exceptions.SSLError) and "CERTIFICATE" in str(error):
        return "its certificate is not trusted (SSL_CERT_FILE names those that are)", 1
    if isinstance(error, exceptions.NewConnectionError | exceptions.ProxyError):
        return "cannot connect", _TRIES_WITHOUT_ANSWER
    if isinstance(error, exceptions.TimeoutError):
        return "time-out", _TRIES_WITHOUT_ANSWER
    if isinstance(error, exceptions.ResponseError):
        return "too many redirects", 1
    if isinstance(error, ValueError):
        return "not a valid URL", 1
    return "the download keeps breaking off", _TRIES_WHEN_BROKEN
