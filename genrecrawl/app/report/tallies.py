"""The counts behind the report: of visits, hosts, queries, errors and terms."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from genrecrawl.app.browsing.details import Details
from genrecrawl.page.visit import Outcome, Source
from genrecrawl.store.run import Run
from genrecrawl.store.searches import SearchCache
from genrecrawl.text.urls import host_of

T = TypeVar("T")


@dataclass(slots=True)
class Yield:
    visits: int = 0
    results: int = 0


class ErrorCount(NamedTuple):
    outcome: str
    cause: str
    visits: int
    example: str


class TermShare(NamedTuple):
    term: str
    results: int  # how many of those that were read hold the term
    others: int


class VisitTally:
    """One pass over the log. A visit is a URL that was requested, however often it was retried."""

    def __init__(self, run: Run, results: Container[str]) -> None:
        self.found: list[bool] = []  # for each visit in order, whether it gave a result
        self.last_time: float | None = None
        hosts: dict[str, Yield] = defaultdict(Yield)
        sources: dict[str, Yield] = defaultdict(Yield)
        queries = defaultdict(Yield, {query.text: Yield() for query in SearchCache(run).answers()})
        causes: Counter[tuple[str, str]] = Counter()
        examples: dict[tuple[str, str], str] = {}
        for visit in run.visits():
            if visit.outcome not in (Outcome.PAGE, Outcome.REDIRECT, Outcome.SITEMAP):
                cause = (visit.outcome.value, visit.detail)
                causes[cause] += 1
                examples.setdefault(cause, visit.url)
            if visit.outcome is Outcome.REFUSED:
                continue
            self.found.append(visit.url in results)
            self.last_time = max(visit.fetched_at, self.last_time or visit.fetched_at)
            credited = [hosts[host_of(visit.url)], sources[visit.source.value]]
            if visit.found_on and visit.source in (Source.SEARCH, Source.SEED):
                credited.append(queries[visit.found_on])
            for tally in credited:
                tally.visits += 1
                tally.results += self.found[-1]
        self.hosts, self.queries, self.sources = map(_best_first, (hosts, queries, sources))
        self.errors = [ErrorCount(*key, n, examples[key]) for key, n in causes.most_common()]


class TermTally:
    """Each term's document frequency among results, and among other pages."""

    def __init__(self, results: Collection[Details], others: Collection[Details]) -> None:
        self.results, self.others = len(results), len(others)
        self._in_results, self._in_others = _page_counts(results), _page_counts(others)

    def matched(self, terms: Iterable[str]) -> list[TermShare]:
        shares = [TermShare(term, self._in_results[term], self._in_others[term]) for term in terms]
        found = [share for share in shares if share.results or share.others]
        return sorted(found, key=lambda share: (-share.results, -share.others))

    def unmatched(self, terms: Iterable[str]) -> list[str]:
        return [term for term in terms if not self._in_results[term] + self._in_others[term]]


def evenly(items: Sequence[T], most: int) -> list[T]:
    """All of them if they are few, and else some at even steps."""
    count = min(len(items), most)
    return [items[i * len(items) // count] for i in range(count)]


def _page_counts(pages: Iterable[Details]) -> Counter[str]:
    return Counter(term for page in pages for term in page.terms)


def _best_first(yields: Mapping[str, Yield]) -> list[tuple[str, Yield]]:
    return sorted(yields.items(), key=lambda item: (-item[1].results, -item[1].visits))
