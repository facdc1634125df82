"""A sentence's topic, with the terms that some first pages teach."""

from collections.abc import Iterable, Sequence
from itertools import islice

from genrecrawl.judge.examples.survey import Survey
from genrecrawl.judge.subjects.expansion import expand
from genrecrawl.judge.subjects.glossary import first_terms
from genrecrawl.judge.subjects.hub import open_encoder
from genrecrawl.judge.subjects.sampling import KindSample
from genrecrawl.judge.subjects.table import Passage, is_candidate
from genrecrawl.page.record import Page
from genrecrawl.store.run import Run
from genrecrawl.terminal import counted, tell
from genrecrawl.want.sentences.topic import (
    has_only_its_own_words,
    topic_from_sentence,
    understood,
)
from genrecrawl.want.topic import Topic

_MOST_PAGES, _MOST_CANDIDATES = 5_000, 800


def wanted_topic(run: Run | None, sentence: str, kind: str = "", language: str = "") -> Topic:
    """The run's own topic if it was made from this sentence, so that its labels count."""
    own = run.spec.topic if run and run.spec else None
    if own and own.want == " ".join(sentence.split()) and not (kind or language):
        tell(f"Understood:\n{understood(own)}")
        return own
    topic = topic_from_sentence(sentence, kind, language)
    tell(f"Understood:\n{understood(topic)}")
    return learn_from_pages(topic, run.pages()) if run else topic


def learn_from_pages(topic: Topic, pages: Iterable[Page], model: str | None = None) -> Topic:
    """Reads only the first pages, and none unless the subject is just as the sentence gave it."""
    if not has_only_its_own_words(topic):
        return topic
    encoder = open_encoder(model)
    candidates = (page for page in islice(pages, _MOST_PAGES) if is_candidate(page, topic))
    passages = list(map(Passage.of, islice(candidates, _MOST_CANDIDATES)))
    return _reported(expand(topic, passages, encoder), len(passages))


async def learn_from_search(
    topic: Topic, survey: Survey, seeds: Sequence[str], model: str | None
) -> Topic:
    encoder, sample = open_encoder(model), KindSample(topic, survey)
    first = first_terms(topic)
    await sample.add_about(first)
    await sample.add_any_subject()
    await sample.add_around(seeds)
    learnt = expand(topic, sample.passages, encoder)
    # Words of another language find few pages, so the pages' own words get their turn.
    if new := [term for term in learnt.content if term not in first]:
        await sample.add_about(new)
        learnt = expand(topic, sample.passages, encoder)
    return _reported(learnt, len(sample.passages))


def _reported(topic: Topic, pages: int) -> Topic:
    tell(f"Terms, after {counted(pages, 'page')} of that kind: {', '.join(topic.content)}")
    return topic
