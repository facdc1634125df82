"""The kinds of page, and the names that users give them."""

from collections.abc import Mapping

from genrecrawl.errors import unknown_name
from genrecrawl.text.plurals import singular
from genrecrawl.text.tokens import words

_SYNONYMS = {
    "article": "news, news article, news story, story, blog, blog post, post, essay",
    "recipe": "cooking recipe",
    "product": "product page",
    "collection": "category, category page, shop category, product list, catalog, catalogue",
    "listing": "index, index page, list, directory",
    "forum": "thread, forum thread, forum post, discussion, discussion thread",
    "documentation": "doc, docs, manual, reference, api reference",
    "service": "service page, landing page",
    "job": "job offer, job posting, job ad, job advert, job listing, job opening, vacancy",
    "event": "event page",
    "course": "online course, course page",
    "faq": "faqs, faq page, frequently asked questions",
    "paper": "scholarly article, research paper, scientific paper, academic paper, preprint",
}
KINDS = tuple(_SYNONYMS)
OTHER = "other"  # none of these: a home, login, legal, search or error page, for example
KIND_SYNONYMS = {
    name: kind for kind, names in _SYNONYMS.items() for name in (kind, *names.split(", "))
}


def kind_name(name: str) -> str:
    """The kind that a user means: "Recipes", "job-offer" or "JobPosting"."""
    if kind := known_kind(name):
        return kind
    raise unknown_name("kind", name, KINDS)


def known_kind(phrase: str) -> str | None:
    """The learnt kind that the whole phrase names, if any."""
    return {_key(synonym): kind for synonym, kind in KIND_SYNONYMS.items()}.get(_key(phrase))


def kind_likeness(phrase: str) -> float:
    """The probability that a phrase names a kind of page, and not a subject."""
    return float(known_kind(phrase) is not None)


def likeliest_kind(probabilities: Mapping[str, float]) -> str | None:
    """One of `KINDS`, or None if the page is more likely to be none of them."""
    likeliest = max(KINDS, key=lambda kind: probabilities.get(kind, 0.0))
    rest = sum(share for kind, share in probabilities.items() if kind not in KINDS)
    return likeliest if probabilities.get(likeliest, 0.0) > rest else None


def _key(name: str) -> str:
    return singular("".join(words(name)), "en")
