"""Where the pages are to come from: hosts, languages and authors."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from genrecrawl.want.sentences.draft import GAP, NOT, WORD, Draft, Span
from genrecrawl.want.sentences.lexicon import NOUN_FIRST, WITHOUT_SPACES, is_content
from genrecrawl.want.topic import ANY_LANGUAGE

_LABEL = "[a-z0-9][a-z0-9-]*"
_HOST = rf"(?<![a-z0-9.-])(?:https?://)?(?:{_LABEL})?(?:\.{_LABEL})*\.[a-z]{{2,12}}(?![a-z0-9])/?"
_NAME_OF_A_TOOL = re.compile(r"\.[A-Z]|^\w+\.(net|io|js|py|sh|ai|md|rs)$")
# "Italian recipes" and "Spanish courses" name a subject, but "German articles" a language.
_NOT_BY_LANGUAGE = ("recipe", "course", "how-to", "product", "collection", "event", "job")


def take_hosts(draft: Draft) -> None:
    allowed: list[str] = []
    for span in draft.spans(f"{_HOST}(?:(?: (?:,|{{or}}|{{and}}|{{on_host}}))+ {_HOST})*"):
        hosts = [re.sub(r"^(https?://)?(www)?\.?|/$", "", h) for h in re.findall(_HOST, span.text)]
        if span.copy().after(r"(?<=/)\w") or not all(_suffix_finder()(h).suffix for h in hosts):
            continue
        # ASP.NET and socket.io are subjects, unless the sentence treats them as places.
        is_name = _NAME_OF_A_TOOL.search(span.typed) or span.copy().before("{about}|{with}|{for}")
        lead = span.before("{on_host}(?: (?:{on_host}|{glue}))*")
        if span.negated("=") == "!=":
            span.cut(f"host != {' | '.join(hosts)}")
        elif span.after("{things}|{pages}|domains?") or lead not in ("", "on") or not is_name:
            span.cut()
            allowed += hosts
    draft.where += [f"host = {' | '.join(allowed)}"] if allowed else []
    for span in draft.spans(rf"https?://[^\s{GAP}]+"):  # a place to start from, at best
        span.leave()


@cache
def _suffix_finder() -> Callable[[str], Any]:
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None)


def take_languages(draft: Draft) -> None:
    for span in draft.spans("(?:{in_language} )?{any_language}(?! {not} {languages})"):
        span.cut()
        draft.languages.append(ANY_LANGUAGE)
    joint = "(?: [,、]|,? (?:{or}|{and})(?: {in_language})?)"
    for span in draft.spans(f"{{languages}}(?:{joint} {{languages}})*"):
        names = draft.lexicon.pattern("{languages}").finditer(span.text)
        codes = [draft.lexicon.keys("languages", name[0])[0] for name in names]
        kind = span.kind("before" if draft.language in NOUN_FIRST else "after")
        is_compound = draft.lexicon.pattern("{speaking}").match(span.text)  # "englischsprachige"
        is_said = span.after("{language}") or span.before("{language}")
        follows_in = span.before("{in_language}")
        is_denied = span.before(rf"{NOT}|\bnon")
        is_said = is_said or (is_denied and span.before("{any_language}|{language}"))
        ends = not is_content(span.copy().after(WORD), draft.language)
        stands_alone = ends and span.copy().before(f"[(,.;:{GAP}–—-]|{{but}}")
        if (
            draft.language in WITHOUT_SPACES
            or (is_said or is_compound)
            or (follows_in and (ends or draft.language != "en"))  # not "in German cities"
            or (kind and kind not in _NOT_BY_LANGUAGE)
            or stands_alone
            or span.copy().after("{but}(?!.[a-z])")
        ):
            span.cut(*([f"language != {' | '.join(codes)}"] if is_denied else []))
            draft.languages += [ANY_LANGUAGE] if is_denied else codes


def take_authors(draft: Draft) -> None:
    """A name of two words or more. Who made a product or a song is part of the subject."""
    for span in draft.spans("{by}"):
        name = Span(draft, span.end, span.end)
        while (word := Span(draft, name.end, name.end)).after(rf"\w\.|{WORD}"):
            if not word.typed.lstrip("-")[:1].isupper():
                break
            name.cover(word)
        is_byline = " " in span.text or span.kind("before") not in ("", "product", "lyrics")
        if is_byline and " " in name.typed:
            span.cover(name)
            span.cut(f"author {span.negated('=')} {name.typed}")
