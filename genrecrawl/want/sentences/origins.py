"""Where the pages are to come from: hosts, authors and languages."""

import re
from dataclasses import replace

from genrecrawl.text.terms import content_words
from genrecrawl.want.sentences.lexicon import LISTED
from genrecrawl.want.sentences.limit import Limit
from genrecrawl.want.topic import ANY_LANGUAGE

_LABEL = "[a-z0-9][a-z0-9-]*"
_HOST = rf"(?<![a-z0-9.-])(?:{_LABEL})?(?:\.{_LABEL})*\.[a-z]{{2,12}}(?![a-z0-9])"


def read_hosts(limit: Limit) -> list[str]:
    hosts = [re.sub(r"^(www)?\.", "", host) for host in iter(lambda: limit.take(_HOST), "")]
    if not hosts or limit.find(r"(?<![:/])/\w"):  # a page is a place to start from, at best
        return []
    return [f"host {'!=' if limit.find(r'-site') else limit.signed('=')} {' | '.join(hosts)}"]


def read_author(limit: Limit) -> list[str]:
    name = re.search(r"(?<= )[A-ZÀ-Þ][\w.'-]*(?: [A-ZÀ-Þ][\w.'-]*)+$", limit.typed)
    return [f"author {limit.signed('=')} {name[0]}"] if name and limit.find("{by}") else []


def read_languages(limit: Limit) -> tuple[list[str], list[str]]:
    """The languages of the results, and the condition that rules some out."""
    if limit.find("{optional}|{not} {exactly}"):
        return [ANY_LANGUAGE], []
    is_welcome = limit.take("{welcome}")
    limit.take("{exactly}")
    denial = limit.find("{not}")
    at = denial.start() if denial else len(limit.text)
    wanted, denied = (_codes(replace(limit, text=t)) for t in (limit.text[:at], limit.text[at:]))
    if not denied and limit.signed("=") == "!=":  # "French excluded"
        wanted, denied = [], wanted
    if denied and not wanted:
        return [ANY_LANGUAGE], [] if is_welcome else [f"language != {' | '.join(denied)}"]
    if limit.find("{any_language}" if wanted else "{any_language}|{language}"):
        return [ANY_LANGUAGE], []
    for language in LISTED:  # "auf Deutsch" in an English sentence
        wanted = wanted or _codes(replace(limit, language=language))
    return wanted, []


def has_unknown_language(limit: Limit, codes: list[str]) -> bool:
    """Such as the second in "Spanish or Klingon"."""
    items = limit.lexicon.pattern("[,/]|{or}|{and}").sub("\n", limit.text).split("\n")
    names = [item for item in items if len(content_words(item, limit.language)) == 1]
    unknown = [
        name for name in names if not name.split()[2:] and not _codes(replace(limit, text=name))
    ]
    return ANY_LANGUAGE not in codes and bool(items[1:] and unknown)


def _codes(limit: Limit) -> list[str]:
    names = limit.lexicon.pattern("{languages}").finditer(limit.text)
    return [limit.lexicon.keys("languages", name[0])[0] for name in names]
