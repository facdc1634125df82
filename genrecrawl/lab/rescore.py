"""Judge the pages of a log again, under any scorer, without changing the log."""

from collections.abc import Collection, Mapping

from genrecrawl.judge.contract import Judgement, ScoredPage, Scorer
from genrecrawl.page.visit import Log, Source
from genrecrawl.published.genre.cosine import CosineScorer


def rescore(
    log: Log,
    scorer: Scorer,
    labels: Mapping[str, bool] | None = None,
    seeds: Collection[str] | None = None,
) -> Judgement:
    """`seeds` names the pages that count as seeds, in place of the log's own."""
    seed_urls = set(log.seed_urls() if seeds is None else seeds)
    reads_links = not isinstance(scorer, CosineScorer)  # they are a third of the cost of parsing
    scored = [
        ScoredPage(
            page.url,
            page.title,
            scorer.score(page),
            Source.SEED if page.url in seed_urls else Source.ARCHIVE,
        )
        for page in log.pages(full=reads_links)
    ]
    return scorer.judge(scored, labels or {})
