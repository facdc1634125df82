"""Which of a run's pages are copies or twins of others."""

from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

from tqdm import tqdm

from genrecrawl.page.fingerprints import FINGERPRINT_BYTES, group_duplicates
from genrecrawl.page.record import Page
from genrecrawl.page.twins import group_twins, is_twin, twin_mark
from genrecrawl.store.run import Run

_BATCH = 200  # pages a transaction, so that an interrupted command keeps most of its work
_unsaved: WeakKeyDictionary[Run, dict[str, bytes]] = WeakKeyDictionary()


def find_duplicates(
    run: Run, urls: Iterable[str], precedence: Callable[[str], tuple[bool, ...]] = lambda url: ()
) -> dict[str, str]:
    """Map each copy's URL to its original's: the first by `precedence`, then a canonical one."""
    stored = _fingerprints(run)
    marks = {url: both[FINGERPRINT_BYTES:] for url, both in stored.items()}
    ordered = sorted(
        (url for url in urls if url in stored),
        key=lambda url: (precedence(url), is_twin(url, marks[url])),
    )
    copies = group_duplicates((url, stored[url][:FINGERPRINT_BYTES]) for url in ordered)
    twins = group_twins((url for url in ordered if url not in copies), marks, run.resolve)
    return twins | {copy: twins.get(first, first) for copy, first in copies.items()}


def _fingerprints(run: Run) -> dict[str, bytes]:
    """A run of version 0.1 has no twin marks after them, so its pages are read once for these."""
    unsaved = _unsaved.setdefault(run, {})
    stored = run.fingerprints() | unsaved
    stale = [url for url, fingerprint in stored.items() if len(fingerprint) == FINGERPRINT_BYTES]
    if not stale:
        return stored
    with tqdm(desc="Finding twins", total=len(stale), delay=2, leave=False, disable=None) as bar:
        for first in range(0, len(stale), _BATCH):
            completed = {
                url: stored[url] + twin_mark(run.page(url) or Page(url))
                for url in stale[first : first + _BATCH]
            }
            if not run.set_fingerprints(completed):
                unsaved.update(completed)
            stored.update(completed)
            bar.update(len(completed))
    return stored
