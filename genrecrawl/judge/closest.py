"""What to tell a user who gets no results."""

import heapq

from genrecrawl.judge.contract import Judgement

SHOWN = 3


def closest(judgement: Judgement) -> list[str]:
    """Lines on why no page is relevant, and on the pages that came closest. None if one is."""
    if not judgement.verdicts or any(verdict.relevant for verdict in judgement.verdicts):
        return []
    # A page in another language scores 0, but its other scores still rank it.
    ranks = (
        (page.score, page.genre_score * page.content_score, page.genre_score, page.url)
        for page in judgement.verdicts
        if page.score or page.genre_score or page.content_score
    )
    pages = [f"  {score:.3f}  {url}" for score, *_, url in heapq.nlargest(SHOWN, ranks)]
    why = judgement.why_nothing or (
        "No page reaches the threshold." if pages else "No page has a term."
    )
    return (
        [why, f"Closest, at the threshold {judgement.threshold:.3f}:", *pages] if pages else [why]
    )
