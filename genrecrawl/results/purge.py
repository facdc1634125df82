"""Removing sites or pages from a run for good."""

import re
import shutil
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from genrecrawl.errors import UserError
from genrecrawl.files import replacing
from genrecrawl.limits import MAX_REDIRECTS
from genrecrawl.results.duplicates import find_duplicates
from genrecrawl.steering.scope import Purged
from genrecrawl.store import erasing
from genrecrawl.store.database import DATABASE, LOCK
from genrecrawl.store.page_index import remove_index
from genrecrawl.store.run import Run
from genrecrawl.store.scrubbing import Scrubber
from genrecrawl.store.searches import SearchCache
from genrecrawl.text.tokens import words
from genrecrawl.text.urls import from_user, host_of, hostname_of, site_of, without_secrets
from genrecrawl.want.kind_terms import with_genre_terms

_OWN_FILES = ("*.log", "topic.toml", "form.json", "seeds.txt", "examples/addresses.txt")
_HOST = re.compile(r"(https?://)?[^/?#]+|[^/?#]+/", re.IGNORECASE)


class Removed(NamedTuple):
    pages: int
    unmatched: list[str]  # the targets of which the run held no page
    copies_elsewhere: list[str]  # on other sites, and so kept
    other_files: list[str]  # in the run's folder, but the user's own, and so left as they are


def purge(run: Run, targets: Sequence[str]) -> Removed:
    """A target is a host, a page's URL, or a prefix that ends in `*`. The run must be locked."""
    urls = run.page_urls()
    named = {target: _parse(target.strip(), run, urls) for target in targets}
    unmatched = [
        without_secrets(target) for target, one in named.items() if not any(map(one.covers, urls))
    ]
    purged = Purged()
    for one in named.values():
        purged |= one
    own_copies, other_copies = _copies(run, purged, urls)
    with run.transaction():
        purged |= Purged.of(pages=own_copies)
        remove(run, purged | Purged.of(pages=_aliases(run, purged)))
    shutil.rmtree(run.path / "clusters", ignore_errors=True)
    remove_index(run.path)
    other_files = _scrub_files(run)
    erasing.compact(run)
    return Removed(len(urls) - run.page_count(), unmatched, other_copies, other_files)


def remove(run: Run, more: Purged) -> None:
    """Take out all that the run holds of these pages, and note that they must not return."""
    run.add_purged(more)
    purged, earlier_titles = run.purged(), set(run.titles().values())
    erasing.erase(run, purged)
    titles = set(run.titles().values())
    if steering := run.get("steering"):
        run.put("steering", _without_pages(steering, titles))
    if run.spec:
        own_words = set(words(" ".join(earlier_titles - titles)))
        other_words = words(" ".join([*titles, *with_genre_terms(run.spec.topic).terms]))
        _forget_queries(run, own_words.difference(other_words))
    erasing.erase_mentions(run, purged)


def _parse(target: str, run: Run, urls: Sequence[str]) -> Purged:
    url = from_user(target.rstrip("*").replace("*.", "", 1))
    if url is None and any(hostname_of(known) == target.lower() for known in urls):
        return Purged.of([target])  # a name without a dot
    if url is None:
        raise UserError(
            f"{without_secrets(target)!r} is no host or URL. Write it like example.org, "
            "https://example.org/page or 'example.org/folder/*'."
        )
    if target.endswith("*") or _HOST.fullmatch(target):
        return Purged.of([target.removesuffix("/")])
    spellings = [f"{scheme}:{url.partition(':')[2]}" for scheme in ("http", "https")]
    return Purged.of(pages=[url, *filter(None, map(run.resolve, spellings))])


def _copies(run: Run, purged: Purged, urls: Sequence[str]) -> tuple[list[str], list[str]]:
    """The other URLs under which the text would stay: on the same site, and on others."""
    originals = find_duplicates(run, urls)
    groups = {(originals.get(url, url), _owner(url)) for url in urls if purged.covers(url)}
    affected = {original for original, _ in groups}
    copies = [url for url in urls if originals.get(url, url) in affected and not purged.covers(url)]
    own = {url for url in copies if (originals.get(url, url), _owner(url)) in groups}
    return sorted(own), [url for url in copies if url not in own]


def _aliases(run: Run, purged: Purged) -> Iterator[str]:
    """The URLs that redirect to purged ones."""
    kept = Purged.of(pages=(url for url in run.page_urls() if not purged.covers(url)))
    targets = {visit.url: visit.location for visit in run.visits() if visit.location}
    for url in targets:
        chain = [url]
        while chain[-1] in targets and len(chain) <= MAX_REDIRECTS:
            chain.append(targets[chain[-1]])
        if any(map(purged.covers, chain)) and not kept.covers(url):
            yield url


def _scrub_files(run: Run) -> list[str]:
    """Those that the crawl and the app leave in the folder. Gives the names of all others."""
    scrubber = Scrubber(run.purged(), bare_hosts=True)
    own = {path for pattern in _OWN_FILES for path in run.path.glob(pattern) if path.is_file()}
    for path in own:
        with replacing(path) as draft, path.open("rb") as old, draft.open("wb") as new:
            new.writelines(map(scrubber.body, old))
    others = (path.name for path in run.path.iterdir() if path not in own)
    without_urls = DATABASE, LOCK, ".", "feeds.json", "name.txt"
    return sorted(name for name in others if not name.startswith(without_urls))


def _owner(url: str) -> str:
    return site_of(url) + host_of(url).removeprefix(hostname_of(url))


def _without_pages(steering: dict[str, Any], titles: set[str]) -> dict[str, Any]:
    """Link texts are stored only as hashes, but titles as they are."""
    if "version" in steering.get("scorer", ()):
        del steering["scorer"]  # a resumed crawl learns it again from the pages that are left
    if best := steering.get("policy", {}).get("titles"):
        kept = {title[:200] for title in titles}
        steering["policy"]["titles"] = [pair for pair in best if pair[1] in kept]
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
