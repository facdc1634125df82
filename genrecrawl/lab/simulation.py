"""What a judgement keeps and drops, and how that compares with a gold list."""

from collections.abc import Collection
from typing import Any

from genrecrawl.judge.contract import Judgement, Verdict
from genrecrawl.lab.metrics import compare, oracle

SAMPLE = 5


def figures(judgement: Judgement, gold: Collection[str] | None = None) -> dict[str, Any]:
    """JSON data. The samples show the top of the list, and both sides of the threshold."""
    ranked = sorted(judgement.verdicts, key=lambda verdict: -verdict.score)
    kept = [verdict for verdict in ranked if verdict.relevant]
    dropped = [verdict for verdict in ranked if not verdict.relevant]
    found: dict[str, Any] = {
        "pages": len(ranked),
        "threshold": judgement.threshold,
        "kept": len(kept),
        "sure": sum(verdict.band == "sure" for verdict in kept),
        "dropped": len(dropped),
        "best_kept": _sample(kept[:SAMPLE]),
        "weakest_kept": _sample(kept[SAMPLE:][-SAMPLE:]),
        "best_dropped": _sample(dropped[:SAMPLE]),
    }
    if gold is None:
        return found
    confusion = compare((verdict.url for verdict in kept), gold)
    best = oracle([page.score for page in ranked], [page.url in gold for page in ranked])
    return found | {
        "gold": confusion.wanted,
        **confusion.to_dict(),
        "oracle": {
            "threshold": best.threshold,
            "kept": best.confusion.kept,
            **best.confusion.to_dict(),
        },
    }


def _sample(verdicts: list[Verdict]) -> list[dict[str, Any]]:
    return [{"url": verdict.url, "score": verdict.score} for verdict in verdicts]
