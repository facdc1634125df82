"""The subject: the words that a request is left with, once all its other parts are taken."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from genrecrawl.errors import UserError
from genrecrawl.want.sentences.lexicon import WITHOUT_SPACES
from genrecrawl.want.sentences.tagging import Tagged

_MOST_ALTERNATIVES = 100


def take_subject(tagged: Tagged) -> None:
    """From the clause that asks; from the others only if that one has none."""
    for start, end in tagged.find("(?<![aWK])W(?![WK])"):  # "with lots of replies"
        if {"replies", "ingredients"} & {*tagged.fields(start, end)}:
            tagged.leave(start, end)
    for at, _ in tagged.find("(?<![aWK])K(?![WK])"):  # "threads on forums"
        if tagged.tokens[at].kind in tagged.draft.kinds:
            tagged.retag(at, at + 1, "s")
    clauses = tagged.find(r"[^.]+(?:\.+[sb,]*[e|r_][^.]*)*")
    asking = [c for c in clauses if re.search("#|[gt].*a", tagged.tags[c[0] : c[1]])]
    groups = [group for clause in asking for group in _groups(tagged, *clause)]
    is_enough = bool(groups)
    for clause in clauses:
        if clause not in asking and (more := list(_groups(tagged, *clause))):
            if is_enough:
                tagged.leave(*clause)
            else:
                groups += more
    if prod(map(len, groups)) > _MOST_ALTERNATIVES:
        raise UserError("The sentence has too many alternatives. Write a topic file instead.")
    for (_, first), *others in product(*groups) if groups else ():
        tagged.draft.subject.append(" ".join([first, *(" ".join(o).strip() for o in others)]))


def _groups(tagged: Tagged, start: int, end: int) -> Iterator[list[tuple[str, str]]]:
    """Alternatives, each with the preposition before it. One of each group must hold."""
    group: list[tuple[str, str]] = []
    opening, done = "", start
    for first, last in tagged.find("[WK]+", start, end):
        lead, text = tagged.tags[done:first], tagged.text(first, last)
        # "With chicken and rice" asks for both, "about cats and dogs" for either.
        is_both = "&" in lead and "," not in lead and re.search("[wr][sud]*$", opening)
        marks = tagged.find(
            "(&)" if is_both else "(w)s*$" if "#" in lead else "([fpw])s*$", done, first
        )
        link = (
            tagged.text(*marks[0]) if marks and tagged.draft.language not in WITHOUT_SPACES else ""
        )
        is_adjective = lead == "," and len(group) == 1 and re.match("[WK]*#", tagged.tags[first:])
        is_apart = re.search("[#_rb]", lead) and not re.search("[|e]|&.*#|#[&,]", lead)
        is_joined = re.search("[|&e:]|,(?![sb]*[afw])", lead)
        done = last
        if (
            not group
            or is_both
            or is_adjective
            or is_apart
            or (not is_joined and re.search("[afw]", lead))
        ):
            yield from [group] if group else []
            group, opening = [(link, text)], opening if is_both else lead
        elif is_joined:
            group.append((group[0][0], text))
        else:
            group[-1] = (group[-1][0], " ".join(filter(None, [group[-1][1], link, text])))
    yield from [group] if group else []
