"""The HTTP responses in a web archive, and the pages that they hold."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import BinaryIO, NamedTuple

from genrecrawl.limits import Unreadable
from genrecrawl.page.record import Page
from genrecrawl.page.site_rights import is_site_file
from genrecrawl.page.visit import Drop, Outcome, Response, Visit
from genrecrawl.reading import read
from genrecrawl.text.urls import normalise, resolve, with_route, without_secrets
from genrecrawl.warc.http import decode_payload, split_response
from genrecrawl.warc.records import Record, read_records


class Capture(NamedTuple):
    """As it was archived. Nothing is decoded or parsed until `read`, so a filter is cheap."""

    url: str  # normalised
    status: int
    headers: dict[str, str]  # names in lower case
    raw_body: bytes  # perhaps chunked or compressed
    record: Record
    is_revisit: bool = False  # its body was left out, being that of an earlier record
    truncated: bool = False  # as far as is known before it is decoded

    @property
    def fetched_at(self) -> float:
        try:
            date = datetime.fromisoformat(self.record.headers.get("warc-date", ""))
        except ValueError:
            return time.time()
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()

    def decoded(self) -> "Capture":
        """Without transfer or content encoding. Raises `Unreadable`."""
        if self.record.is_oversized:
            raise Unreadable("body too large")
        headers = dict(self.headers)
        body, is_cut = decode_payload(self.raw_body, headers)
        return self._replace(headers=headers, raw_body=body, truncated=self.truncated or is_cut)

    def response(self) -> Response:
        """As a crawl would have got it. Raises `Unreadable`."""
        url, status, headers, body, *_, is_cut = self.decoded()
        return Response(url, status, headers, body, self.fetched_at, truncated=is_cut)

    def read(self) -> tuple[Visit, Page | Drop]:
        """What a crawl would make of this response."""
        try:
            response = self.response()
        except Unreadable as cause:
            response = Response(self.url, self.status, self.headers, b"", self.fetched_at)
            if 200 <= self.status < 300:  # or the status says enough
                drop = Drop(Outcome.UNREADABLE, str(cause))
                return Visit.of(response._replace(headers={}), drop), drop
        found = read(response)
        return Visit.of(response, found), found


class WarcReader:
    """One pass over a WARC or WET file. Damaged records are skipped and counted."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.records = 0
        self.damaged = 0
        self.misaddressed = 0  # sound records whose URL is not valid
        self.ends_early = False  # no record could be found after the last damage

    def responses(self, *, site_files: bool = False) -> Iterator[Capture]:
        """Those for web addresses; robots.txt and tdmrep.json only with `site_files`."""
        for record in read_records(self._stream):
            self.records += record is not None
            self.ends_early = record is None
            if record is None or "warc-type" not in record.headers:
                self.damaged += 1
            elif split := _SPLITTERS.get(record.headers["warc-type"].lower()):
                address = record.headers.get("warc-target-uri", "").strip("<> ")
                if (url := _url_of(address)) is None:
                    self.damaged += not address
                    self.misaddressed += address.lower().startswith("http")  # dns: is fine
                elif site_files or not is_site_file(url):
                    if response := split(url, record):
                        is_cut = "warc-truncated" in record.headers
                        yield response._replace(truncated=True) if is_cut else response
                    else:
                        self.damaged += 1


def _url_of(address: str) -> str | None:
    """A crawl would not ask for a very long URL, but an archive already has the answer."""
    if url := with_route(normalise(address), address):
        return url
    long_url = resolve(address, None)
    return long_url and without_secrets(long_url)


def _response(url: str, record: Record) -> Capture | None:
    parts = split_response(record.block)
    return Capture(url, *parts, record) if parts else None


def _resource(url: str, record: Record) -> Capture:
    headers = {"content-type": record.headers.get("content-type", "")}
    return Capture(url, 200, headers, record.block, record)


def _conversion(url: str, record: Record) -> Capture:
    """A WET file's plain text, which is UTF-8 whatever its page was."""
    response = _resource(url, record)
    if response.headers["content-type"] == "text/plain":
        response.headers["content-type"] += "; charset=utf-8"
    return response


def _revisit(url: str, record: Record) -> Capture:
    response = _response(url, record)
    if response and 300 <= response.status <= 303:  # a redirect needs no body
        return response
    return Capture(url, 200, {}, b"", record, is_revisit=True)


# By the record's type. Requests, metadata and the like hold no page.
_SPLITTERS = {
    "response": _response,
    "resource": _resource,
    "conversion": _conversion,
    "revisit": _revisit,
}
