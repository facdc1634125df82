"""What each method draws from the examples, and the scorer that is built from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Scorer
from genrecrawl.judge.evidence import page_text
from genrecrawl.judge.examples.by_kind import shared_kind, with_subject
from genrecrawl.judge.examples.derivation import Derivation
from genrecrawl.judge.examples.reading import clipped
from genrecrawl.judge.examples.survey import Survey
from genrecrawl.page.record import Page
from genrecrawl.published.examples import query
from genrecrawl.published.examples.vector import Centroid, VectorScorer
from genrecrawl.text.analyzer import Analyzer
from genrecrawl.text.tokens import words
from genrecrawl.want.sentences.topic import understood
from genrecrawl.want.spec import Options, Spec
from genrecrawl.want.topic import Topic

VERSION = 1
_ENOUGH_FOR_A_CUT = 3
_SUBJECT_CUT = 0.88  # higher than usual, as learnt terms are vaguer than a user's
_DESCRIPTION = "Derived from examples"


class Lesson(NamedTuple):
    spec: Spec
    report: str  # for the user


async def learn(
    base: Spec, examples: Sequence[Page], analyzer: Analyzer, survey: Survey, seeds: Sequence[str]
) -> Lesson:
    """Complete a spec that has its method and threshold, but as yet no terms."""
    if base.method == "classic":
        return await _learn_query(base, list(map(clipped, examples)), analyzer, survey)
    if kind := shared_kind(examples):
        named = Topic(kind, language=analyzer.language, description=_DESCRIPTION, kind=(kind,))
        if found := await with_subject(named, examples, survey, seeds):
            found = replace(found, name="-".join(words(" ".join([*found.content[:1], kind]))))
            found = replace(found, languages=_languages(examples, found))
            main_texts = [
                clipped(Page(page.url, page.title, page.main_text.split("\n"), page.headings))
                for page in examples
            ]
            return Lesson(
                replace(base, topic=found, examples=_stored(main_texts)), understood(found)
            )
    examples = list(map(clipped, examples))
    genre, content = await Derivation(examples, analyzer, survey).terms(seeds)
    topic = _topic(genre, content, analyzer.language)
    lines = [
        f"  {name}: {', '.join(terms) or '(none)'}"
        for name, terms in (("genre", genre), ("content", content))
    ]
    return Lesson(replace(base, topic=topic, examples=_stored(examples)), "\n".join(lines))


def example_scorer(spec: Spec) -> Scorer:
    """The scorer of a spec that `learn` made. It needs none of the user's files."""
    stored = spec.examples or {}
    if stored.get("version") != VERSION:
        raise UserError("This run's examples were stored by another version. Upgrade genrecrawl.")
    examples = [Page(**fields) for fields in stored["pages"]]
    if spec.method == "classic" and "analyzer" in stored:
        centroid = Centroid(examples, Analyzer.from_dict(stored["analyzer"]))
        return VectorScorer(centroid, spec.topic, spec.threshold)
    from genrecrawl.judge.adaptive.constants import Constants, KindConstants
    from genrecrawl.judge.adaptive.scorer import AdaptiveScorer

    constants = Constants(by_kind=KindConstants(trained_cut=_SUBJECT_CUT))
    # One or two examples gave the topic all its terms, so no other page can score as they do.
    if len(examples) < _ENOUGH_FOR_A_CUT:
        constants = Constants(example_cut=0.0)
    return AdaptiveScorer(spec.topic, spec.threshold, examples=examples, constants=constants)


async def _learn_query(
    base: Spec, examples: Sequence[Page], analyzer: Analyzer, survey: Survey
) -> Lesson:
    centroid = Centroid(examples, analyzer)
    terms = query.frequent_terms(centroid)
    means = await query.tune_length(list(terms.values()), centroid, survey)
    length = query.best_length(means)
    chosen = list(terms.values())[:length]
    # The query's terms are in nearly every result because they were asked for.
    common = analyzer.fitted(map(page_text, survey.pages)).collection.difference(terms)
    fitted = Analyzer(analyzer.language, analyzer.steps, analyzer.lists, common)
    given = base.options.to_dict()
    spec = replace(
        base,
        topic=_topic([], chosen, analyzer.language),
        options=replace(Options(heuristic="justContent", count=query.JUDGED_RESULTS), **given),
        examples=_stored(examples) | {"analyzer": fitted.to_dict()},
    )
    report = f"  query: {' '.join(chosen)}"
    if any(means.values()):
        figures = ", ".join(f"{length}: {mean:.2f}" for length, mean in means.items())
        report += f"\n  mean similarity of the results, by number of terms: {figures}"
    return Lesson(spec, report)


def _languages(examples: Sequence[Page], topic: Topic) -> tuple[str, ...]:
    """Empty if all examples are in the language of the terms."""
    found = dict.fromkeys(filter(None, [topic.language, *(page.language for page in examples)]))
    return tuple(found) if len(found) > 1 else ()


def _topic(genre: Sequence[str], content: Sequence[str], language: str) -> Topic:
    if not genre and not content:
        raise UserError(
            "The examples hold nothing but stopwords and numbers. Give pages with more text, "
            "or name the terms yourself with the genre spider."
        )
    name = "-".join(words(" ".join([*content[:1], *genre[:1]])))
    return Topic(name, tuple(genre), tuple(content), language, _DESCRIPTION)


def _stored(examples: Sequence[Page]) -> dict[str, Any]:
    pages = [
        {"url": p.url, "title": p.title, "blocks": list(p.blocks), "headings": list(p.headings)}
        for p in examples
    ]
    return {"version": VERSION, "pages": pages}
