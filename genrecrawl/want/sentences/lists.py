"""The lists of a request: the columns that it wants, and what it leaves out."""

import re

from genrecrawl.page.kinds.names import KINDS
from genrecrawl.want.sentences.lexicon import is_attribute
from genrecrawl.want.sentences.tagging import Tagged

_NOUN = "[WKgtuv]+"
_COLUMN = f"(?!u){_NOUN}(?:p{_NOUN}(?=s*[,&]))?"
_OPENING = "(?:[cwde]|[.,:_&]s*u|[.,:_&]s|[:_,]|ss)[cwsu:]*"
_ENDING = "(?=[su]*(?:$|[.,:_xbrz&]|[fp]s*$)|[fp]s+[tW]?(?:$|[.,]))"
# "Shoes with name and price", and "the name and price of shoes".
_COLUMNS_LAST = re.compile(
    f"(?<=.)({_OPENING}[sd]*{_COLUMN}d?(?:[,&]+[sd]*{_COLUMN}d?){{0,40}}){_ENDING}"
)
_COLUMNS_FIRST = re.compile(f"[sucw]*?([cw]?s*{_COLUMN}(?:[,&]+s*{_COLUMN})+)[pf]")

_THING = f"(?=[WK]){_NOUN}(?:ps*{_NOUN})*"
_LEAD = "[sawfprud$gt]*?"
_UNWANTED = re.compile(
    f"x{_LEAD}{_THING}(?:(?:[,&|e:]+x?|x){_LEAD}{_THING})*|{_THING}(?:[&|]{_THING})*[sp]*X"
)
# A comma ends it unless a list goes on: "no eggs, milk or nuts", but "no eggs, with nuts".
_WANTED_AGAIN = re.compile(",[sb]*[wfapr]|,s+u|,s{2,}|&s*[wu]")


def take_columns(tagged: Tagged) -> None:
    """A list names columns if it is said to, or holds an attribute. Not "with rice and beans"."""
    draft, at = tagged.draft, 0
    while found := (not at and _COLUMNS_FIRST.match(tagged.tags)) or _COLUMNS_LAST.search(
        tagged.tags, at
    ):
        (start, end), tags = found.span(1), found[1]
        at, names = start + 1, tagged.find(_COLUMN, start, end)
        known = sum(is_attribute(tagged.text(*name), draft.language) for name in names)
        is_bare = found.re is _COLUMNS_FIRST or re.match("[,_s]|e(?!s)", tags)
        is_said = "c" in tags and not is_bare
        is_said &= bool(names[1:]) or not tagged.text(start, start + 1).endswith(("their", "its"))
        others = tagged.tags[:start] + tagged.tags[end:]
        asks_for_a_kind = "K" in tags and "K" not in others and known < len(names)
        if (
            (is_said or known > bool(is_bare))
            and re.search("[WKg$]", others)
            and not asks_for_a_kind
        ):
            if "d" in tags or all(tagged.text(n - 1, n) in ("a", "an") for n, _ in names if n):
                draft.where += [f"{_column(tagged, *name)} = *" for name in names]
            else:
                draft.columns += [tagged.text(*name) for name in names]
            tagged.retag(start, end, "_")


def take_exclusions(tagged: Tagged) -> None:
    while found := _UNWANTED.search(tagged.tags):
        start, end = found.span()
        if again := _WANTED_AGAIN.search(found[0]):
            end = start + again.start()
        kind = re.search("(?<=W)K|,[^,]*K", tagged.tags[start:end])  # "no meat recipes"
        if kind and not re.search("[WKgt]", tagged.tags[:start]):
            end = start + kind.start()
        for first, last in tagged.find(_THING, start, end):
            _exclude(tagged, first, first + len(tagged.tags[first:last].rstrip("gtuvps")))
        tagged.retag(start, end, "_")
    # "Fleisch mag ich nicht" is beyond these patterns, and must not ask for meat.
    for start, end in tagged.find("[^.,:_K]*[xX][^.,:_K]*"):
        if "W" in tagged.tags[start:end]:
            tagged.leave(start, end)


def _exclude(tagged: Tagged, start: int, end: int) -> None:
    draft, kind, fields = tagged.draft, tagged.tokens[end - 1].kind, {*tagged.fields(start, end)}
    wanted = {token.kind for token in tagged.tokens[:start]} - {""}
    if "replies" in fields:
        draft.where.append("posts = 1")
    elif fields & {"author", "price", "published", "rating"}:
        draft.where.append(f"{_column(tagged, start, end)} != *")
    elif end - start == 1 and kind in KINDS and kind not in wanted:
        draft.where.append(f"kind != {kind}")
    else:  # "no fish recipes" leaves out fish
        draft.exclude.append(tagged.text(start, end - (end - start > 1 and kind in wanted)))


def _column(tagged: Tagged, start: int, end: int) -> str:
    field = next(iter(tagged.fields(start, end)), tagged.text(start, end))
    return {"salary": "salary_min"}.get(field, field)
