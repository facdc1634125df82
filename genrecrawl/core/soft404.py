"""Pages that say "not found" under status 200."""

from genrecrawl.core.page import Page


def is_soft_404(page: Page) -> bool:
    return page.title.lower() in ("404 not found", "page not found", "not found")
