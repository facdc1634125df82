"""The whole analysis chain, set up from a user's switches and word lists."""

from collections.abc import Mapping

from genrecrawl.errors import UserError, unknown_name
from genrecrawl.published.analysis.analyzer import ALL_STEPS, LISTED_STEPS, Analyzer
from genrecrawl.published.analysis.skos import is_skos, read_skos
from genrecrawl.text.tokens import words
from genrecrawl.text.wordlists import WordList, cells
from genrecrawl.want.lists import parse_answer
from genrecrawl.want.text import read_text, shorten

ANALYSIS_ARGUMENTS = ("skip", *LISTED_STEPS, "broader")
MAX_LIST_BYTES = 10_000_000

_REPLACE = "only:"
_PAIRS = {"abbreviations": "dept. = department", "thesaurus": "car = automobile, motorcar"}


def build_analyzer(language: str, arguments: Mapping[str, str]) -> Analyzer:
    """Every step is on, but for those in `skip`, a list with commas. Other keys are ignored.

    A step with a word list takes `off`, a file that extends the list, or `only:FILE` to replace it.
    """
    skipped = set(words(arguments.get("skip", "")))
    if unknown := skipped.difference(ALL_STEPS):
        raise unknown_name("analysis step", shorten(min(unknown)), ALL_STEPS)
    lists, broader = {}, _broader_levels(arguments)
    for step in LISTED_STEPS:
        value = arguments.get(step, "").strip() or "on"
        if (switch := parse_answer(value)) is None:
            path = value.removeprefix(_REPLACE)
            if step == "thesaurus" and is_skos(path):
                lines = read_skos(path, language, broader)
            else:
                lines = _read_list(step, path)
            lists[step] = WordList(lines, replaces=value.startswith(_REPLACE))
        elif not switch:
            skipped.add(step)
    return Analyzer(language, set(ALL_STEPS) - skipped, lists)


def _broader_levels(arguments: Mapping[str, str]) -> int:
    levels = arguments.get("broader", "").strip() or "0"
    if not (levels.isdecimal() and len(levels) < 3):
        raise UserError(f"broader={shorten(levels)} is not a number of levels. Give 0, 1 or 2.")
    if int(levels) and not is_skos(arguments.get("thesaurus", "").strip()):
        raise UserError("broader= needs categories. Give thesaurus= a SKOS file (.ttl or .rdf).")
    return int(levels)


def _read_list(step: str, path: str) -> tuple[str, ...]:
    entries = []
    for number, line in enumerate(read_text(path, MAX_LIST_BYTES).split("\n"), 1):
        parts = cells(line)
        if not parts or parts[0].startswith("#"):
            continue
        if step in _PAIRS and (len(parts) < 2 or not all(map(words, parts))):
            raise UserError(
                f"{path}, line {number}: {shorten(line.strip())!r} is not an entry. "
                f"Write it as: {_PAIRS[step]}"
            )
        if step == "abbreviations" and len(parts[0].split()) > 1:
            raise UserError(
                f"{path}, line {number}: the abbreviation {shorten(parts[0])!r} has a space. "
                "Put the short form first, or list the phrase in a thesaurus."
            )
        entries.append(line.strip())
    return tuple(entries)
