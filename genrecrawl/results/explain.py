"""What a run knows of one URL: what came of it, how it scored and how it was reached."""

import difflib
from collections.abc import Iterator
from itertools import chain
from typing import Any

from genrecrawl.dataset.rows import iso_time
from genrecrawl.errors import UserError
from genrecrawl.limits import MAX_REDIRECTS
from genrecrawl.page.visit import Source, Visit
from genrecrawl.results.collection import Collection, Entry
from genrecrawl.results.rows import evidence_finder, scored_terms
from genrecrawl.steering.frontier import Candidate
from genrecrawl.store.run import Run, StoredPage
from genrecrawl.store.sqlite_frontier import find_in_frontier
from genrecrawl.text.urls import from_user, host_of

QUEUED = "queued"


def explain(run: Run, typed: str, collection: Collection | None = None) -> dict[str, Any]:
    """The facts as JSON data. Those of a redirect are its target's, with `redirects` filled."""
    asked = from_user(typed)
    if asked is None:
        raise UserError(f"{typed!r} is no web address. Give a URL such as https://example.org/a.")
    asked = run.known_as(asked)
    if _origin(run, asked) is None:
        raise _unknown(run, asked)
    *redirects, url = _redirect_chain(run, asked)
    facts: dict[str, Any] = {"url": url, "redirects": redirects, **_outcome(run, url)}
    if stored := run.stored_page(url):
        facts |= _scores(run, url, stored, collection or Collection(run))
    return facts | {"path": list(_steps_back(run, asked))[::-1]}


def _redirect_chain(run: Run, url: str) -> list[str]:
    hops = [url]
    while len(hops) <= MAX_REDIRECTS and (visit := run.visit(hops[-1])) and visit.location:
        hops.append(visit.location)
        if visit.location in hops[:-1]:
            break
    return hops


def _outcome(run: Run, url: str) -> dict[str, Any]:
    if visit := run.visit(url):
        return {
            "outcome": visit.outcome.value,
            "status": visit.status,
            "detail": visit.detail,
            "fetched_at": iso_time(visit.fetched_at),
        }
    entry = find_in_frontier(run, url)
    if entry is None or entry.ahead is None:
        return {"outcome": "not-followed"}
    priority, failures = entry.candidate.priority, entry.candidate.failures
    return {"outcome": QUEUED, "priority": priority, "failures": failures, "ahead": entry.ahead}


def _scores(run: Run, url: str, stored: StoredPage, collection: Collection) -> dict[str, Any]:
    facts = {"title": stored.title, "noindex": stored.noindex}
    page = run.page(url)
    entry = collection.entries.get(url)
    if run.spec is None or entry is None or page is None:
        return facts
    verdict, evidence, topic = entry.verdict, evidence_finder(run)(page), run.spec.topic
    matched = {*evidence.genre_terms, *evidence.content_terms, *evidence.url_terms}
    terms = chain(*scored_terms(run.spec).values())
    return facts | {
        "method": run.spec.method,
        "relevant": bool(verdict.relevant),
        "band": verdict.band,
        "rank": _rank(collection, entry),
        "results": len(collection.results),
        "label": entry.label,
        "left_out": entry.left_out,
        "kept": entry.label is None and url in run.get("kept", ()),
        "host_dropped": host_of(url) in run.dropped_hosts(),
        "score": verdict.score,
        "threshold": collection.threshold,
        "score_on_arrival": stored.score,
        "genre_score": verdict.genre_score if topic.kind or topic.genre else None,
        "content_score": verdict.content_score if topic.subject or topic.content else None,
        "url_score": stored.url_score,
        "genre_terms": dict(evidence.genre_terms),
        "content_terms": dict(evidence.content_terms),
        "url_terms": list(evidence.url_terms),
        "missing_terms": [term for term in terms if term not in matched],
        "snippet": evidence.snippet,
        "reasons": list(evidence.reasons),
        "duplicate_of": entry.duplicate_of,
        "part_of": verdict.part_of,
        "duplicates": entry.duplicates,
        "sub_pages": entry.sub_pages,
    }


def _rank(collection: Collection, entry: Entry) -> int | None:
    ranked = enumerate(collection.results, 1)
    return next((rank for rank, result in ranked if result is entry), None)


def _steps_back(run: Run, url: str | None) -> Iterator[dict[str, str | None]]:
    """From a URL back to the seed or the search with which its chain began."""
    seen = set()
    while url and url not in seen and (origin := _origin(run, url)):
        seen.add(url)
        linked = origin.source in (Source.LINK, Source.SITEMAP)
        yield {
            "url": url,
            "source": origin.source.value,
            "query": None if linked else origin.found_on,
            "anchor": _anchor(run, origin.found_on, url) if linked else None,
        }
        url = origin.found_on if linked else None


def _origin(run: Run, url: str) -> Visit | Candidate | None:
    if visit := run.visit(url):
        return visit
    entry = find_in_frontier(run, url)
    return entry.candidate if entry else None


def _anchor(run: Run, parent_url: str | None, url: str) -> str | None:
    """The text of the parent's link that leads here, perhaps through redirects."""
    parent = run.page(parent_url) if parent_url else None
    for link in parent.links if parent else ():
        if link.url == url or run.resolve(link.url) == url:
            return link.anchor or None
    return None


def _unknown(run: Run, url: str) -> UserError:
    # The URLs that sort beside it, under either scheme, include any near miss.
    rest = url.partition("://")[2]
    neighbours = run.urls_near(f"http://{rest}", 25) + run.urls_near(f"https://{rest}", 25)
    same_host = [known for known in neighbours if host_of(known) == host_of(url)]
    nearest = difflib.get_close_matches(url, same_host, n=1, cutoff=0.93)
    cure = (
        f"Did you mean {nearest[0]} ?"
        if nearest
        else "No followed link or search led to it; a crawl with it among the seeds fetches it."
    )
    return UserError(f"{url} is not in this run, neither visited nor queued. {cure}")
