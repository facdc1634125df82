"""The HTTP responses in a web archive, and the pages that they hold."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import BinaryIO, NamedTuple

from genrecrawl.limits import Unreadable
from genrecrawl.page.record import Page
from genrecrawl.page.site_rights import is_site_file
from genrecrawl.page.visit import Drop, Outcome, Response, Visit
from genrecrawl.reading import NeedsReading, read
from genrecrawl.text.urls import normalise, with_route
from genrecrawl.warc.http import decode_body, split_response
from genrecrawl.warc.records import Record, read_records


class Capture(NamedTuple):
    """As it was archived. Nothing is decoded or parsed until `read`, so a filter is cheap."""

    url: str  # normalised
    status: int
    headers: dict[str, str]  # names in lower case
    raw_body: bytes  # perhaps chunked or compressed
    record: Record
    is_revisit: bool = False  # its body was left out, being that of an earlier record

    @property
    def fetched_at(self) -> float:
        try:
            date = datetime.fromisoformat(self.record.headers.get("warc-date", ""))
        except ValueError:
            return time.time()
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()

    def read(
        self, needs_reading: NeedsReading | None = None, *, links: bool = True
    ) -> tuple[Visit, Page | Drop]:
        """What a crawl would make of this response."""
        url, status, headers, at = self.url, self.status, dict(self.headers), self.fetched_at
        try:
            if self.record.is_oversized:
                raise Unreadable("body too large")
            body = decode_body(self.raw_body, headers)
        except Unreadable as cause:
            if 200 <= status < 300:
                drop = Drop(Outcome.UNREADABLE, str(cause))
                return Visit.of(Response(url, status, {}, b"", at), drop), drop
            body = b""  # the status says enough
        is_cut = "warc-truncated" in self.record.headers
        response = Response(url, status, headers, body, at, truncated=is_cut)
        found = read(response, needs_reading, links=links)
        return Visit.of(response, found), found


class WarcReader:
    """One pass over a WARC or WET file. Damaged records are skipped and counted."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.records = 0
        self.damaged = 0

    def pages(self) -> Iterator[tuple[Visit, Page]]:
        for response in self.responses():
            if not response.is_revisit:
                visit, page = response.read()
                if isinstance(page, Page):
                    yield visit, page

    def responses(self, *, site_files: bool = False) -> Iterator[Capture]:
        """Those for web addresses; robots.txt and tdmrep.json only with `site_files`."""
        for record in read_records(self._stream):
            self.records += record is not None
            if record is None or "warc-type" not in record.headers:
                self.damaged += 1
            elif split := _SPLITTERS.get(record.headers["warc-type"].lower()):
                address = record.headers.get("warc-target-uri", "").strip("<> ")
                if (url := with_route(normalise(address), address)) is None:
                    # Other schemes, such as dns:, are fine.
                    self.damaged += not address or address.lower().startswith("http")
                elif site_files or not is_site_file(url):
                    if response := split(url, record):
                        yield response
                    else:
                        self.damaged += 1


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
