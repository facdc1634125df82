"""Where the pages are to come from: hosts, authors and languages."""

import re

from genrecrawl.text.tokens import FoldedText
from genrecrawl.want.sentences.lexicon import lexicon
from genrecrawl.want.sentences.limit import Limit
from genrecrawl.want.sentences.tagger import Role, Stretch
from genrecrawl.want.topic import ANY_LANGUAGE

_LABEL = "[a-z0-9][a-z0-9-]*"
_HOST = rf"(?<![a-z0-9.-])(?:{_LABEL})?(?:\.{_LABEL})*\.[a-z]{{2,12}}(?![a-z0-9])"
_LANGUAGES = "{languages}(?:(?:,| {or}| {and}) {languages})*"
_IN = r"\b(?:in(?: het)?|en|em|auf|pa|po|на)\b"
_NAMED_LANGUAGE = (
    f"(?:{_IN} )?(?:{{any_language}}|{_LANGUAGES} {{language}})"
    f"|(?:{{not}} )?(?:written )?{_IN} {_LANGUAGES}(?= (?:{{exactly}} )?(?:$|[,.;)]))"
)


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


def with_languages(stretches: list[Stretch], sentence: str, language: str) -> list[Stretch]:
    """A language applies even if the tagger left it in a description, a wish or chatter."""
    folded = FoldedText(sentence)
    for found in lexicon(language).pattern(_NAMED_LANGUAGE).finditer(folded.folded):
        start, end = map(folded.offset, found.span())
        around = [each for each in stretches if each.start < end and start < each.end]
        if all(each.role in (Role.DESCRIPTION, Role.WISH) for each in around):
            rest = [each._replace(end=start) for each in around if each.start < start]
            rest += [each._replace(start=end) for each in around if end < each.end]
            kept = [each for each in stretches if each not in around]
            stretches = sorted(
                [*kept, *rest, Stretch(Role.LANGUAGE, start, end)], key=lambda s: s.start
            )
    return stretches
