"""Refinement that does no harm."""

from collections import Counter
from collections.abc import Iterable

from genrecrawl.core.evidence import page_text
from genrecrawl.core.page import Page
from genrecrawl.core.topic import Topic
from genrecrawl.refinement.changes import SIDES, Change, Refinement, apply, terms_of
from genrecrawl.text.plurals import plural, singular
from genrecrawl.text.tokens import words


def refine_automatically(topic: Topic, pages: Iterable[Page]) -> Refinement:
    """Add the other number of a term where several pages use it."""
    used = Counter(word for page in pages for word in set(words(page_text(page))))
    changes = [
        Change(side, "add", form, f"{used[form]} pages use this form of {term!r}")
        for side in SIDES
        for term in terms_of(topic, side)
        for form in (singular(term, topic.language), plural(term, topic.language))
        if form not in topic.terms and used[form] >= 3
    ]
    return apply(topic, changes, "The evidence is too weak to change a term.")
