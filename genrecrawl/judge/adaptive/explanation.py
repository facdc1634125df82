"""The adaptive scorer's account of one page, and of a run that has no results."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from genrecrawl.judge.adaptive.batch import Batch, Integers
from genrecrawl.judge.adaptive.boilerplate import among, counted_blocks
from genrecrawl.judge.adaptive.estimator import Fit
from genrecrawl.judge.adaptive.excerpt import HEADING, PATH, TITLE, read_page
from genrecrawl.judge.adaptive.features import block_key, site_key, unscored
from genrecrawl.judge.adaptive.parameters import Parameters
from genrecrawl.judge.adaptive.terms import CONTENT, GENRE, Terms
from genrecrawl.judge.contract import Evidence
from genrecrawl.judge.page_kind import COLUMNS
from genrecrawl.page.record import Page
from genrecrawl.text.language import LANGUAGES

SNIPPET_LENGTH = 240  # characters
_SNIPPET_REACH = 12_000  # characters from the start of the exported text
_SNIPPET_LEAD = 60  # characters before a term
_MOST_TRIED = 40  # terms around which a passage is tried
_SOME_CONTENT = 0.3  # a content score that is more than a passing mention
_LAST_PART_WORD = re.compile(r"\s\S{0,30}$")


def explain(page: Page, terms: Terms, parameters: Parameters) -> Evidence:
    batch = Batch([unscored(read_page(page), terms)])
    counts = counted_blocks(batch, ~among(batch.keys, parameters.boilerplate), terms)
    counted: Counter[int] = Counter()
    ignored: Counter[int] = Counter()
    places: dict[int, dict[str, None]] = {TITLE: {}, HEADING: {}, PATH: {}}
    for term, block in zip(batch.terms.tolist(), batch.block_of_hit.tolist(), strict=True):
        role = int(batch.roles[block])
        own = counts[block] and (batch.main[block] or terms.list_of[term] == GENRE)
        if role != PATH:
            (counted if own else ignored)[term] += 1
        if own and role in places:
            places[role][terms.spellings[term]] = None

    def spelt(some: slice) -> dict[str, int]:
        return {terms.spellings[t]: counted[t] for t in range(len(terms))[some] if t in counted}

    genre, content = spelt(terms.genre), spelt(terms.content)
    reasons = list(_kind_and_language(page, parameters))
    for name, some, found in ("genre", terms.genre, genre), ("content", terms.content, content):
        if some.stop > some.start:
            reasons.append(f"It has {len(found)} of the {some.stop - some.start} {name} terms.")
    for role, place in (TITLE, "title"), (HEADING, "headings"), (PATH, "URL"):
        if places[role]:
            reasons.append(f"In its {place}: {', '.join(places[role])}.")
    if menu := [terms.spellings[term] for term in ignored if term not in counted]:
        reasons.append(f"Only in menus or repeated text, so all but ignored: {', '.join(menu)}.")
    first = "kind" if parameters.kinds else "genre"
    reasons.append(
        f"The score needs both {first} and content, and rises if it is like the best pages."
    )
    snippet = _snippet(page, terms, parameters.boilerplate)
    return Evidence(genre, content, list(places[PATH]), snippet, reasons)


def why_nothing(fit: Fit, terms: Terms) -> str:
    """The first demand that no page meets, and what to do about it."""
    parameters, table, (_, (genre, content)) = fit.parameters, fit.table, fit.scores
    of_kind = genre >= 0.5 if parameters.kinds else np.ones(len(genre), bool)
    in_language = table.is_in(parameters.languages)
    on_subject = content >= _SOME_CONTENT if CONTENT in terms.lists else of_kind
    kind = " or ".join(parameters.kinds)
    if not of_kind.any():
        seen = Counter(COLUMNS[column] for column in table.records["kinds"].argmax(axis=1))
        if not seen.keys().isdisjoint(parameters.kinds):
            return f"No page of the kind {kind} has the genre terms. Change or remove them."
        commonest = ", ".join(f"{name} {count:,}" for name, count in seen.most_common(3))
        return f"No page is of the kind {kind}. The commonest kinds are: {commonest}."
    near = of_kind & on_subject if (of_kind & on_subject).any() else of_kind
    if not (near & in_language).any() and (
        near is not of_kind or not (of_kind & in_language).any()
    ):
        [(code, count)] = Counter(table.records["language"][near].astype(str)).most_common(1)
        return (
            f"Pages are left out for their language, such as {count:,} in {_names([code])}. "
            f'To keep them, set languages = ["{code}"] or "any".'
        )
    if parameters.kinds and CONTENT in terms.lists:
        count = int(np.count_nonzero(of_kind & in_language))
        return f"Pages of the kind {kind}: {count:,}, but none dwells on the content terms."
    return "No page has enough of the terms."


def _kind_and_language(page: Page, parameters: Parameters) -> Iterator[str]:
    if parameters.kinds:
        probabilities = page.kinds
        chance = sum(probabilities.get(kind, 0.0) for kind in parameters.kinds)
        likeliest = max(probabilities, key=probabilities.__getitem__, default=None)
        rival = "" if likeliest in (None, *parameters.kinds) else f" Likeliest: {likeliest}."
        kind = " or ".join(parameters.kinds)
        yield f"It is of the kind {kind} with probability {chance:.2f}.{rival}"
    language = page.language
    if parameters.languages and language and language not in parameters.languages:
        yield f"It is in {_names([language])}, not in {_names(parameters.languages)}."


def _names(codes: Sequence[str]) -> str:
    return " or ".join(LANGUAGES.get(code, code).title() for code in codes)


def _snippet(page: Page, terms: Terms, boilerplate: Integers) -> str:
    """The passage of the exported text with the most terms, outside repeated text if it can."""
    site, lines = site_key(page.url), page.main_text[:_SNIPPET_REACH].split("\n")
    repeated = among(np.array([block_key(line, site) for line in lines], np.uint32), boilerplate)
    text = " ".join(lines)
    stretches, start = [], 0
    for is_repeated, group in groupby(zip(repeated, lines, strict=True), lambda pair: pair[0]):
        end = start + sum(len(line) + 1 for _, line in group)
        if not is_repeated:
            stretches.append((start, end - 1))
        start = end
    matches = terms.find(text, page.language)

    def worth(passage: tuple[int, int]) -> int:
        found = {
            match.term for match in matches if passage[0] <= match.start < match.end <= passage[1]
        }
        in_content = sum(term >= terms.content.start for term in found)
        return (1 + len(found) - in_content) * (1 + 2 * in_content)

    passages = []
    for first, last in stretches or [(0, len(text))]:
        inside = [match.start for match in matches if first <= match.start < last][:_MOST_TRIED]
        leads = (
            text.find(" ", at - _SNIPPET_LEAD, at) + 1 or at
            for at in inside
            if at - first > _SNIPPET_LEAD
        )
        passages += [(at, min(at + SNIPPET_LENGTH, last)) for at in (first, *leads)]
    start, end = max(passages, key=worth)
    passage = text[start:end]
    if end - start == SNIPPET_LENGTH:
        passage = _LAST_PART_WORD.sub("", passage)
    goes_on = start + len(passage) < len(page.main_text)
    return f"{'… ' if start else ''}{passage}{' …' if goes_on else ''}"
