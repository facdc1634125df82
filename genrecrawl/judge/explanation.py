"""The judge's account of one page, and of a run that has no results, in the user's words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import numpy as np

from genrecrawl.judge.contract import Evidence
from genrecrawl.judge.facets import Facet, Phrases
from genrecrawl.judge.features import page_features
from genrecrawl.judge.learning import Flags
from genrecrawl.judge.matching import Batch
from genrecrawl.judge.terms import Terms
from genrecrawl.page.kinds.names import KINDS, OTHER
from genrecrawl.page.record import Page
from genrecrawl.text.language import LANGUAGES
from genrecrawl.text.terms import TermMatch, content_words
from genrecrawl.text.vectors import DIMENSIONS, embed

if TYPE_CHECKING:
    from genrecrawl.judge.model import Chances, Model
    from genrecrawl.judge.request import Sheet

SNIPPET_LENGTH = 240  # characters
_REACH = 12_000  # characters from the start of the main text
_SNIPPET_LEAD = 60  # characters before a term
_MOST_TRIED = 40  # terms around which a passage is tried
_LAST_PART_WORD = re.compile(r"\s\S{0,30}$")
_RELATED, _MOST_RELATED = 0.3, 3  # the least cosine of the words that are named as related

_terms_of = lru_cache(maxsize=8)(Terms)


def explain(page: Page, model: "Model") -> Evidence:
    terms, text = _terms_of(model.topic), page.main_text[:_REACH].replace("\n", " ")
    matches = terms.find(text, page.language)
    counts = Counter(terms.spellings[match.term] for match in matches)
    in_title = terms.among(page.title, page.language)
    counts |= Counter(in_title)
    if model.topic.genre:  # a genre also shows around the main text
        found = terms.find(page.text[:_REACH], page.language)
        counts |= Counter(terms.spellings[m.term] for m in found if m.term < terms.genre.stop)
    genre, content = (
        {term: counts[term] for term in terms.spellings[some] if term in counts}
        for some in (terms.genre, terms.content)
    )
    in_url = terms.among(unquote(page.url.partition("//")[2].partition("/")[2]), page.language)
    reasons = _Lazy(_reasons(page, model, {"title": in_title, "URL": in_url, "text": counts}))
    return Evidence(genre, content, in_url, _snippet(page, text, matches, terms), reasons)


def why_nothing(model: "Model", sheet: "Sheet", chances: "Chances") -> str:
    """The first demand that no page meets, and what to do about it."""
    topic, cut = model.topic, model.threshold
    kind = f"of the kind {_either(topic.kind)}" if topic.kind else "like the genre terms"
    if (passing := chances.total >= cut).any() and not (passing & chances.in_language).any():
        [(code, count)] = Counter(sheet.heads["language"][passing].astype(str)).most_common(1)
        return (
            f"Pages are left out for their language, such as {count:,} in {_names([code])}. "
            f'To keep them, set languages = ["{code}"] or "any".'
        )
    if (topic.kind or topic.genre) and not (chances.genre >= cut).any():
        seen = Counter((OTHER, *KINDS)[number] for number in sheet.heads["kind"])
        commonest = ", ".join(f"{name} {count:,}" for name, count in seen.most_common(3))
        narrowed = " and has the genre terms" if topic.kind and topic.genre else ""
        return f"No page is {kind}{narrowed}. The commonest kinds are: {commonest}."
    if count := _count((chances.genre * chances.content >= cut) & (sheet.excluded > 0.5)):
        return f"Pages that match, but have {_either(topic.exclude)}: {count:,}."
    if not (subject := topic.subject or topic.content):
        return "No page reaches the threshold."
    if not (topic.kind or topic.genre):
        return f"No page is about {_either(subject[:3])}."
    count = _count((chances.genre >= cut) & chances.in_language)
    return f"Pages {kind}: {count:,}, but none is about {_either(subject[:3])}."


class _Lazy(Sequence[str]):
    """Worked out when first read, as rows need no reasons."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    @cached_property
    def _list(self) -> list[str]:
        return list(self._lines)

    def __getitem__(self, index: Any) -> Any:
        return self._list[index]

    def __len__(self) -> int:
        return len(self._list)


