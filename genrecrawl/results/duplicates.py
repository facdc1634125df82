"""Which of a run's pages are copies or twins of others."""

from collections.abc import Callable, Iterable

from genrecrawl.page.fingerprints import FINGERPRINT_BYTES, group_duplicates
from genrecrawl.page.record import Page
from genrecrawl.page.twins import group_twins, is_twin
from genrecrawl.store.run import Run
from genrecrawl.want.spec import WHOLE_SITE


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
    originals = twins | {copy: twins.get(first, first) for copy, first in copies.items()}
    if run.spec and run.spec.method == WHOLE_SITE:
        return _strictly(run, originals, lambda url: is_twin(url, marks[url]))
    return originals


def _strictly(
    run: Run, originals: dict[str, str], says_twin: Callable[[str], bool]
) -> dict[str, str]:
    """Of a whole site no text may be lost, as of one job that is offered in two towns."""

    def text(url: str) -> int:
        return hash((run.page(url) or Page(url)).main_text)

    firsts: dict[tuple[str, int], str] = {}
    strict = {}
    for copy, original in originals.items():
        if not says_twin(copy) and copy.partition("?")[0] != original.partition("?")[0]:
            firsts.setdefault((original, text(original)), original)
            original = firsts.setdefault((original, text(copy)), copy)
        if original != copy:
            strict[copy] = original
    return strict
