"""Users' lists of URLs, matched to the pages of a log."""

from pathlib import Path

from genrecrawl.errors import UserError
from genrecrawl.page.visit import Log
from genrecrawl.terminal import warn
from genrecrawl.text.urls import from_user
from genrecrawl.want.lists import read_gold, read_seeds


def find_page(url: str, log: Log) -> str | None:
    """The page to which a user's spelling of a URL leads, if the log has it."""
    address = from_user(url)
    if address is None:
        return None
    # A URL typed without a scheme gets one by guess, so the other is tried too.
    scheme, _, rest = address.partition(":")
    return log.resolve(address) or log.resolve(f"{'http' if scheme == 'https' else 'https'}:{rest}")


def load_gold(path: str | Path, log: Log) -> frozenset[str]:
    """The log's pages that a gold file lists. Its other URLs are counted in a warning."""
    return frozenset(_pages(read_gold(path), log, f"relevant URLs in {path}"))


def load_seeds(argument: str, log: Log) -> list[str]:
    """The log's pages that a file or a list of seeds names, in order."""
    return _pages(read_seeds(argument), log, "seeds")


def _pages(urls: list[str], log: Log, what: str) -> list[str]:
    found = {url: find_page(url, log) for url in urls}
    unmatched = [url for url, page in found.items() if not page]
    if not found:
        raise UserError(f"There are no {what}. List at least one.")
    if len(unmatched) == len(found):
        raise UserError(
            f"None of the {len(found):,} {what} matches a page of this run; the first is "
            f"{unmatched[0]}\nCheck that the list and the run belong together."
        )
    if unmatched:
        warn(
            f"{len(unmatched):,} of the {len(found):,} {what} matched no page of this run "
            f"and will not count; the first is {unmatched[0]}"
        )
    return list(dict.fromkeys(filter(None, found.values())))
