"""The steps for users' own datatrove pipelines."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, Self

from datatrove.data import Document, DocumentsPipeline, Media, MediaType
from datatrove.pipeline.base import PipelineStep
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.writers.disk_base import DiskWriter
from datatrove.utils.logging import logger

from genrecrawl.batch.sieve import Sieve
from genrecrawl.judge.adaptive.model import Model
from genrecrawl.judge.adaptive.model_file import load_model
from genrecrawl.limits import Unreadable
from genrecrawl.page.charsets import decode
from genrecrawl.page.parsing import PDF, media_type_of
from genrecrawl.text.urls import normalise
from genrecrawl.want.sentences.topic import topic_from_sentence
from genrecrawl.want.topics.files import load_topic
from genrecrawl.warc.archive import Archive
from genrecrawl.warc.http import decode_body
from genrecrawl.warc.reader import Capture
from genrecrawl.warc.records import Record
from genrecrawl.warc.sources import Sources, find_archives

_NO_URL = "http://unknown.invalid/"


class ArchiveReader(PipelineStep):
    """Each page of the archives as a document. The archives are shared out among the tasks.

    As with datatrove's `WarcReader`, `text` is the markup and the metadata hold `url`, `date`
    and `file_path`; they also hold `http_headers`. A PDF has its bytes in `media`, and no text.
    A file that cannot be read fails its task, so that a rerun tries it again. Damaged records
    are logged and counted. `limit` is the most documents that one task reads.
    """

    type = "📖 - READER"
    name = "genrecrawl archives"

    def __init__(self, sources: Sources, base: str | None = None, limit: int | None = None):
        super().__init__()
        self.archives = find_archives(sources, base)
        self.limit = limit

    def run(
        self, data: DocumentsPipeline = None, rank: int = 0, world_size: int = 1
    ) -> Iterator[Document]:
        yield from data or ()
        for document in islice(self._read(self.archives[rank::world_size]), self.limit):
            self.update_doc_stats(document)
            yield document

    def _read(self, addresses: list[str]) -> Iterator[Document]:
        for archive in map(Archive, addresses):
            self.stat_update("input_files")
            for number, response in enumerate(archive.responses()):
                if 200 <= response.status < 300 and not response.is_revisit:
                    with suppress(Unreadable):
                        yield _document(response, archive.address, number)
            if archive.failure:
                raise OSError(f"{archive.address} {archive.failure}")
            if archive.damaged:
                logger.warning(f"{archive.address} {archive.problem}")
                self.stat_update("damaged_records", value=archive.damaged)


class TopicFilter(BaseFilter):
    """Keeps the wanted pages, given as markup or plain text with a `url` in their metadata.

    A document that is kept gets its main text as `text`, and the rest of its row as metadata.
    """

    name = "genrecrawl topic"

    def __init__(
        self, model: Model, prefilter: bool = True, exclusion_writer: DiskWriter | None = None
    ) -> None:
        super().__init__(exclusion_writer)
        self.model = model.to_dict()  # plain data, as executors copy and send their steps
        self.prefilter = prefilter
        self._sieve: Sieve | None = None

    @classmethod
    def load(cls, path: str | Path, **options: Any) -> Self:
        """From a file that `freeze` wrote."""
        return cls(load_model(path), **options)

    @classmethod
    def from_topic(cls, topic: str | Path, **options: Any) -> Self:
        return cls(Model.from_topic(load_topic(topic)), **options)

    @classmethod
    def from_sentence(cls, sentence: str, **options: Any) -> Self:
        return cls(Model.from_topic(topic_from_sentence(sentence)), **options)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sieve": None}

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        self._sieve = self._sieve or Sieve(Model.from_dict(self.model), prefilter=self.prefilter)
        response = _response(doc)
        row = self._sieve.sift(response)
        if isinstance(row, str):
            return False, row.replace(" ", "_")
        doc.text = row.pop("text") or ""
        doc.media = [media for media in doc.media if media.media_bytes is not response.raw_body]
        doc.metadata.pop("http_headers", None)
        doc.metadata |= row
        if response.url == _NO_URL:
            doc.metadata["url"] = None
        return True


def _document(response: Capture, address: str, number: int) -> Document:
    headers, record = dict(response.headers), response.record
    if record.is_oversized:
        raise Unreadable("body too large")
    body, content_type = decode_body(response.raw_body, headers), headers.get("content-type", "")
    name = record.headers.get("warc-record-id") or f"{address}/{number}"
    metadata = {
        "url": response.url,
        "date": record.headers.get("warc-date"),
        "file_path": address,
        "http_headers": headers,
    }
    if media_type_of(body, content_type) == PDF:
        pdf = Media(name, MediaType.DOCUMENT, response.url, media_bytes=body)
        return Document("", name, [pdf], metadata)
    return Document(decode(body, content_type)[0], name, metadata=metadata)


def _response(doc: Document) -> Capture:
    headers = dict(doc.metadata.get("http_headers") or {})
    body = doc.text.encode(errors="replace")
    if not body and doc.media:
        body = doc.media[0].media_bytes or b""
    elif "content-type" in headers:
        headers["content-type"] = headers["content-type"].partition(";")[0] + "; charset=utf-8"
    url = normalise(str(doc.metadata.get("url") or "")) or _NO_URL
    record = Record({"warc-date": str(doc.metadata.get("date"))}, b"")
    return Capture(url, 200, headers, body, record)
