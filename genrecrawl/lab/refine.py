"""The strategies of `refine`, by name."""

from collections.abc import Iterable
from typing import Any

from genrecrawl.errors import unknown_name
from genrecrawl.lab.auto_refine import refine_automatically
from genrecrawl.page.record import Page
from genrecrawl.published.refinement.changes import Refinement
from genrecrawl.published.refinement.matrix import refine_by_matrix
from genrecrawl.published.refinement.pln import refine_by_pln
from genrecrawl.want.topic import Topic

STRATEGIES = ("auto", "matrix", "pln")


def refine(topic: Topic, pages: Iterable[Page], strategy: str, **options: Any) -> Refinement:
    """`matrix` reads the first pages, which should be seeds; `auto` reads all; `pln` none."""
    match strategy:
        case "auto":
            return refine_automatically(topic, pages, **options)
        case "matrix":
            return refine_by_matrix(topic, pages, **options)
        case "pln":
            return refine_by_pln(topic, **options)
    raise unknown_name("refinement", strategy, STRATEGIES)
