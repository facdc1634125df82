"""Scrapy's feeds (`-O FILE`): cells as `export` has them, and files that are whole or untouched."""

import io
import json
import shutil
import tempfile
from pathlib import Path
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FileFeedStorage
from xxhash import xxh3_64

from genrecrawl.crawl.loop.focused import FocusedCrawl
from genrecrawl.crawl.loop.run_folder import APPENDED
from genrecrawl.crawl.spiders.base import FrontierSpider
from genrecrawl.dataset.rows import FIELDS
from genrecrawl.dataset.writers import csv_cell, flat_fields
from genrecrawl.errors import UserError
from genrecrawl.files import is_disk_full, replacing
from genrecrawl.limits import MIB
from genrecrawl.terminal import program, tell


class SafeCsvExporter(CsvItemExporter):
    """Keeps text from the web from being read as a formula, and gives `data` its columns."""

    def __init__(self, file: Any, **options: Any) -> None:
        if getattr(getattr(file, "file", file), "start", 0):  # other rows come before these
            options["include_headers_line"] = False
        super().__init__(file, **options)

    def export_item(self, item: Any) -> None:
        if isinstance(item, dict) and isinstance(item.get("data", ""), dict | None):
            values = (item["data"] or {}) | item
            named = self.fields_to_export or flat_fields(dict.fromkeys(item, FIELDS["url"]))
            item = {name: values.get(name) for name in named}
        super().export_item(item)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return csv_cell(value)


class DraftFileStorage(FileFeedStorage):
    """Rows go to a draft, and reach the file only if all went well.

    With `-o`, they take the place of those that an earlier call of this run appended.
    """

    _spider: FrontierSpider
    _start = _length = 0  # of the bytes that the draft replaces

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: Any = None) -> Self:
        storage = cls(uri, feed_options=feed_options)
        assert isinstance(crawler.spider, FrontierSpider)
        storage._spider = crawler.spider
        return storage

    def open(self, spider: Spider) -> IO[bytes]:
        try:
            if self.write_mode == "ab" and Path(self.path).is_file():
                self._start, self._length = self._earlier_rows()
            return _Draft(self._spider.job.parts.run.path, self._start)
        except OSError as error:
            self._fail(error)
            return io.BytesIO()

    def store(self, file: IO[bytes]) -> None:
        with file:
            try:
                if error := getattr(file, "error", None):
                    raise error
                if not self._spider.job.parts.supervisor.failure:
                    self._publish(file)
            except (OSError, UserError) as error:
                self._fail(error)

    def _publish(self, rows: IO[bytes]) -> None:
        path, size = Path(self.path).resolve(), rows.tell()
        digest = _digest(rows, 0, size)
        rows.seek(0)
        if self.write_mode == "ab" and not self._length:
            path.parent.mkdir(parents=True, exist_ok=True)
            with Path(self.path).open("ab") as target:
                shutil.copyfileobj(rows, target)
                target.flush()
                self._start = target.tell() - size if path.is_file() else 0
        else:
            with replacing(self.path) as draft, draft.open("wb") as target:
                if self._length:
                    shutil.copyfile(path, draft)
                    target.seek(self._start)
                shutil.copyfileobj(rows, target)
                if self._length:
                    with path.open("rb") as old:
                        old.seek(self._start + self._length)
                        shutil.copyfileobj(old, target)
                    target.truncate()
        # A monitor's rows are news, so each call's stay.
        if isinstance(self._spider.job, FocusedCrawl):
            places = self._places() | {str(path): [self._start, size, digest]}
            with replacing(self._spider.job.parts.run.path / APPENDED) as draft:
                draft.write_text(json.dumps(places))

    def _earlier_rows(self) -> tuple[int, int]:
        """Their start and length if they still stand as they were written; else the file's end."""
        path = Path(self.path).resolve()
        start, length, digest = self._places().get(str(path), (0, 0, ""))
        with path.open("rb") as file:
            if (
                isinstance(self._spider.job, FocusedCrawl)
                and _digest(file, start, length) == digest
            ):
                return start, length
        return path.stat().st_size, 0

    def _places(self) -> dict[str, Any]:
        path = self._spider.job.parts.run.path / APPENDED
        return dict(json.loads(path.read_text())) if path.exists() else {}

    def _fail(self, error: OSError | UserError) -> None:
        """Scrapy would log a traceback, and exit with 0."""
        parts, spider = self._spider.job.parts, self._spider
        if parts.supervisor.failure:
            return
        if isinstance(error, OSError):
            cause = "disk full" if is_disk_full(error) else error.strerror
            error = UserError(f"Cannot write {self.path}: {cause}.")
        cure = f"The run has every page: {program()} export {parts.run.path} -o FILE"
        parts.supervisor.fail(UserError(f"{error} {cure}"))
        if spider.crawler.stats.get_value("finish_reason"):  # feeds close after the summary
            spider.failure = parts.supervisor.failure
            tell(f"Error: {spider.failure}")


class _Draft(io.FileIO):
    """A file without a name or a buffer. It keeps its first error for `store`."""

    error: OSError | None = None

    def __init__(self, folder: Path, start: int) -> None:
        self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        super().__init__(self._file.fileno(), "r+", closefd=False)
        self.start = start

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return len(data)

    def close(self) -> None:
        super().close()
        self._file.close()


def _digest(file: IO[bytes], start: int, length: int) -> str:
    digest = xxh3_64()
    file.seek(start)
    while chunk := file.read(min(length, MIB)):
        digest.update(chunk)
        length -= len(chunk)
    return digest.hexdigest()
