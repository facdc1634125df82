"""The kinds of page, and the names that users give them."""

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
    kinds = {_key(synonym): kind for synonym, kind in KIND_SYNONYMS.items()}
    if _key(name) not in kinds:
        raise unknown_name("kind", name, KINDS)
    return kinds[_key(name)]


def _key(name: str) -> str:
    return singular("".join(words(name)), "en")
