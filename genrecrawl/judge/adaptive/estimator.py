"""From pages' features to their scores: `fit` on a whole run, `predict` for any pages."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from genrecrawl.judge.adaptive.boilerplate import find_boilerplate
from genrecrawl.judge.adaptive.by_kind import ByKind
from genrecrawl.judge.adaptive.by_terms import ByTerms
from genrecrawl.judge.adaptive.constants import Constants
from genrecrawl.judge.adaptive.corrections import Answers, fit_correction
from genrecrawl.judge.adaptive.inference import infer_kind, kind_in_terms, needs_its_terms
from genrecrawl.judge.adaptive.parameters import Parameters, Scores
from genrecrawl.judge.adaptive.subpages import Subpages
from genrecrawl.judge.adaptive.table import Table, read_table
from genrecrawl.judge.adaptive.terms import GENRE, Terms
from genrecrawl.judge.adaptive.weighting import TermWeighting
from genrecrawl.judge.contract import ScoredPage
from genrecrawl.want.topic import Topic


class Fit(NamedTuple):
    parameters: Parameters
    table: Table
    scores: Scores
    subpages: Subpages | None


class Estimator:
    """`boosts` multiply the weights of terms, which they name as the topic spells them."""

    def __init__(
        self, topic: Topic, constants: Constants, boosts: Mapping[str, float] | None = None
    ) -> None:
        self.topic = topic
        self.terms = terms = Terms(topic)
        self.constants = constants
        factors = np.array([(boosts or {}).get(spelling, 1.0) for spelling in terms.spellings])
        by_terms, by_kind = constants.by_terms, constants.by_kind
        weighting = TermWeighting(terms, by_terms.genre, by_terms.content, factors)
        self.by_terms = ByTerms(terms, by_terms, weighting, topic.kind)
        self.by_kind = ByKind(
            terms, by_kind, TermWeighting(terms, by_kind.genre, by_kind.content, factors)
        )

    def initial(self) -> Parameters:
        """Before any page is seen."""
        if self.topic.kind and not needs_its_terms(self.topic):
            return self.by_kind.initial(self.topic.kind, self.topic.result_languages)
        return self.by_terms.initial(self.topic.result_languages)

    def untrained(self) -> Parameters:
        """For judging pages without ever learning from them."""
        if (initial := self.initial()).kinds:
            return initial
        if not self.topic.kind and (kind := kind_in_terms(self.topic)):
            return self.by_kind.initial((kind,), self.topic.result_languages)
        return replace(initial, has_match=True, cut=self.constants.by_terms.untrained_cut)

    def read(self, parameters: Parameters, pages: Iterable[ScoredPage]) -> Table:
        weighting = self._method(parameters).weighting
        return read_table(pages, weighting, parameters.boilerplate, self.constants)

    def predict(self, parameters: Parameters, table: Table) -> Scores:
        """Each page's scores depend on that page alone."""
        return self._finish(parameters, table, self._method(parameters).predict(parameters, table))

    def fit(
        self, pages: Iterable[ScoredPage], labels: Mapping[str, bool], examples: Collection[str]
    ) -> Fit:
        """There must be a page, and `pages` is read several times.

        Examples are positives for self-training. Unlike labels they never lower the cut, as
        they were not drawn from around it.
        """
        constants, parameters = self.constants, self.initial()
        parameters.boilerplate = boilerplate = find_boilerplate(pages, constants)
        table = self.read(parameters, pages)
        if constants.infer_kind and not self.topic.kind and self.terms.genre.stop:
            genre = self.by_terms.score_lists(parameters, table)[GENRE]
            if inferred := infer_kind(self.topic, table, genre):
                parameters = self.by_kind.initial(*inferred)
                parameters.boilerplate = boilerplate
                table = self.read(parameters, pages)

        shown = dict.fromkeys(examples, True)
        known = Answers.of(table.urls, shown | _trusted(labels))
        scores, subpages = self._method(parameters).fit(parameters, table, known)
        if not parameters.kinds and len(at := Answers.of(table.urls, shown).pages):
            typical = float(np.median(scores.total[at]))
            parameters.cut = max(parameters.cut, constants.example_cut * typical)
        if len((answers := Answers.of(table.urls, _trusted(labels))).pages):
            parameters.correction = fit_correction(
                table.matrix, *scores, answers, cut=parameters.cut, constants=constants
            )
        return Fit(parameters, table, self._finish(parameters, table, scores), subpages)

    def _method(self, parameters: Parameters) -> ByKind | ByTerms:
        return self.by_kind if parameters.kinds else self.by_terms

    def _finish(self, parameters: Parameters, table: Table, scores: Scores) -> Scores:
        total = scores.total
        if parameters.correction:
            total = parameters.correction.apply(*scores, table.matrix, self.constants.label_slope)
        return Scores(total * table.is_in(parameters.languages), scores.by_list)


def _trusted(labels: Mapping[str, bool]) -> dict[str, bool]:
    """A lone "no" decides only its own page: it cannot show what the wrong pages have in common."""
    lone = sum(not relevant for relevant in labels.values()) == 1
    return {url: relevant for url, relevant in labels.items() if relevant or not lone}
