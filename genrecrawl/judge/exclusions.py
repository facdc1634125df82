"""What a request leaves out: pages that are about a thing, or list it as an ingredient."""

import numpy as np

from genrecrawl.judge import subjects
from genrecrawl.judge.facets import Phrases
from genrecrawl.judge.features import Zone
from genrecrawl.judge.learning import Floats, logistic
from genrecrawl.judge.matching import Batch, Matcher
from genrecrawl.want.topic import Topic

# How a page says that it lacks the thing, which is no reason to leave it out.
_DENIALS = (
    *("{} free", "no {}", "without {}", "{} frei", "ohne {}", "sans {}"),
    *("sin {}", "sem {}", "senza {}", "zonder {}", "без {}"),
)


class Exclusions(Phrases):
    """All fish is much like salmon. So its network also sees what sets each thing apart from the
    subject, and has learnt only from pages that are on the subject."""

    name = "exclusion"

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic.exclude, topic.language)
        self._beside = Matcher([" ".join(topic.subject or topic.content), *topic.exclude])
        self._denied = Matcher([form.format(each) for each in topic.exclude for form in _DENIALS])

    def inputs(self, batch: Batch) -> Floats:
        placed = self._beside.placed
        subject, things = placed.vectors[..., :1, :], placed.vectors[..., 1:, :]
        alike = (subject * things).sum(axis=-1).reshape(-1, len(self.wordings)).mean(axis=0)
        cosines = 3 * subjects.space().cosines(batch.subjects, placed, batch.urls)
        apart = (cosines[:, 1:] - alike * cosines[:, :1]) / np.sqrt(1.05 - alike**2)
        beside = np.stack(np.broadcast_arrays(apart, 2 * alike, cosines[:, :1]), axis=-1)
        return np.concatenate([super().inputs(batch), beside], axis=-1)

    def by_phrase(self, batch: Batch) -> Floats:
        """By page and thing, the probability that the page has it."""
        counts = self._beside.counts(batch)[:, 1:]
        denials = self._denied.counts(batch).reshape(*counts.shape[:2], -1, len(Zone)).sum(axis=2)
        is_named = (counts - denials)[..., [Zone.HEADLINE, Zone.INGREDIENTS]].max(axis=2) > 0
        found = logistic(self.first(batch)[..., 0]) * ~denials.any(axis=2)
        return np.asarray(np.maximum(found, is_named))
