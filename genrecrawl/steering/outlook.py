"""How many wanted pages are still out of a run, and so whether more budget would find more."""

from collections.abc import Sequence

from genrecrawl.steering.adaptive.network import Network, shipped

LEAST_REQUESTS = 20
LEAST_FRUITLESS_REQUESTS = 100
RECENT_SHARE = 0.25
LITTLE = 0.1  # of what has been found


def signs(harvest: Sequence[bool], queued: int, queued_worth: float | None) -> list[float]:
    """Of more to come: the queue's worth, the latest results, and how young the crawl is.

    If the links' priorities are no estimates, each counts as much as the latest requests did.
    """
    recent = harvest[-max(1, round(len(harvest) * RECENT_SHARE)) :]
    if queued_worth is None:
        queued_worth = min(queued / len(recent), 1) * sum(recent)
    return [queued_worth, sum(recent), 100 / len(harvest)]


def still_out(
    harvest: Sequence[bool], queued: int, worth: float | None, network: Network | None = None
) -> float:
    return float((network or shipped()).outlook @ signs(harvest, queued, worth))


def outlook(harvest: Sequence[bool], queued: int, queued_worth: float | None) -> str:
    """For the summary and the report. `harvest` says for each request whether it gave a result."""
    count, found = len(harvest), sum(harvest)
    if not queued:
        return "More budget would find no more: no link is left to follow."
    if count < (LEAST_REQUESTS if found else LEAST_FRUITLESS_REQUESTS):
        return f"More budget may find more: the crawl has barely begun, with {queued:,} queued."
    if not found:
        return (
            f"More budget is unlikely to help: none of {count:,} requests found a relevant "
            "page, so try other terms or seeds."
        )
    estimate = still_out(harvest, queued, queued_worth)
    number = f"roughly {float(f'{round(estimate):.2g}'):,.0f}" if estimate >= 1 else "hardly any"
    verdict = "probably find more" if is_worth_more(estimate, found) else "find little more"
    return f"More budget would {verdict}. Relevant pages still to be found: {number}."


def is_worth_more(estimate: float, found: int) -> bool:
    return estimate >= max(1, LITTLE * found)


def site_outlook(queued: int) -> str:
    if not queued:
        return "The site is complete: no link is left to follow."
    return f"The site is incomplete: {queued:,} of its URLs are still to be fetched."
