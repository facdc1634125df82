"""A run's screens: the list, one page, the review, past answers, changes and the overview."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from genrecrawl.app.browsing import view as views
from genrecrawl.app.browsing.answers import Answers, kept_urls
from genrecrawl.app.browsing.item import Item
from genrecrawl.app.browsing.listing import SEARCHED_CHARACTERS, Listing
from genrecrawl.app.browsing.open_run import OpenRun
from genrecrawl.app.browsing.phrases import phrases
from genrecrawl.app.checking import AUDIT_PAGES, ROUND, accuracy
from genrecrawl.app.downloads import formats
from genrecrawl.app.launching.folder import summary
from genrecrawl.app.launching.form import CrawlForm
from genrecrawl.app.launching.launcher import budget
from genrecrawl.app.launching.messages import for_the_form
from genrecrawl.app.pages import NOW_AND_THEN, SCREEN, SOON, render, to
from genrecrawl.app.report.advice import advise
from genrecrawl.app.report.marking import excerpt, hits
from genrecrawl.app.report.reading import Reading
from genrecrawl.app.report.rows import MOST_CHOICES, ListRow, RowMaker
from genrecrawl.app.report.tallies import TermTally
from genrecrawl.app.workspace import NO_SUCH_RUN, workspace
from genrecrawl.published.revisit.comparison import differences
from genrecrawl.results.audit import pending
from genrecrawl.results.changes import changed_fields
from genrecrawl.results.explain import explain
from genrecrawl.results.explanation import how_reached, verdict
from genrecrawl.results.rows import row_of
from genrecrawl.store.history import History, Revisit
from genrecrawl.store.run import Run
from genrecrawl.text.urls import host_of
from genrecrawl.want.request import understood_parts
from genrecrawl.want.spec import WHOLE_SITE

READ_AT_ONCE = 100  # pages that a request parses, rather than show a search that is not complete
CHANGES_A_PAGE = 15  # each has two versions to parse

routes = Blueprint("screens", __name__)
_fields: WeakKeyDictionary[Listing, dict[Revisit, Any]] = WeakKeyDictionary()

Context = dict[str, Any]


class Shown(NamedTuple):
    run: Run
    listing: Listing
    labels: dict[str, bool]  # as they are now; the listing's may be older
    answers: Answers
    opened: OpenRun


@routes.get(f"/runs/<name>/{SCREEN}")
def show(name: str, screen: str) -> ResponseReturnValue:
    space = workspace()
    path = space.path(name)
    found = summary(path) or abort(404, NO_SUCH_RUN)
    # Before the listing, which must be whole if the crawl has ended.
    activity = space.launcher.activity(path, has_pages=bool(found.pages))
    if not Run.exists(path):
        if activity.crawling:
            return render("waiting", doing="Starting the crawl", refresh=SOON)
        return render("failed", name=name, title=found.title, activity=activity)
    with space.visit(name) as (opened, run):
        listing = opened.listing(run, crawling=activity.crawling)
        if listing is None:
            return render("waiting", doing=f"Judging {found.pages or 0:,} pages", refresh=SOON)
        shown = Shown(run, listing, run.labels(), opened.answers, opened)
        if screen == "review" and listing.spec and (address := _next_to_judge(shown, name)):
            return redirect(address)
        own = _SCREENS[screen](shown)
        unread = own.get("unread") or own.get("unfilled")
        busy = activity.crawling or activity.job or opened.is_judging or unread
        context = {
            **shown._asdict(),
            "name": name,
            "title": found.title,
            "pages_read": found.pages or 0,
            "screen": screen,
            "spec": listing.spec,
            "counts": listing.counts,
            "activity": activity,
            "judging": opened.is_judging,
            "budget": budget(run),
            "dropped": run.dropped_hosts(),
            "ungrouped": listing.counts.results - sum(len(group.urls) for group in listing.groups),
            "kept": kept_urls(run),
            "learning": listing.spec is None and found.is_crawl,
            "stopped": for_the_form(run.get("stopped") or ""),
            "missing": space.launcher.missing_secrets(run),
            "download": opened.download,
            "refresh": SOON if busy or opened.download else NOW_AND_THEN,
        }
        return render(screen, **context | _request(run) | _outcome(shown) | own)


def _request(run: Run) -> Context:
    """As it is now, though the listing may be older."""
    topic, form = run.topic, CrawlForm().with_search(run.get("arguments", {}).get("search", ""))
    earlier = run.get("earlier_topics", [])
    return {
        "topic": topic,
        "is_site": run.spec and run.spec.method == WHOLE_SITE,
        "understood": understood_parts(topic) if topic else {},
        "form": form.with_topic(topic) if topic else form,
        "set_aside": sum(len(entry["labels"]) for entry in earlier),
    }


def _results(shown: Shown) -> Context:
    run, listing, labels, *_ = shown
    view = views.View.from_query(request.args)
    in_band = views.in_band(listing, view.band, labels)
    unread = _read_if_few(shown, listing.unindexed(in_band))
    if view.needs_index:  # for the counts of the other bands
        _read_if_few(shown, listing.unindexed(listing.bands["all"]))
    unfilled = _fill_if_few(shown, listing.unfilled(in_band))
    if view.cells:
        _fill_if_few(shown, listing.unfilled(listing.bands["all"]))
    search = views.Search(listing, view, in_band)
    places = search.places()
    paging = views.paging(len(places), request.args.get("page", 1, int))
    wanted = phrases(view.q)
    return {
        "view": view,
        "paging": paging,
        "rows": list(_rows(run, listing, listing.at(places[paging.start : paging.stop]), wanted)),
        "hits": partial(hits, phrases=wanted),
        "bands": search.bands(),
        "facets": {name: search.choices(name).most_common(MOST_CHOICES) for name in views.FACETS},
        "groups": listing.groups,
        "in_band": int(in_band.sum()),
        "unread": unread,
        "unfilled": unfilled,
        "columns": listing.columns,
        "formats": formats(),
    }


def _rows(
    run: Run, listing: Listing, items: Sequence[Item], wanted: list[str]
) -> Iterator[ListRow]:
    """In a search, the snippet is from where the text matched."""
    make_row = RowMaker(listing.spec, listing.groups)
    for item, details in zip(items, listing.details(run, items), strict=True):
        row = make_row(item.entry, item.rank, details, listing.facts["group"][item.place])
        if wanted and (page := run.page(item.url, full=False)):
            found = excerpt(page.main_text[:SEARCHED_CHARACTERS], wanted)
            row = row._replace(snippet=found or row.snippet)
        yield row


def _read_if_few(shown: Shown, unindexed: Sequence[Item]) -> int:
    """Gives the number of these pages that the index still lacks."""
    if len(unindexed) > READ_AT_ONCE:
        return len(unindexed)
    shown.listing.details(shown.run, unindexed)
    return 0


def _fill_if_few(shown: Shown, unfilled: Sequence[Item]) -> int:
    """Gives the number of these rows whose cells are still to be read."""
    if len(unfilled) > READ_AT_ONCE:
        return len(unfilled)
    if unfilled:
        shown.listing.columns.read(shown.run, unfilled)
    return 0


def _reader(shown: Shown) -> Context:
    """One page, as a step through the list that it was opened from."""
    context, view = _page(shown), views.View.from_query(request.args)
    item = context["item"]
    before, after = views.neighbours(shown.listing, item, view) if item else (None, None)
    return context | {"before": before, "after": after}


def _page(shown: Shown) -> Context:
    run, listing, *_ = shown
    facts = explain(run, request.args.get("url", ""), listing.collection)
    item, page = listing.items.get(facts["url"]), run.page(facts["url"])
    is_judged = item and (listing.spec or not run.get("spider"))
    _fill_if_few(shown, [item] if item and not listing.columns.is_read[item.place] else [])
    column = request.args.get("column", "")
    cell = listing.columns.cell(column, facts["url"])
    return {
        "column": column if column in listing.columns.names else "",
        "cell": cell,
        "values": listing.columns.values(facts["url"]),
        "facts": facts,
        "verdict": verdict(facts) if is_judged or not page or page.noindex else "Not judged yet.",
        "steps": [(step["url"], how_reached(step)) for step in facts["path"]],
        "item": item,
        "host": host_of(facts["url"]),
        "reading": page and Reading(page, listing.spec, cell),
        "evidence": page and listing.evidence(page),
        "fields": row_of(run, item.entry) if item else {},
    }


def _next_to_judge(shown: Shown, name: str) -> str | None:
    """Pin the page and this tab's last answer in the address, so that a reload keeps both."""
    if request.args.get("url") in shown.listing.items:
        return None
    skipped = shown.answers.skipped()
    if "audit" in request.args:
        wanted = next((url for url in pending(shown.run) if url not in skipped), None)
    elif "round" in request.args and _answered(shown) >= ROUND:
        wanted = None
    else:
        wanted = shown.listing.question(shown.run, {*skipped, *shown.labels})
    if not wanted and "after" in request.args:
        return None
    latest = shown.answers.standing()
    query = {"after": latest.number if latest else 0, **request.args}
    return to(name, "review", **query | {"url": wanted})


