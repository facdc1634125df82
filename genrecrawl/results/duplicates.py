"""Which of a run's pages are copies or twins of others."""

from collections.abc import Callable, Iterable

from genrecrawl.page.fingerprints import FINGERPRINT_BYTES, group_duplicates
from genrecrawl.page.twins import group_twins, is_twin
from genrecrawl.store.run import Run


def find_duplicates(
    run: Run, urls: Iterable[str], precedence: Callable[[str], tuple[bool, ...]] = lambda url: ()
) -> dict[str, str]:
    """Map each copy's URL to its original's: the first by `precedence`, then a canonical one."""
    stored = run.fingerprints()
    marks = {url: both[FINGERPRINT_BYTES:] for url, both in stored.items()}
    ordered = sorted(
        (url for url in urls if url in stored),
        key=lambda url: (precedence(url), is_twin(url, marks[url])),
    )
    copies = group_duplicates((url, stored[url][:FINGERPRINT_BYTES]) for url in ordered)
    twins = group_twins((url for url in ordered if url not in copies), marks, run.resolve)
    return twins | {copy: twins.get(first, first) for copy, first in copies.items()}
