"""The kinds of page that a request asks for: known ones by name, and others in its own words."""

import re
from collections.abc import Iterator

from genrecrawl.page.kinds.names import kind_likeness, kind_synonyms, known_kind
from genrecrawl.text.tokens import words
from genrecrawl.text.vectors import Vectors
from genrecrawl.want.sentences.lexicon import NOUN_FIRST, WITHOUT_SPACES
from genrecrawl.want.sentences.roles import NAMES, OTHER, descriptions, meant_kind
from genrecrawl.want.sentences.tagging import Range, Tagged

# The kind of a request that names none: "shoes under $50".
_BY_FIELD = dict.fromkeys(("price", "availability", "weight"), "product")
_BY_FIELD |= dict.fromkeys(("ingredients", "yields", "total"), "recipe")
_BY_FIELD |= {"salary": "job", "posts": "forum"}
_BY_TAG = {"$": "product", "?": "forum"}
_NEW_CLAUSE = re.compile(".*(?:[.:]|[,&][su]*[su](?=v*$)(?<!,s))")  # "..., so I need"
_EXPECTED, _LIKELY, _SURE = 0.1, 0.5, 0.7
_LONGEST_WORDING = 200  # characters


def take_descriptions(tagged: Tagged, roles: Vectors) -> list[Range]:
    """Words that only describe the kind are no subject, column or exclusion."""
    found = descriptions(tagged, roles)
    for start, end in found:
        tagged.retag(start, end, "_")
    return found


def take_kinds(tagged: Tagged, roles: Vectors, described: list[Range]) -> None:
    draft = tagged.draft
    fields = [re.split("[ _]", name)[0] for name in (*draft.where, *draft.columns)]
    implied = [kind for tag, kind in _BY_TAG.items() if tag in tagged.tags]
    implied += [_BY_FIELD[field] for field in fields if field in _BY_FIELD]
    for start, end, is_leading in _ungoverned(tagged):
        if not _take_known(tagged, roles, start, end) and is_leading and not implied:
            _take_unknown(tagged, roles, start, end)
    _refine(tagged, described)
    for start, end in tagged.find("#[,:s]*(m[^a.,_]*)"):  # the kind again, in other words
        tagged.leave(start, end)
    tagged.tags = tagged.tags.replace("m", "e")
    draft.kinds = draft.kinds or implied[:1]


def _refine(tagged: Tagged, described: list[Range]) -> None:
    """A description tells which articles or pages are meant. It is reported in any case."""
    draft = tagged.draft
    said = [tagged.text(*stretch).strip(" ,:(") for stretch in described]
    start, end = described[0] if described else (0, 0)
    tags = "".join(token.tag for token in tagged.tokens[start:end])
    end = start + len(tags.partition("x")[0].rstrip(",:&b"))  # without its "not ..."
    name = " ".join(draft.kinds)
    is_unlisted = len(draft.kinds) == 1 and not known_kind(name)
    if end > start and (is_unlisted or name in ("", "article")):
        kind, share = meant_kind(f"{name * is_unlisted} {tagged.text(start, end)}")
        if share > _SURE and kind != "other":
            draft.kinds, said = [kind], [name] * is_unlisted + said
        elif not name and (implied := re.search("[$?]", tags[: end - start])):
            draft.kinds, said = [_BY_TAG[implied[0]]], said[1:]
        elif not name and tags.startswith("r") and tagged.tags[:start].endswith("g"):
            end += tagged.tags.startswith("w", end)  # "terms of use"
            draft.kinds = [tagged.text(start - 1, end)[:_LONGEST_WORDING]]  # "pages where..."
            tagged.retag(start - 1, start, "#")
        elif not name:  # with no kind to describe, they are the subject after all
            for at in (at for stretch in described for at in range(*stretch)):
                tagged.retag(at, at + 1, tagged.tokens[at].tag)
            return
    draft.not_applied += [text for text in said if text not in " ".join(draft.kinds)]


def _ungoverned(tagged: Tagged) -> Iterator[tuple[int, int, bool]]:
    """The noun phrases that no preposition governs, and whether each leads or joins a kind."""
    if tagged.draft.language in WITHOUT_SPACES:
        yield from ((*last, False) for last in tagged.find("K+")[-1:])
        return
    is_free, has_noun, done = True, False, 0
    for start, end in tagged.find("[WK]+[gt]?|g"):
        if start < done:
            continue
        lead, has_kind = tagged.tags[done:start], bool(tagged.draft.kinds)
        if new_clause := _NEW_CLAUSE.match(lead):
            lead, is_free, has_noun = lead[new_clause.end() :], is_free or not has_kind, False
        is_joined = bool(re.search("[&|,e]", lead) or new_clause)
        is_free &= not re.search("[afpwrm]" if has_noun else "a", lead)
        is_free = is_free and is_joined if has_kind else is_free or "e" in lead
        is_second_request = has_kind and is_joined and re.match("W*Ka", tagged.tags[start:])
        if is_free or is_second_request:
            is_inside = has_noun or re.search("[WK].*:s*$|gps*$", tagged.tags[:start])  # "pages of"
            yield start, end, has_kind or not is_inside
        has_noun |= tagged.tags[start] != "g"
        done = max(end, tagged.tags.rfind("#") + 1)


def _take_known(tagged: Tagged, roles: Vectors, start: int, end: int) -> bool:
    language = tagged.draft.language
    known = [at for at, _ in tagged.find("K", start, end)]
    head = start if language in NOUN_FIRST else start + len(tagged.tags[start:end].rstrip("gt")) - 1
    # "News Ukraine" is a request in keywords, but "job market" is a subject.
    loose = (at for at in known if language != "en" or tagged.text(at, at + 1).endswith("s"))
    if (at := head if head in known else next(loose, None)) is None:
        is_asked = re.match("KW[ap]", tagged.tags[start:])
        if not is_asked or tagged.text(end, end + 1) not in ("on", "about"):
            return False
        at = start  # "forum chatter about"
        tagged.retag(start + 1, end, "#")
    if roles[at, OTHER] > _SURE:  # "public opinion"
        return False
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


def _take_unknown(tagged: Tagged, roles: Vectors, start: int, end: int) -> None:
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
        head = start if draft.language in NOUN_FIRST else end - 1
        if draft.language in NOUN_FIRST:
            end = min(end, start + 2)
        else:
            start = max(start, end - 2 - run.endswith("g"))
        phrase = tagged.text(start, end)
        is_plural = draft.language != "en" or phrase.endswith("s")
        is_expected = (draft.kinds and phrase.endswith("s")) or re.match("s*a", rest)
        least = _EXPECTED if is_expected else _LIKELY if is_plural else 1
        # A kind's name takes all its words from the subject, so one doubtful word spoils it.
        is_named = roles[start:end, NAMES].min() > (_LIKELY if rest[:1] in "_" else 1)
        is_like = kind_likeness(phrase, draft.language) >= least
        if not (is_named or (is_like and (run.endswith("g") or roles[head, NAMES] > _LIKELY))):
            return
        tail = re.match("ps?[WK]{1,2}(?![WK])", rest)  # "terms of service"
        is_of = tail and tagged.text(end, end + 1) in ("of", "de", "d'", "di")
        if tail and is_of and len(run) == 1 and roles[end + tail.end() - 1, OTHER] < _LIKELY:
            end += tail.end()
        elif len(run) == 1 and re.match("&W(?![WKp])", rest):  # "terms and conditions"
            end += 2
    draft.kinds.append(tagged.text(start, end))
    tagged.retag(start, end, "#")