def _answered(shown: Shown) -> int:
    """In this tab, since it began a round or an audit."""
    trail = shown.answers.trail(request.args.get("after", 0, int))
    return sum(answer.word in ("yes", "no") for answer in trail)


def _review(shown: Shown) -> Context:
    on_page = request.args.get("url") in shown.listing.items and shown.listing.spec
    yes = sum(shown.labels.values())
    tally = {"yes": yes, "no": len(shown.labels) - yes, "skipped": len(shown.answers.skipped())}
    asked = {"answered": _answered(shown), "of": ROUND * ("round" in request.args)}
    if "audit" in request.args:
        asked["of"] = asked["answered"] + min(len(pending(shown.run)), AUDIT_PAGES)
    return tally | asked | (_page(shown) if on_page else {"item": None})


def _changes(shown: Shown) -> Context:
    history = History(shown.run)
    newest_first = history.changes()[::-1]
    paging = views.paging(len(newest_first), request.args.get("page", 1, int), CHANGES_A_PAGE)
    known = _fields.setdefault(shown.listing, {})
    for change in (changes := newest_first[paging.start : paging.stop]):
        if change.old and change.new and change not in known:
            versions = history.version(change.old), history.version(change.new)
            fields = changed_fields(*versions, shown.run.topic)
            lines = [] if fields else differences(*versions)
            known[change] = fields, [line for line in lines if line.startswith(("+", "-"))]
    return {"paging": paging, "changes": changes, "changed": known, "watched": history.exists()}


