"""A run's screens: the list, one page, the review, past answers and the overview."""

from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from genrecrawl.app.browsing import view as views
from genrecrawl.app.browsing.answers import Answers
from genrecrawl.app.browsing.listing import Listing
from genrecrawl.app.browsing.open_run import term_samples
from genrecrawl.app.downloads import formats
from genrecrawl.app.pages import NOW_AND_THEN, SOON, render, to
from genrecrawl.app.report.advice import advise
from genrecrawl.app.report.figures import Figures
from genrecrawl.app.report.reading import Reading
from genrecrawl.app.report.rows import MOST_CHOICES, RowMaker
from genrecrawl.app.report.tallies import TermTally
from genrecrawl.app.workspace import NO_SUCH_RUN, workspace
from genrecrawl.crawl.loop.workers import DEFAULT_MAX_PAGES
from genrecrawl.results.explain import explain
from genrecrawl.results.explanation import how_reached, verdict
from genrecrawl.results.labelling import doubtful
from genrecrawl.results.rows import row_of
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of

READ_AT_ONCE = 100  # pages that a request parses, rather than show a search that is not complete

routes = Blueprint("screens", __name__)
_figures: WeakKeyDictionary[Listing, Figures] = WeakKeyDictionary()

Context = dict[str, Any]


class Shown(NamedTuple):
    run: Run
    listing: Listing
    labels: dict[str, bool]  # as they are now; the listing's may be older
    answers: Answers


@routes.get("/runs/<name>/<any(results, page, review, answers, overview):screen>")
def show(name: str, screen: str) -> ResponseReturnValue:
    space = workspace()
    path = space.path(name)
    if not Run.exists(path):
        if failure := space.launcher.failure(path):
            return render("failed", name=name, failure=failure)
        if path in space.launcher.starting():
            return render("waiting", doing="Starting the crawl", refresh=SOON)
        if not Run.exists(path):
            abort(404, NO_SUCH_RUN)
    activity = space.launcher.activity(path)  # first: the listing of an ended crawl must be whole
    with space.visit(name) as (opened, run):
        listing = opened.listing(run, crawling=activity.crawling)
        if listing is None:
            return render("waiting", doing=f"Judging {run.page_count():,} pages", refresh=SOON)
        shown = Shown(run, listing, run.labels(), opened.answers)
        if screen == "review" and listing.spec and (address := _next_to_judge(shown, name)):
            return redirect(address)
        own = _SCREENS[screen](shown)
        busy = activity.crawling or activity.grouping or opened.is_judging or own.get("unread")
        context = {
            **shown._asdict(),
            "name": name,
            "screen": screen,
            "spec": listing.spec,
            "counts": listing.counts,
            "activity": activity,
            "judging": opened.is_judging,
            "default_budget": DEFAULT_MAX_PAGES,
            "dropped": run.dropped_hosts(),
            "refresh": SOON if busy else NOW_AND_THEN,
        }
        return render(screen, **context | _outcome(opened.answers) | own)


def _results(shown: Shown) -> Context:
    run, listing, labels, _ = shown
    view = views.requested(request.args, listing.spec)
    in_band = views.in_band(listing, view.band, labels)
    unread = [item for item in in_band if not item.index_id]
    if len(unread) <= READ_AT_ONCE:
        listing.details(run, unread)
        unread = []
    found = views.select(listing, in_band, view)
    paging = views.paging(len(found), request.args.get("page", 1, int))
    items, make_row = found[paging.start : paging.stop], RowMaker(listing.spec, listing.groups)
    return {
        "view": view,
        "paging": paging,
        "rows": [
            make_row(item.entry, item.rank, details, item.group)
            for item, details in zip(items, listing.details(run, items), strict=True)
        ],
        "facets": {
            name: listing.facet_counts(view.band, name)[:MOST_CHOICES] for name in views.FACETS
        },
        "groups": listing.groups,
        "in_band": len(in_band),
        "unread": len(unread),
        "formats": formats(),
    }


def _page(shown: Shown) -> Context:
    run, listing, *_ = shown
    facts = explain(run, request.args.get("url", ""), listing.collection)
    item, page = listing.items.get(facts["url"]), run.page(facts["url"])
    return {
        "facts": facts,
        "verdict": verdict(facts) if item or not page or page.noindex else "Not judged yet.",
        "steps": [(step["url"], how_reached(step)) for step in facts["path"]],
        "item": item,
        "host": host_of(facts["url"]),
        "reading": page and Reading(page, listing.spec),
        "evidence": page and listing.evidence(page),
        "fields": row_of(run, item.entry) if item else {},
    }


def _next_to_judge(shown: Shown, name: str) -> str | None:
    """Pin the page and this tab's last answer in the address, so that a reload keeps both."""
    if request.args.get("url") in shown.listing.items:
        return None
    wanted = doubtful(shown.run, shown.listing.collection, 1, shown.answers.skipped())
    if not wanted and "after" in request.args:
        return None
    latest = shown.answers.standing()
    query = {"after": latest.number if latest else 0, **request.args}
    return to(name, "review", **query | {"url": wanted[0] if wanted else None})


def _review(shown: Shown) -> Context:
    on_page = request.args.get("url") in shown.listing.items and shown.listing.spec
    yes = sum(shown.labels.values())
    tally = {"yes": yes, "no": len(shown.labels) - yes, "skipped": len(shown.answers.skipped())}
    return tally | (_page(shown) if on_page else {"item": None})


def _answers(shown: Shown) -> Context:
    paging = views.paging(len(shown.labels), request.args.get("page", 1, int))
    newest_first = list(shown.labels)[::-1]
    return {"paging": paging, "urls": newest_first[paging.start : paging.stop]}


def _overview(shown: Shown) -> Context:
    run, listing, *_ = shown
    if listing not in _figures:
        _figures[listing] = Figures(run, listing.collection)
    samples = term_samples(listing)
    unread = [item for sample in samples for item in sample if not item.index_id]
    if len(unread) <= READ_AT_ONCE:
        listing.details(run, unread)
        unread = []
    figures, terms = _figures[listing], TermTally(*map(listing.known_details, samples))
    return {
        "collection": listing.collection,
        "figures": figures,
        "terms": terms,
        "groups": listing.groups,
        "advice": advise(figures, listing.outlook, None if unread else terms, run.dropped_hosts()),
        "unread": len(unread),
    }


def _outcome(answers: Answers) -> Context:
    """This tab's last answer, which Undo means, and what it changed."""
    last = answers.standing(request.args.get("after", 0, int))
    cause = last and answers.get(last.cause)
    return {
        "last": last,
        "moved": cause and answers.moved_by(cause),
        "undone": answers.get(request.args.get("undone", 0, int)),
    }


_SCREENS: dict[str, Callable[[Shown], Context]] = {
    "results": _results,
    "page": _page,
    "review": _review,
    "answers": _answers,
    "overview": _overview,
}
