"""The features stored with a run's pages. Those that it lacks are computed from the pages.

They are stored in turn, so this happens once. A read-only run has them in memory for one command.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tqdm import tqdm

from genrecrawl.judge.contract import ScoredPage, Scorer
from genrecrawl.judge.features import are_current, is_glanced, kind_and_language, page_features
from genrecrawl.judge.first_look import FirstLook
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.page.record import Page
from genrecrawl.reading import NeedsReading
from genrecrawl.store.answers import Answers
from genrecrawl.store.run import Run

_BATCH = 200  # pages a transaction, so that an interrupted command keeps most of its work
# For the key of each first look, the number of pages that the run had when all had had that look.
_LOOKS, _EVERY_PAGE = "first_looks", -1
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
    look, count = scorer.first_look(), run.page_count()
    look.answered = frozenset({*answers.teaching_labels(), *answers.opinions(teaching=True)})
    is_done = run.get(_LOOKS, {}).get(look.key) in (count, _EVERY_PAGE)
    if not is_done or look.answered:
        _compute(run, list(_wanted_after_all(run, pages, look, is_done)), full=True)
    if not is_done:
        with suppress(sqlite3.OperationalError), run.transaction():  # it may be read-only
            run.put(_LOOKS, run.get(_LOOKS, {}) | {look.key: count})
    return pages


def note_first_look(run: Run, look: NeedsReading | None) -> None:
    """A crawl takes this look at each page from now on, so judging need not take it again."""
    count = run.page_count()
    done = [key for key, pages in run.get(_LOOKS, {}).items() if pages in (count, _EVERY_PAGE)]
    looks = dict.fromkeys(done, count)
    if isinstance(look, FirstLook) and (look.key in looks or not count):
        looks[look.key] = _EVERY_PAGE
    run.put(_LOOKS, looks)


def with_features(run: Run) -> Iterable[ScoredPage]:
    pages = _Overlaid(run.scored_pages(), _unsaved.setdefault(run, {}))
    _compute(run, [page.url for page in pages if not are_current(page.score.features)], full=False)
    return pages


def page_kinds(run: Run) -> dict[str, PageKind]:
    """The kind and the language of each page that may be exported, in a run of any method."""
    pages = with_features(run)
    return {page.url: PageKind(*kind_and_language(page.score.features)) for page in pages}


def _wanted_after_all(
    run: Run, pages: Iterable[ScoredPage], look: FirstLook, only_answered: bool
) -> Iterator[str]:
    """Of the pages that were only glanced at."""
    for url, _, score, _ in pages:
        if is_glanced(score.features) and (url in look.answered or not only_answered):
            page = run.page(url, full=False)
            if page and not (page.glanced and look.rejects(page)):
                yield url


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