def _answers(shown: Shown) -> Context:
    paging = views.paging(len(shown.labels), request.args.get("page", 1, int))
    newest_first = list(shown.labels)[::-1]
    urls = newest_first[paging.start : paging.stop]
    return {"paging": paging, "urls": urls, "all_moved": _moved(shown, None)}


def _overview(shown: Shown) -> Context:
    run, listing, *_ = shown
    samples = listing.term_samples()
    unread = _read_if_few(shown, [i for i in chain(*samples) if not listing.index_ids[i.place]])
    figures = listing.figures(run)
    terms = TermTally(*(listing.known_details(sample).values() for sample in samples))
    return {
        "collection": listing.collection,
        "figures": figures,
        "terms": terms,
        "groups": listing.groups,
        "advice": advise(figures, listing.outlook, None if unread else terms, run.dropped_hosts()),
        "unread": unread,
    }


def _outcome(shown: Shown) -> Context:
    """This tab's last answer, which Undo means, and what its answers have changed."""
    after = request.args.get("after", 0, int)
    return {
        "last": shown.answers.standing(after),
        "moved": _moved(shown, after),
        "undone": shown.answers.get(request.args.get("undone", 0, int)),
    }


def _moved(shown: Shown, after: int | None) -> dict[str, list[str]]:
    """The pages that answers about others moved, by where they are now."""
    change, kept, items = shown.answers.moved(after), kept_urls(shown.run), shown.listing.items
    added, removed = ([u for u in side if u in items and u not in shown.labels] for side in change)
    return {
        "removed": [url for url in removed if not items[url].rank and url not in kept],
        "kept": [url for url in removed if url in kept],
        "added": [url for url in added if items[url].rank and url not in kept],
    }


_SCREENS: dict[str, Callable[[Shown], Context]] = {
    "results": _results,
    "page": _reader,
    "review": _review,
    "accuracy": lambda shown: accuracy(shown.run, shown.listing, shown.opened.before_model),
    "answers": _answers,
    "changes": _changes,
    "overview": _overview,
}
