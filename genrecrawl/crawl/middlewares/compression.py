"""Unpacks a body as an archive's is unpacked. Scrapy's middleware hides that one was cut short."""

from typing import Any

from scrapy import Request
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.http import Response

from genrecrawl.crawl.items import CUT
from genrecrawl.limits import Unreadable
from genrecrawl.warc.http import decode_payload


class CompressionMiddleware(HttpCompressionMiddleware):
    def process_response(
        self, request: Request, response: Response, spider: Any = None
    ) -> Response:
        if not (codings := response.headers.getlist("Content-Encoding")):
            return response
        named = b",".join(codings).decode("latin-1")
        try:
            body, is_cut = decode_payload(response.body, {"content-encoding": named})
        except Unreadable as cause:
            raise Unreadable(f"{cause} when unpacked") from None
        if 0 < request.meta.get("download_maxsize", self._max_size) < len(body):
            raise Unreadable("body too large when unpacked")
        del response.headers["Content-Encoding"]
        return response.replace(body=body, flags=response.flags + [CUT] * is_cut)
