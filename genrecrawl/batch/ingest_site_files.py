"""The robots.txt and tdmrep.json records of an archive, which say what its sites reserve."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from genrecrawl.limits import Unreadable
from genrecrawl.page.robots import MAX_ROBOTS_BYTES
from genrecrawl.page.site_rights import is_site_file
from genrecrawl.store.run import Run
from genrecrawl.store.site_files import SiteFiles
from genrecrawl.text.urls import normalise
from genrecrawl.warc.reader import Capture


def keep_site_files(run: Run, responses: Iterable[Capture]) -> Iterator[Capture]:
    """Keep the sites' robots.txt and tdmrep.json, and pass on all else."""
    files, moved = SiteFiles(run), {}
    for response in responses:
        if not is_site_file(response.url):
            yield response
        elif response.status == 200 and not response.is_revisit:
            with suppress(Unreadable):
                files.put(response.url, response.decoded().raw_body[: MAX_ROBOTS_BYTES + 1])
        elif location := response.headers.get("location"):
            moved[response.url] = normalise(location, response.url) or ""
    for url, target in moved.items():
        if found := files.get(target):
            files.put(url, found)
