"""What a crawl says while it runs, and when it ends."""

import shlex
import time
from collections import Counter
from collections.abc import Iterator

from genrecrawl.crawl.failures import BAD_CERTIFICATE
from genrecrawl.crawl.loop.job import Parts
from genrecrawl.crawl.loop.searching import Searcher
from genrecrawl.crawl.loop.stop_rules import StopRules
from genrecrawl.dataset.filters import left_out_lines
from genrecrawl.errors import UserError
from genrecrawl.results.audit import audit, audit_lines
from genrecrawl.results.collection import Collection
from genrecrawl.steering.outlook import outlook, site_outlook
from genrecrawl.steering.search.services.base import Refusal
from genrecrawl.steering.site.steering import NO_LISTING, OUTSIDE
from genrecrawl.terminal import counted, program, some
from genrecrawl.text.urls import host_of
from genrecrawl.want.spec import WHOLE_SITE

_CURES = {
    "private address": "Name such a host as a seed, or in -s GENRECRAWL_PRIVATE_HOSTS=.",
    "out of scope": "Check allow= and deny= against the seeds.",
    "bot check": "The site admits no crawlers: ask its owner, or choose other seeds.",
    "robots.txt": "The site does not want them crawled: choose other seeds.",
    "HTTP 401": "Give the login in the seed, as https://USER:PASSWORD@HOST/.",
}
_CLOSED = {
    "shutdown": "it was interrupted",
    "closespider_timeout": "its time is up",
    "closespider_pagecount": "it has as many pages as were asked for",
    "closespider_errorcount": "it met too many errors",
    "memusage_exceeded": "it reached its memory limit",
}


def progress_line(parts: Parts, rules: StopRules, searcher: Searcher | None) -> str:
    frontier = parts.frontier
    searches = f", {_searches(searcher)}" if searcher else ""
    return (
        f"{frontier.spent():,}/{frontier.spent() + frontier.remaining():,} requests, "
        f"{rules.relevant:,} relevant, {frontier.queued():,} queued{searches}"
    )


def conclusion(
    parts: Parts,
    rules: StopRules,
    searcher: Searcher | None,
    found: Collection | None,
    reason: str,
    model: str = "",
) -> str:
    """The closing summary; a crawl that ran its course without a page is an error."""
    run, frontier, failure = parts.run, parts.frontier, searcher.failure if searcher else None
    others_fetched = run.get("worker") and frontier.spent() > run.spent()
    if reason == "finished" and not run.page_count() and not others_fetched:
        raise _why_nothing(parts, searcher)
    stopped = _why_stopped(parts, rules, searcher, reason)
    run.put("stopped", stopped)
    run.put("search_failure", str(failure or ""))
    spent = f"{counted(run.page_count(), 'page')} from {counted(frontier.spent(), 'request')}"
    if run.get("worker"):
        spent += f" by all workers of {parts.setup.arguments.text('crawl')!r}"
    if searcher:
        spent += f" and {_searches(searcher)}"
    how = "was refused" if isinstance(failure, Refusal) else "failed"
    is_site = bool(run.spec and run.spec.method == WHOLE_SITE)
    troubles = {
        "No page": (causes := _causes(parts, 12 if is_site else 5)) and f"{causes}.",
        "Seeds": (seeds := _failed_seeds(parts)) and f"no page at {seeds}.",
        "Waiting": (waiting := _waiting(parts)) and f"{waiting}. Their pages stay queued.",
        "Trust": untrusted(parts),
        "Scripts": (hosts := some(sorted(parts.access.barred_script_hosts), 5))
        and f"not loaded from {hosts}, which is out of scope. Pages may lack what they add.",
        "Search": f"{how}, so the crawl went on by links. {failure}" if failure else "",
        "Model": model,
        "Engines": searcher.service.caveat() if searcher and not failure else "",
    }
    lines = [("Stopped", f"{stopped}."), ("Fetched", f"{spent}.")]
    lines += [(label, text) for label, text in troubles.items() if text]
    if found:
        lines += _site_findings(parts, found) if is_site else _findings(parts, searcher, found)
    lines.append(("Run", str(run.path)))
    folder = shlex.quote(str(run.path))
    if run.get("worker"):
        lines.append(("Next", f"{program()} merge {folder} OTHER_WORKERS_RUNS -o DIR"))
    else:
        output = "pages/" if is_site else "results.csv"
        lines.append(("Next", f"{program()} export {folder} -o {output}"))
        lines.append(("", f"{program()} report {folder} -o report.html"))
    if frontier.queued() or failure or reason != "finished":
        more = "" if frontier.remaining() else f" -a max_pages={2 * frontier.spent()}"
        lines.append(("Go on", f"{program()} crawl {parts.setup.spider} -a run={folder}{more}"))
    return "\n".join(f"{label + ':' if label else '':<9}{text}" for label, text in lines)


