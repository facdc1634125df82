"""Removing sites or pages from a run for good."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from genrecrawl.errors import UserError
from genrecrawl.results.duplicates import find_duplicates
from genrecrawl.steering.scope import Purged
from genrecrawl.store import erasing
from genrecrawl.store.page_index import remove_index
from genrecrawl.store.run import Run
from genrecrawl.store.searches import SearchCache
from genrecrawl.text.tokens import words
from genrecrawl.text.urls import from_user, host_of, hostname_of, site_of
from genrecrawl.want.kind_terms import with_genre_terms

_HOST = re.compile(r"(https?://)?[^/?#]+|[^/?#]+/", re.IGNORECASE)


class Removed(NamedTuple):
    pages: int
    unmatched: list[str]  # the targets of which the run held no page
    copies_elsewhere: list[str]  # on other sites, and so kept


def purge(run: Run, targets: Sequence[str]) -> Removed:
    """A target is a host, a page's URL, or a prefix that ends in `*`. The run must be locked."""
    urls = run.page_urls()
    named = {target: _parse(target.strip(), run, urls) for target in targets}
    unmatched = [target for target, one in named.items() if not any(map(one.covers, urls))]
    purged = Purged()
    for one in named.values():
        purged |= one
    own_copies, other_copies = _copies(run, purged, urls)
    with run.transaction():
        remove(run, purged | Purged(pages=own_copies))
    shutil.rmtree(run.path / "clusters", ignore_errors=True)
    remove_index(run.path)
    erasing.compact(run)
    return Removed(len(urls) - run.page_count(), unmatched, other_copies)


def remove(run: Run, more: Purged) -> None:
    """Take out all that the run holds of these pages, and note that they must not return."""
    run.add_purged(more)
    purged, earlier_titles = run.purged(), set(run.titles().values())
    erasing.erase(run, purged.covers)
    titles = set(run.titles().values())
    if steering := run.get("steering"):
        run.put("steering", _without_pages(steering, purged, titles))
    if run.spec:
        own_words = set(words(" ".join(earlier_titles - titles)))
        other_words = words(" ".join([*titles, *with_genre_terms(run.spec.topic).terms]))
        _forget_queries(run, own_words.difference(other_words))
    if (spec := run.spec) and spec.examples:
        kept = [page for page in spec.examples["pages"] if not purged.covers(page["url"])]
        run.set_spec(replace(spec, examples={**spec.examples, "pages": kept}))


def _parse(target: str, run: Run, urls: Sequence[str]) -> Purged:
    url = from_user(target.rstrip("*").replace("*.", "", 1))
    if url is None and any(hostname_of(known) == target.lower() for known in urls):
        return Purged([target])  # a name without a dot
    if url is None:
        raise UserError(
            f"{target!r} is no host or URL. Write it like example.org, "
            "https://example.org/page or 'example.org/folder/*'."
        )
    if target.endswith("*") or _HOST.fullmatch(target):
        return Purged([target.removesuffix("/")])
    spellings = [f"{scheme}:{url.partition(':')[2]}" for scheme in ("http", "https")]
    return Purged(pages=[url, *filter(None, map(run.resolve, spellings))])


def _copies(run: Run, purged: Purged, urls: Sequence[str]) -> tuple[list[str], list[str]]:
    """The other URLs under which the text would stay: on the same site, and on others."""
    originals = find_duplicates(run, urls)
    groups = {(originals.get(url, url), _owner(url)) for url in urls if purged.covers(url)}
    affected = {original for original, _ in groups}
    copies = [url for url in urls if originals.get(url, url) in affected and not purged.covers(url)]
    own = {url for url in copies if (originals.get(url, url), _owner(url)) in groups}
    return sorted(own), [url for url in copies if url not in own]


def _owner(url: str) -> str:
    return site_of(url) + host_of(url).removeprefix(hostname_of(url))


def _without_pages(steering: dict[str, Any], purged: Purged, titles: set[str]) -> dict[str, Any]:
    """Link texts are stored only as hashes, but titles and URLs as they are."""
    if "version" in steering.get("scorer", ()):
        del steering["scorer"]  # a resumed crawl learns it again from the pages that are left
    if best := steering.get("policy", {}).get("titles"):
        kept = {title[:200] for title in titles}
        steering["policy"]["titles"] = [pair for pair in best if pair[1] in kept]
    if trails := steering.get("traps", {}).get("trails"):
        steering["traps"]["trails"] = {
            url: trail for url, trail in trails.items() if not purged.covers(url)
        }
    return steering


def _forget_queries(run: Run, purged_words: set[str]) -> None:
    """Some queries are made from the words of good pages' titles."""
    plan = run.get("search_plan", {})
    asked = {*plan.get("leads", ()), *(query.text for query in SearchCache(run).answers())}
    learnt = {text for text in asked if not purged_words.isdisjoint(words(text))}
    erasing.erase_queries(run, learnt)
    if "leads" in plan:
        plan["leads"] = {text: lead for text, lead in plan["leads"].items() if text not in learnt}
        run.put("search_plan", plan)
