"""What a request leaves out: pages that are about a thing, or list it as an ingredient."""

from collections.abc import Sequence

import numpy as np

from genrecrawl.judge.facets import Phrases
from genrecrawl.judge.features import Zone
from genrecrawl.judge.learning import Floats, logistic
from genrecrawl.judge.matching import NEAR_FIRST, NEAR_LISTED, Batch, Matcher

# How a page says that it lacks the thing, which is no reason to leave it out.
_DENIALS = (
    *("{} free", "no {}", "without {}", "{} frei", "ohne {}", "sans {}"),
    *("sin {}", "sem {}", "senza {}", "zonder {}", "без {}"),
)
# The cosine from which an ingredient is a sort of the thing, as pork is of meat, give or take.
_A_SORT_OF_IT, _DOUBT = 0.53, 0.025


class Exclusions:
    def __init__(self, phrases: Sequence[str], language: str) -> None:
        self.phrases = phrases
        self._about, self._listed = Phrases(phrases, language), Matcher(phrases)
        self._denied = Matcher([form.format(phrase) for phrase in phrases for form in _DENIALS])

    def chances(self, batch: Batch) -> Floats:
        """That a page has any of the things."""
        return np.asarray(self.by_phrase(batch).max(axis=1))

    def by_phrase(self, batch: Batch) -> Floats:
        counts, bounds = self._listed.counts(batch), batch.heads["bounds"]
        denials = self._denied.counts(batch).reshape(*counts.shape[:2], -1, len(Zone)).sum(axis=2)
        has_ingredients = (bounds[:, Zone.LEAD] > bounds[:, Zone.INGREDIENTS])[:, None]
        is_named = (counts - denials)[..., [Zone.HEADLINE, Zone.INGREDIENTS]].max(axis=2) > 0
        nearest = self._listed.measure(batch)[..., [NEAR_LISTED, NEAR_FIRST]].max(axis=2)
        is_near = logistic((nearest - _A_SORT_OF_IT) / _DOUBT)
        about = logistic(self._about.first(batch)[..., 0])
        found = np.maximum(about, is_near * has_ingredients) * ~denials.any(axis=2)
        return np.asarray(np.maximum(found, is_named))
