"""A run's charts and tallies, which the report and the app's overview both show."""

from genrecrawl.app.launching.messages import for_the_form
from genrecrawl.app.report import charts
from genrecrawl.app.report.tallies import VisitTally
from genrecrawl.results.collection import Collection
from genrecrawl.results.rows import scored_terms
from genrecrawl.store import history
from genrecrawl.store.run import Run
from genrecrawl.text.tokens import fold


class Figures:
    def __init__(self, run: Run, collection: Collection) -> None:
        self.counts = collection.counts()
        self.others = sum(not entry.verdict.relevant for entry in collection.entries.values())
        self.visits = VisitTally(run, {entry.url for entry in collection.results})
        self.term_lists = scored_terms(run.spec) if run.spec else {}
        self.is_by_terms = bool(run.spec and not run.spec.topic.subject)  # else by its meaning
        self.typed_terms = _typed_terms(run)
        self.stopped = for_the_form(run.get("stopped") or "")
        self.freshness = history.summary(run)
        self.harvest = self.histogram = self.plane = None
        if collection.results:
            unit = "visits" if run.spec else "records"
            self.harvest = charts.harvest_chart(self.visits.found, unit)
        verdicts = [each.verdict for each in collection.entries.values() if not each.duplicate_of]
        if run.spec and verdicts:
            topic = run.spec.topic
            self.histogram = charts.score_chart(verdicts, collection.threshold)
            if (topic.kind or topic.genre) and topic.content:
                self.plane = charts.genre_content_chart(verdicts, collection.threshold)


def _typed_terms(run: Run) -> set[str]:
    """Those that the user wrote, and not the ones learnt or added for a sentence or a kind."""
    if run.spec is None or run.get("spider") == "examples":
        return set()
    topic = run.spec.topic
    return {term for term in topic.terms if not topic.want or fold(term) in fold(topic.want)}
