"""Where the pages are to come from: hosts, authors and languages."""

import re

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
    names = iter(lambda: limit.take("{languages}"), "")
    codes = [limit.lexicon.keys("languages", name)[0] for name in names]
    if codes and limit.signed("=") == "!=" and not limit.find("{not} {exactly}"):
        return [ANY_LANGUAGE], [f"language != {' | '.join(codes)}"]
    is_any = limit.find("{any_language}|{not} {exactly}" if codes else "{any_language}|{language}")
    return [ANY_LANGUAGE] if is_any else codes, []
