"""A run's final judgement, made when first needed and kept until pages or labels change."""

from collections.abc import Mapping

from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Judgement, Verdict
from genrecrawl.judge.model import Model
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.methods import build_scorer
from genrecrawl.results.stored_features import scored_pages
from genrecrawl.store import verdicts
from genrecrawl.store.run import Run
from genrecrawl.want.spec import Spec
from genrecrawl.want.topic import Topic


def judgement(run: Run) -> Judgement:
    with run.transaction(write=False):
        if cached := verdicts.load(run, verdicts.cache_key(run)):
            return cached
    scorer = run.spec and build_scorer(run.spec)
    pages = scored_pages(run, scorer) if scorer else run.scored_pages()
    with run.transaction(write=False):  # one snapshot, though a crawl may be adding pages
        key, labels = verdicts.cache_key(run), run.labels()
        if scorer:
            made = scorer.judge(pages, labels)
        else:
            made = Judgement(0.0, [_as_labelled(page.url, labels.get(page.url)) for page in pages])
    verdicts.save(run, key, made)
    return made


def judgement_by(
    run: Run, spec: Spec, workers: int = 1, labels: Mapping[str, bool] | None = None
) -> Judgement:
    """Under another topic than the run's, to which only the given labels apply. It is not kept."""
    scorer = build_scorer(spec)
    return scorer.judge(scored_pages(run, scorer), labels or {})


def frozen_model(run: Run, topic: Topic | None = None, *, needs_match: bool = False) -> Model:
    """What the run's pages and labels teach, as a model that judges any page alone."""
    is_own = topic is None or (run.spec is not None and run.spec.topic == topic)
    scorer = AdaptiveScorer(topic) if topic and not is_own else run.spec and build_scorer(run.spec)
    if not isinstance(scorer, AdaptiveScorer):
        what = "was crawled with method=classic" if scorer else "is an archive with no topic"
        raise UserError(f"{run.path} {what}, so it has learnt nothing. Use a topic in its place.")
    pages = scored_pages(run, scorer)
    with run.transaction(write=False):
        # A crawl's labels answer its own question, and say nothing about another topic.
        judged = scorer.judge(pages, run.labels() if is_own or not run.spec else {})
    if needs_match and judged.why_nothing and scorer.model.fixed_threshold is None:
        raise UserError(
            f"No page in {run.path} matches the topic, so its model would keep nothing. "
            "Crawl further, label a page as relevant, or give sift the topic itself."
        )
    return scorer.model


def _as_labelled(url: str, label: bool | None) -> Verdict:
    return Verdict(url, 0.0, 0.0, 0.0, bool(label), "sure" if label else None)
