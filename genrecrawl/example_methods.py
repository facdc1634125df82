"""What each method draws from the examples, and the scorer that is built from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from genrecrawl.errors import UserError
from genrecrawl.judge.contract import Scorer
from genrecrawl.judge.examples import lesson
from genrecrawl.judge.examples.reading import clipped
from genrecrawl.judge.examples.survey import Survey
from genrecrawl.page.record import Page
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.evidence import page_text
from genrecrawl.published.examples import query
from genrecrawl.published.examples.vector import Centroid, VectorScorer
from genrecrawl.published.thresholds import as_rule
from genrecrawl.text.tokens import words
from genrecrawl.want.request import understood
from genrecrawl.want.spec import Options, Spec
from genrecrawl.want.topic import Topic

VERSION = 1
_DESCRIPTION = "Derived from examples"


class Lesson(NamedTuple):
    spec: Spec
    report: str  # for the user


async def learn(base: Spec, examples: Sequence[Page], analyzer: Analyzer, survey: Survey) -> Lesson:
    """Complete a spec that has its method and threshold, but as yet no terms."""
    if base.method == "classic":
        return await _learn_query(base, list(map(clipped, examples)), analyzer, survey)
    kind, language = lesson.shared_kind(examples), analyzer.language
    stored: dict[str, Any] = {"version": VERSION, "pages": list(map(_essentials, examples))}
    examples = [Page(**fields) for fields in stored["pages"]]
    direction = lesson.direction_of(lesson.meanings_of(examples), kind)
    genre, content = ([], []) if kind else lesson.genre_and_content(examples, language)
    if genre:
        topic = replace(
            _topic(content or genre, language), genre=tuple(genre), content=tuple(content)
        )
    elif kind and not lesson.has_subject(direction):
        topic = Topic(kind, language=language, description=_DESCRIPTION)
    else:
        shared = lesson.shared_words(examples, direction, language)
        topic = _topic([word for word in shared if analyzer.tokens(word)], language)
    languages = tuple(dict.fromkeys(filter(None, [language, *(p.language for p in examples)])))
    topic = replace(
        topic, kind=(kind,) if kind else (), languages=languages if languages[1:] else ()
    )
    return Lesson(replace(base, topic=topic, examples=stored), understood(topic))


def example_scorer(spec: Spec) -> Scorer:
    """The scorer of a spec that `learn` made. It needs none of the user's files."""
    stored = spec.examples or {}
    if stored.get("version") != VERSION:
        raise UserError("This run's examples were stored by another version. Upgrade genrecrawl.")
    examples = [Page(**fields) for fields in stored["pages"]]
    if spec.method == "classic" and "analyzer" in stored:
        centroid = Centroid(examples, Analyzer.from_dict(stored["analyzer"]))
        return VectorScorer(centroid, spec.topic, spec.threshold)
    from genrecrawl.judge.scorer import AdaptiveScorer

    topic, direction = spec.topic, None
    examples = [page.replace(language=page.language or topic.language) for page in examples]
    # One example cannot show what the wanted pages share, so its words alone count.
    is_by_terms = topic.genre and not topic.kind
    if topic.terms and not (topic.subject or is_by_terms) and len(examples) > 1:
        direction = lesson.direction_of(lesson.meanings_of(examples), next(iter(topic.kind), None))
    return AdaptiveScorer(topic, as_rule(spec.threshold), examples=examples, direction=direction)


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
        topic=_topic(chosen, analyzer.language),
        options=replace(Options(heuristic="justContent", count=query.JUDGED_RESULTS), **given),
        examples=_stored(examples) | {"analyzer": fitted.to_dict()},
    )
    report = f"  query: {' '.join(chosen)}"
    if any(means.values()):
        figures = ", ".join(f"{length}: {mean:.2f}" for length, mean in means.items())
        report += f"\n  mean similarity of the results, by number of terms: {figures}"
    return Lesson(spec, report)


def _topic(content: Sequence[str], language: str) -> Topic:
    if not content:
        raise UserError(
            "The examples hold nothing but stopwords and numbers. Give pages with more text, "
            "or name the terms yourself with the genre spider."
        )
    return Topic("-".join(words(content[0])), (), tuple(content), language, _DESCRIPTION)


def _essentials(page: Page) -> dict[str, Any]:
    """What the adaptive judge reads of an example, as JSON data."""
    main = clipped(Page(page.url, page.title, page.main_text.split("\n"), page.headings))
    fields = {name: page.fields.get(name) for name in ("headline", "tags")}
    fields["data"] = {"ingredients": (page.fields.get("data") or {}).get("ingredients")}
    [stored] = _stored([main])["pages"]
    return {**stored, "language": page.language, "kinds": dict(page.kinds), "fields": fields}


def _stored(examples: Sequence[Page]) -> dict[str, Any]:
    pages = [
        {"url": p.url, "title": p.title, "blocks": list(p.blocks), "headings": list(p.headings)}
        for p in examples
    ]
    return {"version": VERSION, "pages": pages}
