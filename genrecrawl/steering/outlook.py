"""Would more budget find more? An answer from the yield of the last requests."""

from collections.abc import Sequence

LEAST_REQUESTS = 20
LEAST_FRUITLESS_REQUESTS = 100
RECENT_SHARE = 0.25
# The crawl has run dry when it lately yields less than this share of what it did before.
DRY_SHARE = 0.1


def outlook(relevant_by_request: Sequence[bool], queued: int) -> str:
    """One sentence for the closing summary. Each request, in order, found a result or did not."""
    requests, found = len(relevant_by_request), sum(relevant_by_request)
    if not queued:
        return "More budget would find no more: no link is left to follow."
    if requests < (LEAST_REQUESTS if found else LEAST_FRUITLESS_REQUESTS):
        return f"More budget may find more: the crawl has barely begun, with {queued:,} queued."
    if not found:
        return (
            f"More budget is unlikely to help: none of {requests:,} requests found a relevant "
            "page, so try other terms or seeds."
        )
    window = round(requests * RECENT_SHARE)
    recent = sum(relevant_by_request[-window:])
    lately = f"the last {window:,} requests found {recent:,} of the {found:,} relevant pages"
    if recent / window <= DRY_SHARE * (found - recent) / (requests - window):
        return f"More budget would find little more: {lately}."
    return f"More budget would probably find more: {lately}."


def site_outlook(queued: int) -> str:
    if not queued:
        return "The site is complete: no link is left to follow."
    return f"The site is incomplete: {queued:,} of its URLs are still to be fetched."
