"""The output of `explain`, as text for the terminal."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from genrecrawl.dataset.filters import cause_in_words
from genrecrawl.want.spec import WHOLE_SITE

Facts = Mapping[str, Any]

WIDTH = 100
MAX_URLS = 8
_INDENT = " " * 12
_NO_PAGE = {
    "redirect": "The redirects loop, or are too many: they lead to no page.",
    "not-followed": "Not fetched: the run did not follow the redirect to it.",
    "sitemap": "A sitemap: it gave links, and is no page itself.",
    "http-error": "No page: the site answered with an error ({detail}).",
    "unreadable": "Fetched, but not readable ({detail}).",
    "failed": "The request failed ({detail}).",
    "refused": "Refused, and never requested ({detail}).",
}
_STARTS = {"seed": "seed", "archive": "read from an archive", "sitemap": "listed in a sitemap"}


def describe(facts: Facts) -> str:
    lines = [f"{url} redirects to" for url in facts["redirects"]]
    lines += [facts["url"], *filter(None, [facts.get("title")]), "", verdict(facts), ""]
    if "score" in facts and facts["method"] != WHOLE_SITE:
        lines += _scores(facts)
    elif "score" in facts:
        lines += _listing("Copies", facts["duplicates"][:MAX_URLS])
    if "fetched_at" in facts and facts["outcome"] != "refused":
        lines += _field("Fetched", facts["fetched_at"])
    lines += _listing("Reached by", list(map(_step_line, facts["path"])))
    return "\n".join(lines)


def verdict(facts: Facts) -> str:
    if facts["outcome"] == "queued":
        failures = f" Failed tries so far: {facts['failures']}." if facts["failures"] else ""
        return (
            f"Still queued, at priority {facts['priority']:.3g}, with {facts['ahead']:,} above it."
            f"{failures} Resume the crawl, with a larger max_pages if that is spent."
        )
    if facts["outcome"] != "page":
        return _NO_PAGE[facts["outcome"]].format(detail=facts.get("detail") or "cause unknown")
    if facts["noindex"]:
        return "Not judged and never exported: the page asks not to be indexed."
    if "score" not in facts:
        return "Not scored: the run is an archive without a topic. `topic set` gives it one."
    if facts["left_out"]:
        return f"No result: it is among the pages {cause_in_words(facts['left_out'])}."
    if facts["method"] == WHOLE_SITE and facts["label"] is None and not facts["duplicate_of"]:
        if facts["rank"] or not facts["score"]:
            return f"{'Kept' if facts['rank'] else 'Left out'}. {' '.join(facts['reasons'])}"
        return "Left out with its host, which you dropped."
    if facts["rank"]:
        place = f'Result {facts["rank"]:,} of {facts["results"]:,}, in the band "{facts["band"]}"'
        return f"{place}: {_reason(facts)}."
    if facts["duplicate_of"]:
        return f"No result of its own: it is a copy of {facts['duplicate_of']}"
    if facts["part_of"] and facts["label"] is None:
        return f"No result of its own: it is a sub-page of {facts['part_of']}"
    return f"Not relevant: {_reason(facts)}."


def _reason(facts: Facts) -> str:
    if facts["label"] is not None:
        return f"you labelled it {'relevant' if facts['label'] else 'not relevant'}"
    if facts["kept"]:
        return "you kept it"
    if facts["host_dropped"]:
        return "you dropped its host"
    if facts["relevant"] and facts["score"] < facts["threshold"]:
        return "it is one of your examples"
    if not facts["score"]:
        return "it scores 0"
    side = "reaches" if facts["score"] >= facts["threshold"] else "is under"
    return f"its score {side} the threshold"


def _scores(facts: Facts) -> Iterator[str]:
    score, on_arrival = f"{facts['score']:.3f}", f"{facts['score_on_arrival']:.3f}"
    notes = [f"threshold {facts['threshold']:.3f}", f"method {facts['method']}"]
    if on_arrival != score:
        notes.append(f"{on_arrival} when fetched")
    yield from _field("Score", f"{score}  ({', '.join(notes)})")
    for side, name in ("genre", "Kind"), ("content", "Subject"):
        if facts[f"{side}_score"] is None:  # the topic has no such terms
            continue
        terms = ", ".join(f"{term} ×{count}" for term, count in facts[f"{side}_terms"].items())
        yield from _field(name, f"{facts[f'{side}_score']:.3f}  {terms}")
    if facts["url_score"]:
        yield from _field("URL", f"{facts['url_score']:.3f}  {', '.join(facts['url_terms'])}")
    else:
        yield from _field("In the URL", ", ".join(facts["url_terms"]))
    yield from _field("Not found", ", ".join(facts["missing_terms"]))
    yield from _field("Why", " ".join(facts["reasons"]))
    yield from _field("Snippet", facts["snippet"])
    for name, urls in ("Copies", facts["duplicates"]), ("Sub-pages", facts["sub_pages"]):
        rest = [f"and {len(urls) - MAX_URLS:,} more"] if len(urls) > MAX_URLS else []
        yield from _listing(name, urls[:MAX_URLS] + rest)


def how_reached(step: Facts) -> str:
    if step["query"]:
        return f'search for "{step["query"]}"'
    if step["anchor"]:
        return f'link "{textwrap.shorten(step["anchor"], 60, placeholder=" …")}"'
    return str(_STARTS.get(step["source"]) or step["source"])


def _step_line(step: Facts) -> str:
    return f"{step['url']}  ({how_reached(step)})"


def _field(name: str, text: str) -> list[str]:
    return _listing(name, textwrap.wrap(text, WIDTH - len(_INDENT), break_on_hyphens=False))


def _listing(name: str, lines: list[str]) -> list[str]:
    margins = [name.ljust(len(_INDENT)), *[_INDENT] * len(lines)]
    return [margin + line for margin, line in zip(margins, lines, strict=False)]
