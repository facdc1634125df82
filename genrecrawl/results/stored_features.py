"""The features stored with a run's pages. Those that it lacks are computed from the pages.

They are stored in turn, so this happens once. A read-only run has them in memory for one command.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from tqdm import tqdm

from genrecrawl.judge.adaptive.scorer import AdaptiveScorer
from genrecrawl.judge.contract import ScoredPage, Scorer
from genrecrawl.judge.page_kind import PageKind, pack_kind, unpack_kind
from genrecrawl.methods import build_scorer
from genrecrawl.page.record import Page
from genrecrawl.store.run import Run

_BATCH = 200  # pages a transaction, so that an interrupted command keeps most of its work
_unsaved: WeakKeyDictionary[Run, dict[str, bytes]] = WeakKeyDictionary()


def scored_pages(run: Run, scorer: Scorer) -> Iterable[ScoredPage]:
    """The run's pages, ready for its scorer to judge."""
    if not isinstance(scorer, AdaptiveScorer):
        return run.scored_pages()
    return _completed(run, scorer.can_judge, scorer.features)


def page_kinds(run: Run) -> dict[str, PageKind]:
    """The kind and the language of each page that may be exported, in a run of any method."""
    scorer = run.spec and build_scorer(run.spec)
    if isinstance(scorer, AdaptiveScorer):
        pages = scored_pages(run, scorer)
    else:
        pages = _completed(run, lambda features: unpack_kind(features) is not None, pack_kind)
    unknown = PageKind(None, None)  # a page that a crawl has added meanwhile
    return {page.url: unpack_kind(page.score.features) or unknown for page in pages}


def _completed(
    run: Run, are_current: Callable[[bytes], bool], compute: Callable[[Page], bytes]
) -> Iterable[ScoredPage]:
    pages = _Overlaid(run.scored_pages(), _unsaved.setdefault(run, {}))
    stale = [(page.url, page.title) for page in pages if not are_current(page.score.features)]
    if not stale:
        return pages
    with tqdm(desc="Reading pages", total=len(stale), delay=2, leave=False, disable=None) as bar:
        for first in range(0, len(stale), _BATCH):
            computed = {
                url: compute(run.page(url) or Page(url, title))
                for url, title in stale[first : first + _BATCH]
            }
            if not run.set_features(computed):
                pages.features.update(computed)
            bar.update(len(computed))
    return pages


@dataclass
class _Overlaid:
    pages: Iterable[ScoredPage]
    features: dict[str, bytes]

    def __iter__(self) -> Iterator[ScoredPage]:
        for page in self.pages:
            if own := self.features.get(page.url):
                yield page._replace(score=page.score._replace(features=own))
            else:
                yield page
