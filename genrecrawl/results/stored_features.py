"""The features stored with a run's pages. Those that it lacks are computed from the pages.

They are stored in turn, so this happens once. A read-only run has them in memory for one command.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tqdm import tqdm

from genrecrawl.judge.contract import ScoredPage, Scorer
from genrecrawl.judge.features import are_current, is_glanced, kind_and_language, page_features
from genrecrawl.judge.first_look import FirstLook
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.page.record import Page
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run

_BATCH = 200  # pages a transaction, so that an interrupted command keeps most of its work
_unsaved: WeakKeyDictionary[Run, dict[str, bytes]] = WeakKeyDictionary()


class PageKind(NamedTuple):
    kind: str | None  # None for none of the known kinds
    language: str | None


def scored_pages(run: Run, scorer: Scorer) -> Iterable[ScoredPage]:
    """The run's pages, ready for a scorer to judge. What it may want has been read in full."""
    if not isinstance(scorer, AdaptiveScorer):
        return run.scored_pages()
    pages = with_features(run)
    answers = Answers(run)
    answered = frozenset({*answers.teaching_labels(), *answers.opinions(teaching=True)})
    look = replace(scorer.first_look(), answered=answered)
    _compute(run, _wanted_after_all(run, pages, look), full=True)
    return pages


def with_features(run: Run) -> Iterable[ScoredPage]:
    pages = _Overlaid(run.scored_pages(), _unsaved.setdefault(run, {}))
    _compute(run, [page.url for page in pages if not are_current(page.score.features)], full=False)
    return pages


def page_kinds(run: Run) -> dict[str, PageKind]:
    """The kind and the language of each page that may be exported, in a run of any method."""
    pages = with_features(run)
    return {page.url: PageKind(*kind_and_language(page.score.features)) for page in pages}


def _wanted_after_all(run: Run, pages: Iterable[ScoredPage], look: FirstLook) -> list[str]:
    """Of the pages that were only glanced at. Their features spare most of them a second look."""
    glanced = ((page.url, page.score.features) for page in pages if is_glanced(page.score.features))
    hopeful = (run.page(url, full=False) for url in look.among(glanced))
    return [page.url for page in hopeful if page and (not page.glanced or look(page))]


def _compute(run: Run, urls: Sequence[str], *, full: bool) -> None:
    with tqdm(desc="Reading pages", total=len(urls), delay=2, leave=False, disable=None) as bar:
        for first in range(0, len(urls), _BATCH):
            computed = {
                url: page_features(run.page(url, full=full) or Page(url))
                for url in urls[first : first + _BATCH]
            }
            if not run.set_features(computed):
                _unsaved[run].update(computed)
            bar.update(len(computed))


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