def _reasons(page: Page, model: "Model", places: dict[str, Iterable[str]]) -> Iterator[str]:
    topic, request, features = model.topic, model.request, page_features(page)
    sheet, batch = request.read([(page.url, features)]), Batch([page.url], [features])
    chances, terms = model.predict(sheet), _terms_of(topic)
    if topic.kind:
        yield model.kind.explain(page.url, sheet.kind_features[0])
    if not chances.in_language[0]:
        yield f"It is in {_names([page.language or ''])}, not in {_names(topic.result_languages)}."
    for facet in request.facets:
        if facet.name == "terms":
            lists = {
                "genre": terms.spellings[terms.genre],
                "content": terms.spellings[terms.content],
            }
            for name, some in lists.items():
                if some:
                    count = sum(term in places["text"] for term in some)
                    yield f"It has {count} of the {len(some)} {name} terms."
            yield "The score needs each list, and rises if the page looks like the best ones."
        elif facet.name == "genre":
            yield f"With the genre terms, it is {chances.genre[0]:.0%} likely to be of the genre."
        else:
            yield f"It is {chances.content[0]:.0%} likely to be {_demand(facet, batch, model)}."
    for place, found in places.items():
        if named := ", ".join(found):
            yield f"In its {place}: {named}."
    lacking = [term for term in terms.spellings[terms.content] if term not in places["text"]]
    if topic.subject:
        yield from _related(page, lacking)
    if request.exclusions:
        by_phrase = zip(topic.exclude, request.exclusions.by_phrase(batch)[0], strict=True)
        if excluded := [phrase for phrase, chance in by_phrase if chance > 0.5]:
            yield f"It has what you left out: {', '.join(excluded)}."
    if model.correction:
        yield "The answers about other pages have corrected its score."


def _count(flags: Flags) -> int:
    return int(flags.sum())


def _demand(facet: Facet, batch: Batch, model: "Model") -> str:
    if isinstance(facet, Phrases):
        return f"about {facet.wordings[int(facet.first(batch)[0, :, 0].argmax())]}"
    return "like the examples" if facet.name == "examples" else "on the content terms' subject"


def _related(page: Page, lacking: Sequence[str]) -> Iterator[str]:
    own = list(dict.fromkeys(content_words(f"{page.title} {page.main_text[:3000]}", page.language)))
    cosines = embed(lacking, DIMENSIONS) @ embed(own, DIMENSIONS).T
    for term, row in zip(lacking, cosines, strict=True):
        near = [own[at] for at in np.argsort(-row)[:_MOST_RELATED] if row[at] >= _RELATED]
        yield f'It does not say "{term}"{", but has: " if near else ""}{", ".join(near)}.'


def _either(phrases: Sequence[str]) -> str:
    return " or ".join(phrases)


def _names(codes: Sequence[str]) -> str:
    return _either([LANGUAGES.get(code, code).title() for code in codes])


def _snippet(page: Page, text: str, matches: Sequence[TermMatch], terms: Terms) -> str:
    """The first passage with the most terms."""
    matches = matches[: 4 * _MOST_TRIED]

    def worth(start: int) -> int:
        found = {m.term for m in matches if start <= m.start < m.end <= start + SNIPPET_LENGTH}
        in_content = sum(term >= terms.content.start for term in found)
        return (1 + len(found) - in_content) * (1 + 2 * in_content)

    later = [match.start for match in matches[:_MOST_TRIED] if match.start > _SNIPPET_LEAD]
    start = max([0, *(text.find(" ", at - _SNIPPET_LEAD, at) + 1 or at for at in later)], key=worth)
    passage = text[start : start + SNIPPET_LENGTH]
    if start + SNIPPET_LENGTH < len(page.main_text):
        passage = f"{_LAST_PART_WORD.sub('', passage)} …"
    return f"… {passage}" if start else passage
