"""Which pages are most worth a user's judgement."""

import heapq
from collections.abc import Mapping

from genrecrawl.judge.contract import Judgement


def suggest(judgement: Judgement, labels: Mapping[str, bool], count: int) -> list[str]:
    """The unlabelled pages nearest the threshold, whose verdicts are the likeliest to be wrong."""
    open_cases = (verdict for verdict in judgement.verdicts if verdict.url not in labels)
    nearest = heapq.nsmallest(
        count,
        open_cases,
        key=lambda verdict: (abs(verdict.score - judgement.threshold), verdict.url),
    )
    return [verdict.url for verdict in nearest]
