"""What a crawl says when it ends."""

import shlex
import time
from typing import TYPE_CHECKING

from genrecrawl.errors import UserError
from genrecrawl.results.collection import Collection
from genrecrawl.steering.outlook import outlook
from genrecrawl.steering.search.services.base import Refusal
from genrecrawl.store.run import Run
from genrecrawl.terminal import counted, program

if TYPE_CHECKING:
    from genrecrawl.crawl.loop.focused import FocusedCrawl

_CURES = {
    "private address": "Name such a host as a seed, or in -s GENRECRAWL_PRIVATE_HOSTS=.",
    "out of scope": "Check allow= and deny= against the seeds.",
    "bot check": "The site admits no crawlers: ask its owner, or choose other seeds.",
    "robots.txt": "The site does not want them crawled: choose other seeds.",
}


def progress_line(crawl: "FocusedCrawl") -> str:
    frontier = crawl.frontier
    searches = f", {_searches(crawl.searcher.calls)}" if crawl.searcher else ""
    return (
        f"{frontier.spent():,}/{_budget(crawl):,} requests, {crawl.rules.relevant:,} relevant, "
        f"{frontier.queued():,} queued{searches}"
    )


def conclusion(crawl: "FocusedCrawl", reason: str) -> str:
    """The closing summary; a crawl that ran its course without a page is an error."""
    run, frontier = crawl.run, crawl.frontier
    others_fetched = run.get("worker") and frontier.spent() > run.spent()
    if reason == "finished" and not run.page_count() and not others_fetched:
        raise _why_nothing(crawl)
    folder = shlex.quote(str(run.path))
    stopped = _why_stopped(crawl, reason)
    run.put("stopped", stopped)
    spent = f"{counted(run.page_count(), 'page')} from {counted(frontier.spent(), 'request')}"
    if run.get("worker"):
        spent += f" by all workers of {crawl.arguments.text('crawl')!r}"
    if crawl.searcher:
        spent += f" and {_searches(crawl.searcher.calls)}"
    lines = [("Stopped", f"{stopped}."), ("Fetched", f"{spent}.")]
    if causes := _causes(run):
        lines.append(("No page", f"{causes}."))
    if waiting := _waiting(crawl):
        lines.append(("Waiting", f"{waiting}. Their pages stay queued."))
    if failure := crawl.searcher and crawl.searcher.failure:
        how = "was refused" if isinstance(failure, Refusal) else "failed"
        lines.append(("Search", f"{how}, so the crawl went on by links. {failure}"))
    if reason != "shutdown" and run.spec:  # whoever interrupts does not want to wait for this
        collection = Collection(run)
        found, sure, check = collection.counts()
        pages = counted(found, "relevant page")
        lines.append(("Found", f"{pages}: {sure:,} sure, {check:,} to check."))
        lines += [("", line) for line in collection.closest()]
        if failure:
            lines.append(("Outlook", "Resuming once search works may find more."))
        else:
            lines.append(("Outlook", outlook(_harvest(run, collection), frontier.queued())))
    lines.append(("Run", str(run.path)))
    if run.get("worker"):
        lines.append(("Next", f"{program()} merge {folder} OTHER_WORKERS_RUNS -o DIR"))
    else:
        lines.append(("Next", f"{program()} export {folder} -o results.csv"))
        lines.append(("", f"{program()} report {folder} -o report.html"))
    if frontier.queued() or failure or reason != "finished":
        more = "" if frontier.remaining() else f" -a max_pages={2 * frontier.spent()}"
        lines.append(("Go on", f"{program()} crawl {crawl.name} -a run={folder}{more}"))
    return "\n".join(f"{label + ':' if label else '':<9}{text}" for label, text in lines)


def _why_nothing(crawl: "FocusedCrawl") -> UserError:
    searcher, causes = crawl.searcher, _causes(crawl.run)
    if waiting := _waiting(crawl):
        return UserError(
            f"No page could be fetched. Waiting: {waiting}.\n"
            "Check the seeds, the network and any proxy, then run the command again."
        )
    if causes:
        cures = [cure for cause, cure in _CURES.items() if cause in causes]
        return UserError(
            f"No page could be fetched: {causes}.\n{(cures or ['Check the seeds.'])[0]}"
        )
    if crawl.frontier.spent():
        return UserError(
            "No page could be fetched: every request was redirected, in a loop or until the "
            "budget was spent. Check the seeds, or raise max_pages."
        )
    if searcher and searcher.failure:
        return searcher.failure
    if searcher:
        return UserError(
            f"No seeds were found: {searcher.name} gave no usable results. "
            "Put commoner terms first in the topic, widen allow=, or give -a seeds=URL."
        )
    return UserError("There are no seeds. Give -a seeds=URL, or a search service with -a search=.")


def _why_stopped(crawl: "FocusedCrawl", reason: str) -> str:
    if reason != "finished":
        return "it was interrupted" if reason == "shutdown" else f"Scrapy closed it ({reason})"
    if not crawl.frontier.remaining():
        return f"the budget of {counted(_budget(crawl), 'request')} is spent (max_pages)"
    if crawl.rules.met:
        return crawl.rules.met
    if crawl.frontier.queued():
        return "the links that are left must wait for their hosts, and stay queued"
    return "no link is left to follow"


def _searches(calls: int) -> str:
    return counted(calls, "search", "searches")


def _budget(crawl: "FocusedCrawl") -> int:
    return crawl.frontier.spent() + crawl.frontier.remaining()


def _causes(run: Run) -> str:
    return ", ".join(f"{cause} ({visits:,})" for cause, visits in run.common_causes(5))


def _waiting(crawl: "FocusedCrawl") -> str:
    hosts = crawl.frontier.waiting_hosts(time.time())
    named = [f"{host} ({crawl.pacer.causes.get(host, 'asked to wait')})" for host in hosts[:3]]
    return ", ".join(named) + (f" and {len(hosts) - 3:,} more hosts" if len(hosts) > 3 else "")


def _harvest(run: Run, collection: Collection) -> list[bool]:
    """Whether each request, in order, gave one of the results."""
    relevant = {result.url for result in collection.results}
    return [url in relevant for url in run.requested_urls()]
