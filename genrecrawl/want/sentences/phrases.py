"""The kind and the subject: what a request is left with, once its limits and lists are taken."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from genrecrawl.errors import UserError
from genrecrawl.page.kinds.names import kind_likeness, kind_synonyms
from genrecrawl.text.tokens import words
from genrecrawl.want.sentences.lexicon import NOUN_FIRST, WITHOUT_SPACES
from genrecrawl.want.sentences.tagging import Tagged

# The kind of a request that names none: "shoes under $50".
_BY_FIELD = dict.fromkeys(("price", "availability", "weight"), "product")
_BY_FIELD |= dict.fromkeys(("ingredients", "yields", "total"), "recipe")
_BY_FIELD |= {"salary": "job", "posts": "forum"}
_BY_TAG = {"$": "product", "?": "forum"}
# How kind-like an unknown phrase must be: beside a kind or before "about", as a plural, or else.
_EXPECTED, _PLURAL, _SINGULAR = 0.1, 0.5, 0.95
_MOST_ALTERNATIVES = 100


def take_kinds(tagged: Tagged) -> None:
    """A noun phrase names a kind only if no preposition governs it."""
    draft = tagged.draft
    fields = [re.split("[ _]", name)[0] for name in (*draft.where, *draft.columns)]
    implied = [kind for tag, kind in _BY_TAG.items() if tag in tagged.tags]
    implied += [_BY_FIELD[field] for field in fields if field in _BY_FIELD]
    if draft.language in WITHOUT_SPACES:
        for start, end in tagged.find("K+")[-1:]:
            _take_known(tagged, start, end)
    is_free, has_noun, done = True, False, 0
    for start, end in () if draft.language in WITHOUT_SPACES else tagged.find("[WK]+[gt]?|g"):
        if start < done:
            continue
        lead, rest = tagged.tags[done:start], tagged.tags[start:]
        if opening := re.search(".*(?:[.:]|[,&][su]*[su](?=v*$)(?<!,s))", lead):
            lead, is_free, has_noun = lead[opening.end() :], is_free or not draft.kinds, False
        is_joined = bool(re.search("[&|,e]", lead) or opening)
        is_free &= not re.search("[afpwr]" if has_noun else "a", lead)
        is_free = is_free and is_joined if draft.kinds else is_free or "e" in lead
        if is_free or (draft.kinds and is_joined and re.match("W*Ka", rest)):
            # After "(" or "pages of" comes a subject, unless it is a known kind.
            is_placed = draft.kinds or not (
                has_noun or re.search("[WK].*:s*$|gps*$", tagged.tags[:start])
            )
            if not _take_known(tagged, start, end) and is_placed and not implied:
                _take_unknown(tagged, start, end)
        has_noun |= rest[0] != "g"
        done = max(end, tagged.tags.rfind("#") + 1)
    for start, end in tagged.find("#[,:s]*(m[^a.,_]*)"):  # the kind again, in other words
        tagged.retag(start, end, "#")
    tagged.tags = tagged.tags.replace("m", "e")
    draft.kinds = draft.kinds or implied[:1]


def _take_known(tagged: Tagged, start: int, end: int) -> bool:
    language = tagged.draft.language
    known = [at for at, _ in tagged.find("K", start, end)]
    head = start if language in NOUN_FIRST else start + len(tagged.tags[start:end].rstrip("gt")) - 1
    # "News Ukraine" is a request in keywords, but "job market" is a subject.
    loose = (at for at in known if language != "en" or tagged.text(at, at + 1).endswith("s"))
    if (at := head if head in known else next(loose, None)) is None:
        if not re.match("KW[ap]", tagged.tags[start:]) or tagged.text(end, end + 1) not in (
            "on",
            "about",
        ):
            return False
        at = start  # "forum chatter about"
        tagged.retag(start + 1, end, "#")
    kind, first = tagged.tokens[at].kind, at
    if at > start:
        other = tagged.tokens[at - 1].kind
        own_words = words(" ".join(kind_synonyms(kind, language)))
        if kind == "article" and other and at - 1 == start:  # "recipe posts"
            kind, first = other, start
        elif other in ("product", "article", kind) or tagged.text(at - 1, at).lower() in own_words:
            first = at - 1  # "product reviews", "technical manuals"
    tagged.draft.kinds.append(kind)
    tagged.retag(first, at + 1, "#")
    return True


def _take_unknown(tagged: Tagged, start: int, end: int) -> None:
    draft, run, rest = tagged.draft, tagged.tags[start:end], tagged.tags[end:]
    is_known_later = re.match("(.*[.:,&])?[su]+W*K(?!W)", rest)
    clause = re.match("r(?![su]*[aw])[^a.,:_]*[WK][su]*(?:pw)?", rest)
    if run.endswith("g") and clause:  # "pages where a firm presents itself"
        if run == "g" and re.fullmatch("r[sut]*[W|&]*K", clause[0]):  # "pages that give a recipe"
            return
        end += clause.end()
    elif run == "g" or run.endswith("t") or (is_known_later and not draft.kinds):
        return
    else:
        if draft.language in NOUN_FIRST:
            end = min(end, start + 2)
        else:
            start = max(start, end - 2 - run.endswith("g"))
        phrase = tagged.text(start, end)
        least = _PLURAL if draft.language != "en" or phrase.endswith("s") else _SINGULAR
        is_expected = draft.kinds or re.match("s*a", rest)
        if kind_likeness(phrase, draft.language) < (_EXPECTED if is_expected else least):
            return
        tail = re.match("ps?[WK]{1,2}(?![WK])", rest)  # "terms of service"
        if tail and len(run) == 1 and tagged.text(end, end + 1) in ("of", "de", "d'", "di"):
            end += tail.end()
    draft.kinds.append(tagged.text(start, end))
    tagged.retag(start, end, "#")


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