def untrusted(parts: Parts) -> str:
    """The hosts whose certificates failed the check, and the way to trust them."""
    hosts = some(sorted(parts.access.untrusted_hosts), 10)
    return hosts and (
        f"{BAD_CERTIFICATE} at {hosts}. To trust it, name its or its authority's PEM file in "
        "the environment variable SSL_CERT_FILE. To check none: -s DOWNLOAD_VERIFY_CERTIFICATES=0"
    )


def _findings(
    parts: Parts, searcher: Searcher | None, found: Collection
) -> Iterator[tuple[str, str]]:
    results, sure, check = found.counts()
    yield "Found", f"{counted(results, 'relevant page')}: {sure:,} sure, {check:,} to check."
    yield from (("", line) for line in (*found.left_out_lines(), *found.closest()))
    for place, line in enumerate(audit_lines(audit(parts.run, found))):
        yield "" if place else "Audit", line
    if searcher and (
        searcher.failure or (searcher.service.caveat() and not parts.frontier.queued())
    ):
        yield "Outlook", "Resuming once search works may find more."
    elif searcher and searcher.calls and not (searcher.calls_left() or parts.frontier.queued()):
        yield "Outlook", f"More searches may find more: -a max_searches={2 * searcher.calls}"
    else:
        urls = {result.url for result in found.results}
        harvest = [url in urls for url in parts.run.requested_urls()]
        yield "Outlook", outlook(harvest, parts.frontier.queued(), parts.run.queued_worth())


def _site_findings(parts: Parts, found: Collection) -> Iterator[tuple[str, str]]:
    run, entries = parts.run, found.entries.values()
    others = {
        "merged as copies": sum(e.verdict.relevant and not e.is_result for e in entries),
        "marked noindex": run.page_count() - len(entries),
    }
    yield "Kept", f"{counted(len(found.results), 'page')}."
    yield from (("", line) for line in left_out_lines(found.left_out + Counter(others)))
    if parts.access.render == "never" and "without text" in found.left_out:
        yield "", "If scripts write their text, crawl into a new run with -a render=auto."
    if OUTSIDE in dict(run.common_causes(100)):
        roots, host = some(parts.access.scope.roots, 3), host_of(parts.access.scope.roots[0])
        yield "Folders", f"{roots}. For more, crawl into a new run with -a allow={host}"
    yield "Outlook", site_outlook(parts.frontier.queued())


def _why_nothing(parts: Parts, searcher: Searcher | None) -> UserError:
    nothing = "No page could be fetched"
    if trust := untrusted(parts):
        return UserError(f"{nothing}: {trust}")
    if waiting := _waiting(parts):
        return UserError(
            f"{nothing}. Waiting: {waiting}.\n"
            "Check the seeds, the network and any proxy, then run the command again."
        )
    if causes := _causes(parts):
        cures = [cure for cause, cure in _CURES.items() if cause in causes] or ["Check the seeds."]
        where = f" No page at {seeds}." if (seeds := _failed_seeds(parts)) else ""
        return UserError(f"{nothing}: {causes}.{where}\n{cures[0]}")
    if parts.frontier.spent():
        return UserError(
            f"{nothing}: every request was redirected, in a loop or until the "
            "budget was spent. Check the seeds, or raise -a max_pages=."
        )
    if searcher and searcher.failure:
        return searcher.failure
    if searcher:
        return UserError(
            f"No seeds were found: {searcher.name} gave no usable results. "
            "Put commoner terms first in the topic, widen allow=, or give -a seeds=URL."
        )
    return UserError("There are no seeds. Give -a seeds=URL, or a search service with -a search=.")


def _why_stopped(parts: Parts, rules: StopRules, searcher: Searcher | None, reason: str) -> str:
    frontier = parts.frontier
    if reason != "finished":
        return _CLOSED.get(reason, f"Scrapy closed it, saying {reason!r}")
    if not frontier.remaining():
        return f"the budget of {counted(frontier.spent(), 'request')} is spent"
    if rules.met:
        return rules.met
    if frontier.queued():
        return "the links that are left must wait for their hosts, and stay queued"
    return "no link is left to follow" + (
        ", and search failed" * bool(searcher and searcher.failure)
    )


def _searches(searcher: Searcher) -> str:
    return counted(searcher.calls, "search", "searches")


def _causes(parts: Parts, most: int = 5) -> str:
    causes = parts.run.common_causes(most)
    return ", ".join(f"{cause} ({visits:,})" for cause, visits in causes if cause != NO_LISTING)


def _failed_seeds(parts: Parts) -> str:
    return some([f"{url} ({cause})" for url, cause in parts.run.lost_seeds().items()], 5)


def _waiting(parts: Parts) -> str:
    hosts, causes = parts.frontier.waiting_hosts(time.time()), parts.pacer.causes
    return some([f"{host} ({causes.get(host, 'asked to wait')})" for host in hosts], 3)
