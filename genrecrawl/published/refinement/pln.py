"""Refinement by language processing, applied alike to terms and pages (Costa 2017, section 3.2)."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.refinement.changes import SIDES, Change, Refinement, apply, terms_of
from genrecrawl.want.topic import Topic

STEPS = ("stopwords", "stem", "plural")
COMBINATIONS = [steps for size in (1, 2, 3) for steps in combinations(STEPS, size)]


def refine_by_pln(topic: Topic, steps: Iterable[str] = STEPS) -> Refinement:
    """The topic records the steps and keeps its spelling, as a search engine wants whole words."""
    chosen = {step.strip().lower() for step in steps} - {""}
    for step in sorted(chosen.difference(STEPS)):
        raise unknown_name("step", step, STEPS)
    if not chosen:
        raise UserError(f"No step was named. Give one or more of: {', '.join(STEPS)}.")
    refined = replace(topic, analysis=tuple(step for step in STEPS if step in chosen))
    before, after = Analyzer.of(topic), Analyzer.of(refined)
    if not any(after.tokens(term) for term in topic.terms):
        raise UserError("Every term is a stopword. Leave out that step, or add other terms.")

    changes = []
    for side in SIDES:
        firsts: dict[str, str] = {}
        for term in terms_of(topic, side):
            reading = " ".join(after.tokens(term))
            if not reading:
                changes.append(Change(side, "remove", term, "it has only stopwords"))
            elif firsts.setdefault(reading, term) != term:
                reason = f"it is now matched as {reading!r}, as is {firsts[reading]!r}"
                changes.append(Change(side, "remove", term, reason))
            elif reading != " ".join(before.tokens(term)):
                changes.append(Change(side, "reread", term, f"it is now matched as {reading!r}"))
    return apply(refined, changes, "The terms read as before; pages now go through the same steps.")
