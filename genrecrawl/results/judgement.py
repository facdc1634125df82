"""A run's final judgement, made when first needed and kept until pages or labels change."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Judgement, ScoredPage, Scorer, Verdict
from genrecrawl.judge.model import Model
from genrecrawl.judge.scorer import AdaptiveScorer
from genrecrawl.methods import build_scorer
from genrecrawl.results.conditions import Conditions
from genrecrawl.results.retopic import question_of
from genrecrawl.results.stored_features import scored_pages
from genrecrawl.store import verdicts
from genrecrawl.store.answers import Answers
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
        key = verdicts.cache_key(run)
        if scorer:
            made = _judge(run, scorer, pages, Answers(run).teaching_labels())
        else:
            labels = run.labels()
            made = Judgement(0.0, [_as_labelled(page.url, labels.get(page.url)) for page in pages])
    verdicts.save(run, key, made, scorer.state() if isinstance(scorer, AdaptiveScorer) else None)
    return made


def crawls_scorer(run: Run) -> Scorer | None:
    """With what it had learnt. An ingested archive has none."""
    return _restored(run, run.get("steering", {}).get("scorer"))


def last_judge(run: Run) -> Scorer | None:
    """The scorer that made the last judgement, which also knew the answers and the last pages."""
    learnt = run.get("judgement", {}).get("scorer")
    return _restored(run, learnt) if learnt else crawls_scorer(run)


def _restored(run: Run, learnt: Mapping[str, Any] | None) -> Scorer | None:
    scorer = build_scorer(run.spec) if run.spec else None
    if scorer and learnt:
        scorer.restore(learnt)
    return scorer


def teach(run: Run, scorer: Scorer) -> Judgement:
    """Let a scorer learn from the run's pages and answers."""
    pages = scored_pages(run, scorer)
    with run.transaction(write=False):
        return _judge(run, scorer, pages, Answers(run).teaching_labels())


def _judge(
    run: Run, scorer: Scorer, pages: Iterable[ScoredPage], labels: Mapping[str, bool]
) -> Judgement:
    opinions = Answers(run).opinions(teaching=True)
    said = {url: opinion.relevant for url, opinion in opinions.items()}
    if not isinstance(scorer, AdaptiveScorer):  # it has no probabilities to weigh them against
        return scorer.judge(pages, {**said, **labels})
    conditions = Conditions(run)

    def instructive(given: Mapping[str, bool]) -> dict[str, bool]:
        """A no to a page that a condition leaves out says nothing about its kind or subject."""
        causes = (conditions.cause(_as_labelled(url, True)._replace(score=1)) for url in given)
        both = zip(given.items(), causes, strict=True)
        return {url: yes for (url, yes), cause in both if yes or not cause}

    return scorer.judge(pages, instructive(labels), instructive(said))


def judgement_by(run: Run, spec: Spec, *, with_answers: bool = False) -> Judgement:
    """Under another topic than the run's, to which its answers may not apply. It is not kept."""
    scorer = build_scorer(spec)
    pages = scored_pages(run, scorer)
    return _judge(run, scorer, pages, run.labels()) if with_answers else scorer.judge(pages, {})


def frozen_model(run: Run, topic: Topic | None = None, *, needs_match: bool = False) -> Model:
    """What the run's pages and labels teach, as a model that judges any page alone."""
    is_own = topic is None or (run.spec is not None and run.spec.topic == topic)
    scorer = AdaptiveScorer(topic) if topic and not is_own else run.spec and build_scorer(run.spec)
    if not isinstance(scorer, AdaptiveScorer):
        what = "was crawled with method=classic" if scorer else "is an archive with no topic"
        raise UserError(f"{run.path} {what}, so it has learnt nothing. Use a topic in its place.")
    # A crawl's answers are to its own question, and say nothing about another topic.
    has_answers = not (topic and run.spec) or question_of(topic) == question_of(run.spec.topic)
    judged = teach(run, scorer) if has_answers else scorer.judge(scored_pages(run, scorer), {})
    if needs_match and judged.why_nothing and scorer.model.fixed_threshold is None:
        raise UserError(
            f"No page in {run.path} matches the topic, so its model would keep nothing. "
            "Crawl further, label a page as relevant, or give sift the topic itself."
        )
    return replace(scorer.model, labels=run.labels() if has_answers else {})


def _as_labelled(url: str, label: bool | None) -> Verdict:
    return Verdict(url, 0.0, 0.0, 0.0, bool(label), "sure" if label else None)
