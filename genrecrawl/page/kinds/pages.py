"""How likely a page is to be of each kind."""

from collections.abc import Mapping

from genrecrawl.page.document import Document
from genrecrawl.page.kinds.features import features_of, glance_features
from genrecrawl.page.kinds.model import KindModel, shipped_model
from genrecrawl.page.kinds.names import PAGE_KINDS
from genrecrawl.page.kinds.rules import kind_by_rule

_RULE_PROBABILITY = 0.9


def kind_probabilities(document: Document) -> Mapping[str, float]:
    """The probability of each of `PAGE_KINDS`. They add up to 1."""
    features = features_of(document)
    found = dict.fromkeys(PAGE_KINDS, 0.0) | model_for(document.url).probabilities(features)
    if ruled := kind_by_rule(document, features):
        found = {kind: (1 - _RULE_PROBABILITY) * share for kind, share in found.items()}
        found[ruled] += _RULE_PROBABILITY
    return found


def rough_kind_probabilities(document: Document) -> Mapping[str, float]:
    """For the first look: good enough to tell which kinds a page is not."""
    return model_for(document.url).probabilities(glance_features(document), "glance")


def model_for(url: str) -> KindModel:
    """Benchmarks replace this, to judge each page by a model that never saw its site."""
    return shipped_model()
