"""The steps for users' own datatrove pipelines."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, Any, Self

from datatrove.data import Document, DocumentsPipeline, Media, MediaType
from datatrove.pipeline import writers
from datatrove.pipeline.base import PipelineStep
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.writers.disk_base import DiskWriter
from datatrove.utils.logging import logger

from genrecrawl.batch.sieve import Sieve
from genrecrawl.dataset.arrow import arrow_schema
from genrecrawl.errors import UserError, import_extra
from genrecrawl.judge.model import Model
from genrecrawl.judge.model_file import load_model
from genrecrawl.limits import Unreadable
from genrecrawl.page.charsets import decode
from genrecrawl.page.parsing import PDF, media_type_of
from genrecrawl.text.urls import normalise
from genrecrawl.want.request import requested_topic
from genrecrawl.want.topics.files import load_topic
from genrecrawl.warc.archive import Archive
from genrecrawl.warc.reader import Capture
from genrecrawl.warc.records import Record
from genrecrawl.warc.sources import Sources, find_archives

_NO_URL = "http://unknown.invalid/"


class ArchiveReader(PipelineStep):
    """Each page of the archives as a document. The archives are shared out among the tasks.

    As with datatrove's `WarcReader`, `text` is the markup and the metadata hold `url`, `date`
    and `file_path`; also `http_headers` and `truncated`. A PDF has its bytes in `media`, no text.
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

    def _read(self, archives: list[Archive]) -> Iterator[Document]:
        for archive in archives:
            self.stat_update("input_files")
            for number, response in enumerate(archive.responses()):
                if 200 <= response.status < 300 and not response.is_revisit:
                    with suppress(Unreadable):
                        yield _document(response, archive.name, number)
            if archive.failure:
                raise OSError(f"{archive.name} {archive.failure}")
            if archive.damaged:
                logger.warning(f"{archive.name} {archive.problem}")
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
        if (topic := requested_topic(want=sentence)) is None:
            raise UserError("The sentence is empty. Say which pages to keep.")
        return cls(Model.from_topic(topic), **options)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sieve": None}

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        self._sieve = self._sieve or Sieve(Model.from_dict(self.model), prefilter=self.prefilter)
        response = _response(doc)
        kept = self._sieve.sift(response)
        if isinstance(kept, str):
            return False, kept.replace(" ", "_")
        row = kept.row
        doc.text = row.pop("text") or ""
        doc.media = [media for media in doc.media if media.media_bytes is not response.raw_body]
        doc.metadata.pop("http_headers", None)
        doc.metadata |= row
        if response.url == _NO_URL:
            doc.metadata["url"] = None
        return True


class ParquetWriter(writers.ParquetWriter):
    """datatrove's takes each type from the first document, where many of a row's fields are empty.

    This one knows the types of those fields. It takes the same arguments.
    """

    schema: Any

    def _write(self, document: dict[str, Any], file_handler: IO[bytes], filename: str) -> None:
        if self.schema is None:
            self.schema = _schema_like(document)
        super()._write(document, file_handler, filename)


def _schema_like(document: dict[str, Any]) -> Any:
    arrow, known = import_extra("pyarrow", "parquet", "Writing Parquet"), arrow_schema()

    def typed(field: Any) -> Any:
        if field.name == "metadata":
            return field.with_type(arrow.struct(map(typed, field.type)))
        return known.field(field.name) if field.name in known.names else field

    return arrow.schema(map(typed, arrow.RecordBatch.from_pylist([document]).schema))


def _document(response: Capture, address: str, number: int) -> Document:
    response = response.decoded()
    headers, body, record = response.headers, response.raw_body, response.record
    content_type = headers.get("content-type", "")
    name = record.headers.get("warc-record-id") or f"{address}/{number}"
    metadata = {
        "url": response.url,
        "date": record.headers.get("warc-date"),
        "file_path": address,
        "http_headers": headers,
        "truncated": response.truncated,
    }
    if media_type_of(body, content_type) == PDF:
        pdf = Media(name, MediaType.DOCUMENT, response.url, media_bytes=body)
        return Document("", name, [pdf], metadata)
    return Document(decode(body, content_type)[0], name, metadata=metadata)


def _response(doc: Document) -> Capture:
    headers = dict(doc.metadata.get("http_headers") or {})
    headers.pop("content-length", None)  # that of the bytes from which the text was decoded
    body = doc.text.encode(errors="replace")
    if not body and doc.media:
        body = doc.media[0].media_bytes or b""
    elif "content-type" in headers:
        headers["content-type"] = headers["content-type"].partition(";")[0] + "; charset=utf-8"
    url = normalise(str(doc.metadata.get("url") or "")) or _NO_URL
    record = Record({"warc-date": str(doc.metadata.get("date"))}, b"")
    return Capture(url, 200, headers, body, record, truncated=bool(doc.metadata.get("truncated")))
