"""Scrapy's feeds (`-O FILE`): safe CSV cells, and files whose troubles are told once."""

import io
from pathlib import Path
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FileFeedStorage
from scrapy.settings import BaseSettings

from genrecrawl.crawl.loop.focused import FocusedCrawl
from genrecrawl.crawl.loop.state import CrawlState
from genrecrawl.crawl.spiders.base import FrontierSpider
from genrecrawl.dataset.writers import csv_cell
from genrecrawl.errors import UserError
from genrecrawl.files import is_disk_full
from genrecrawl.terminal import program, tell, warn


class SafeCsvExporter(CsvItemExporter):
    """Keeps text from the web from being read as a formula."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return csv_cell(value)


def warn_of_overwrites(settings: BaseSettings, crawl: CrawlState) -> None:
    """A resumed crawl yields only its new results, and `-O` drops the earlier ones for them."""
    for uri, options in settings.getdict("FEEDS").items():
        is_replaced = options.get("overwrite") and not str(uri).startswith("stdout:")
        if is_replaced and isinstance(crawl, FocusedCrawl) and crawl.run.page_count():
            warn(
                f"The run is resumed, so {uri} will hold only the results found from now on. "
                f"For all of them: {_export_command(crawl)}"
            )


class CheckedFileStorage(FileFeedStorage):
    """Fails the crawl at the first error. Scrapy would log a traceback an item, and exit with 0."""

    crawler: Crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: Any = None) -> Self:
        storage = cls(uri, feed_options=feed_options)
        storage.crawler = crawler
        return storage

    def open(self, spider: Spider) -> IO[bytes]:
        try:
            Path(self.path).parent.mkdir(parents=True, exist_ok=True)
            return _UnbufferedFile(self)
        except OSError as error:
            self.fail(error)
            return io.BytesIO()

    def fail(self, error: OSError) -> None:
        assert isinstance(self.crawler.spider, FrontierSpider)
        crawl = self.crawler.spider.crawl
        if crawl.failure:
            return
        cause = "disk full" if is_disk_full(error) else error.strerror
        cure = f"The run has every page. Mend that, resume, and then: {_export_command(crawl)}"
        crawl.fail(UserError(f"Cannot write {self.path}: {cause}. {cure}"))
        if self.crawler.stats.get_value("finish_reason"):  # feeds close after the summary
            self.crawler.spider.failure = crawl.failure
            tell(f"Error: {crawl.failure}")


class _UnbufferedFile(io.FileIO):
    """With a buffer, an error would show only when the crawl has ended."""

    def __init__(self, storage: CheckedFileStorage) -> None:
        super().__init__(storage.path, storage.write_mode)
        self._storage = storage

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self._storage.fail(error)
        return len(data)


def _export_command(crawl: CrawlState) -> str:
    return f"{program()} export {crawl.run.path} -o FILE"
