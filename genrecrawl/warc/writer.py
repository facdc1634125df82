"""Visits as a web archive: each one's response, perhaps followed by a metadata record."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from http.client import responses
from io import BytesIO
from typing import Any, BinaryIO

from warcio.statusandheaders import StatusAndHeaders
from warcio.timeutils import datetime_to_iso_date
from warcio.warcwriter import WARCWriter

from genrecrawl import __version__
from genrecrawl.page.visit import Visit

# Bodies are stored decoded, and cookies are not for handing on.
_DROPPED_HEADERS = frozenset(
    {"content-encoding", "content-length", "transfer-encoding", "set-cookie"}
)


class WarcWriter:
    def __init__(self, stream: BinaryIO, *, gzip: bool = True) -> None:
        self._writer = WARCWriter(stream, gzip=gzip)
        about = {"software": f"genrecrawl/{__version__}", "format": "WARC File Format 1.0"}
        self._writer.write_record(self._writer.create_warcinfo_record(None, about))

    def write(
        self, visit: Visit, metadata: Mapping[str, Any] | None = None, *, truncated: bool = False
    ) -> None:
        date = datetime_to_iso_date(datetime.fromtimestamp(visit.fetched_at, UTC))
        marks = {"WARC-Date": date} | ({"WARC-Truncated": "unspecified"} if truncated else {})
        record_id = self._add(visit.url, "response", visit.body, marks, http_headers=_head(visit))
        if metadata is not None:
            body, headers = json.dumps(metadata).encode(), {"WARC-Refers-To": record_id}
            self._add(visit.url, "metadata", body, headers, warc_content_type="application/json")

    def _add(self, url: str, kind: str, body: bytes, headers: dict[str, str], **more: Any) -> str:
        record = self._writer.create_warc_record(
            url, kind, BytesIO(body), len(body), warc_headers_dict=headers, **more
        )
        self._writer.write_record(record)
        return str(record.rec_headers["WARC-Record-ID"])


class _VerbatimHeaders(StatusAndHeaders):
    """warcio would percent-encode bytes past ASCII, and fails on some. They came as Latin-1."""

    def to_ascii_bytes(self, filter_func: Any = None) -> bytes:
        return f"{self.to_str(filter_func)}\r\n".encode("latin-1", "replace")


def _head(visit: Visit) -> _VerbatimHeaders:
    status = visit.status or 200
    headers = [
        (name, line)
        for name, value in visit.headers.items()
        if name not in _DROPPED_HEADERS
        for line in re.split("[\r\n]+", value)  # `splitlines` would also cut "Å" in UTF-8
    ]
    if visit.location:  # only its target was kept; a meta refresh becomes a plain redirect
        status, headers = status if 300 <= status < 400 else 302, [("location", visit.location)]
    headers.append(("content-length", str(len(visit.body))))
    return _VerbatimHeaders(f"{status} {responses.get(status, 'Unknown')}", headers, "HTTP/1.1")
