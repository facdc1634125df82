"""A run's final judgement, made when first needed and kept until pages or labels change."""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from tqdm import tqdm

from genrecrawl.errors import UserError
from genrecrawl.judge.adaptive.model import Model
from genrecrawl.judge.adaptive.scorer import AdaptiveScorer
from genrecrawl.judge.contract import Judgement, Score, ScoredPage, Verdict
from genrecrawl.lab.rescore import rescore
from genrecrawl.methods import build_scorer
from genrecrawl.results.parallel import map_pages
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


def judgement_by(run: Run, spec: Spec, workers: int = 1) -> Judgement:
    """Under another topic than the run's, to which its labels do not apply. Nothing is stored."""
    urls = [page.url for page in run.scored_pages()]
    with closing(map_pages(run, partial(_page_scorer, spec), urls, workers)) as scored:
        progress = tqdm(scored, "Scoring", len(urls), False, unit=" pages", delay=1, disable=None)
        pages = list(filter(None, progress))
    return build_scorer(spec).judge(pages, {})


def _page_scorer(spec: Spec, run: Run) -> Callable[[str], ScoredPage | None]:
    scorer = build_scorer(spec)
    assert isinstance(scorer, AdaptiveScorer)

    def scored(url: str) -> ScoredPage | None:
        if (page := run.page(url)) is None:
            return None
        return ScoredPage(url, page.title, Score(0.0, features=scorer.features(page)))

    return scored


def frozen_model(run: Run, topic: Topic | None = None) -> Model:
    """What the run's pages and labels teach, as a model that judges any page alone."""
    if topic and not (run.spec and run.spec.topic == topic):
        learner = AdaptiveScorer(topic)
        # A crawl's labels answer its own question, and say nothing about another topic.
        rescore(run, learner, {} if run.spec else run.labels())
        return learner.freeze()
    scorer = run.spec and build_scorer(run.spec)
    if not isinstance(scorer, AdaptiveScorer):
        what = "was crawled with method=classic" if scorer else "is an archive with no topic"
        raise UserError(f"{run.path} {what}, so it has learnt nothing. Use a topic in its place.")
    pages = scored_pages(run, scorer)
    with run.transaction(write=False):
        scorer.judge(pages, run.labels())
    return scorer.freeze()


def _as_labelled(url: str, label: bool | None) -> Verdict:
    return Verdict(url, 0.0, 0.0, 0.0, bool(label), "sure" if label else None)
