"""Plain advice from a run's own figures."""

from collections.abc import Container, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from genrecrawl.app.report.figures import Figures
from genrecrawl.app.report.tallies import TermTally
from genrecrawl.terminal import counted, some

LEAST_PAGES = 5  # results, and other pages, from which to judge a term
# A term tells nothing if other pages have it at least this often, relative to results.
UNTELLING_RATIO = 0.75
BARREN_VISITS = 20

_some = partial(some, most=6)
_LISTS = {"genre": "kind", "content": "subject"}
_CURES = {
    "genre": "That is no fault if the other pages are of the right kind, on other subjects.",
    "content": "Take them out of the request, or make each part of a phrase.",
}


class Advice(NamedTuple):
    subject: str
    text: str


def advise(
    figures: Figures, outlook: str, terms: TermTally | None, dropped: Container[str] = ()
) -> list[Advice]:
    advice = [Advice("Budget", outlook)] if outlook else []
    if terms:
        advice += [Advice("Terms", text) for text in _on_terms(terms, figures)]
    barren = [
        f"{host} ({tally.visits:,})"
        for host, tally in figures.visits.hosts
        if tally.visits >= BARREN_VISITS and not tally.results and host not in dropped
    ]
    if barren and figures.counts.results:
        text = f"Requests to {_some(barren)} gave no result. Dropping a host saves its requests."
        advice.append(Advice("Hosts", text))
    if check := figures.counts.check:
        doubtful = counted(check, "result is", "results are")
        text = f"{doubtful} doubtful. Answering for them in the review corrects the list."
        advice.append(Advice("Review", text))
    return advice


def _on_terms(tally: TermTally, figures: Figures) -> Iterator[str]:
    lists = figures.term_lists
    terms = list(chain(*lists.values()))
    is_enough = min(tally.results, tally.others) >= LEAST_PAGES
    if figures.is_by_terms and is_enough and tally.matched(terms):
        untelling = {name: _untelling(tally, listed) for name, listed in lists.items()}
        for name, named in untelling.items():
            if named:
                yield (
                    f"These terms of the {_LISTS[name]} do not tell results from other pages, "
                    f"going by the share of each that has them: {_some(named)}. {_CURES[name]}"
                )
        if not any(untelling.values()):
            yield "No term is as common in other pages as it is in results."
    pages = tally.results + tally.others
    unmatched = tally.unmatched(term for term in terms if term in figures.typed_terms)
    if pages >= LEAST_PAGES and unmatched:
        named = [f"“{term}”" for term in unmatched]
        yield f"Found on none of {pages:,} pages: {_some(named)}. Check their spelling."


def _untelling(tally: TermTally, terms: Sequence[str]) -> list[str]:
    return [
        f"“{term}” ({results / tally.results:.0%} against {others / tally.others:.0%})"
        for term, results, others in sorted(tally.matched(terms), key=lambda share: -share.others)
        if others > 1 and others / tally.others >= UNTELLING_RATIO * results / tally.results
    ]
