"""A user's labels on a run: which pages to ask about, and taking the answers."""

from collections.abc import Mapping

from genrecrawl.core.scoring import Judgement
from genrecrawl.learning.suggest import suggest
from genrecrawl.storage.collection import Collection
from genrecrawl.storage.judgement import judgement
from genrecrawl.storage.run import Run


def suggestions(run: Run, count: int) -> list[str]:
    """The URLs most worth judging, best first. Of a page's copies only one is asked about."""
    collection = Collection(run)
    originals = [entry.verdict for entry in collection.entries.values() if not entry.duplicate_of]
    return suggest(Judgement(collection.threshold, originals), run.labels(), count)


def apply_labels(run: Run, labels: Mapping[str, bool | None]) -> Judgement:
    """Store labels by the URLs of the run's pages, and judge again. None takes a label back."""
    run.set_labels(labels)
    return judgement(run)
