"""A page's kind and language, each worked out once and kept on the page."""

from collections.abc import Mapping

from genrecrawl.page.document import Document
from genrecrawl.page.kinds.features import features_of
from genrecrawl.page.kinds.model import KindModel, shipped_model
from genrecrawl.page.kinds.names import KINDS, OTHER
from genrecrawl.page.kinds.rules import kind_by_rule
from genrecrawl.page.record import Page, kept_on_page
from genrecrawl.text.language import detect_language

_RULE_PROBABILITY = 0.9


@kept_on_page
def kind_probabilities(page: Page) -> Mapping[str, float]:
    """The probability of each of `KINDS` and of `OTHER`. They add up to 1."""
    document = page if isinstance(page, Document) else Document.without_markup(page, {})
    features = features_of(document)
    found = dict.fromkeys((*KINDS, OTHER), 0.0) | model_for(page.url).probabilities(features)
    if ruled := kind_by_rule(document, features):
        found = {kind: (1 - _RULE_PROBABILITY) * share for kind, share in found.items()}
        found[ruled] += _RULE_PROBABILITY
    return found


def page_kind(page: Page) -> str | None:
    """The likeliest kind, or None for a page that is none of them."""
    probabilities = kind_probabilities(page)
    kind = max(probabilities, key=probabilities.__getitem__)
    return None if kind == OTHER else kind


@kept_on_page
def page_language(page: Page) -> str | None:
    """The ISO 639-1 code of the title and main text, or None if nothing tells."""
    declared = None
    if isinstance(page, Document):
        root = page.tree.root
        declared = (root and root.attrs.get("lang")) or page.headers.get("content-language")
    return detect_language(f"{page.title}\n{page.main_text}", declared)


def recall_kind(page: Page, probabilities: Mapping[str, float], language: str | None) -> None:
    """Take what was worked out for this page earlier, in place of doing it again."""
    vars(page).update(kind_probabilities=probabilities, page_language=language)


def model_for(url: str) -> KindModel:
    """Benchmarks replace this, to judge each page by a model that never saw its site."""
    return shipped_model()
