"""What a page declares itself to be, for the kinds of which too few are labelled to learn that."""

import re
from collections.abc import Sequence

from genrecrawl.page.document import Document
from genrecrawl.page.kinds.cues import find_cues
from genrecrawl.page.kinds.features import Features
from genrecrawl.text.tokens import words

_TYPES = {
    "job": re.compile("jobposting"),
    "event": re.compile(r"(?!publication|broadcast|delivery)\w*event|festival|hackathon"),
    "course": re.compile("course"),
    "paper": re.compile(r"\w*scholarlyarticle|thesis"),
}
_LEARNT_TYPES = re.compile(
    r"(?:\w*news|tech)?article|blogposting|recipe|product|discussionforumposting|qapage"
)
_PAPER_TAGS = (
    *("citation_journal_title", "citation_conference_title", "citation_doi"),
    *("citation_arxiv_id", "citation_pdf_url", "citation_dissertation_institution"),
)
_MOST_OF_ONE_TYPE = 2  # more make a list of them
_FEWEST_QUESTIONS = 2
_CITATION = re.compile(r"\[\d\d?\]|\bet al\b|\bdoi\b|\(\w+,? (?:19|20)\d\d\)")
_FEWEST_CITATIONS = 3
_OPENING, _PAPER_TEXT = 2000, 100_000  # characters


def kind_by_rule(document: Document, features: Features) -> str | None:
    """The kind of a page that is itself one job offer, event, course, paper or FAQ."""
    if not features.has_markup and _reads_like_a_paper(document.text):
        return "paper"
    if "citation_title" in document.meta and any(map(document.meta.get, _PAPER_TAGS)):
        return "paper"
    for kind, pattern in _TYPES.items():
        names = [item.name for item in features.items if pattern.fullmatch(item.type)]
        if names and _is_the_subject(names, document, features):
            return kind
    return "faq" if _is_faq(document, features) else None


def _is_the_subject(names: list[str], document: Document, features: Features) -> bool:
    """Sites also declare the events and jobs that they show beside the page's own content."""
    named = set(filter(None, names))
    title = set(words(" ".join([document.title, *document.headings[:2]])))
    own = [name for name in map(words, named) if sum(map(title.__contains__, name)) > len(name) / 2]
    if own:
        return len(own) <= _MOST_OF_ONE_TYPE
    return not named and len(names) == 1 and not _declares_a_learnt_kind(features)


def _is_faq(document: Document, features: Features) -> bool:
    """An article, product or service that merely ends with some questions is not one."""
    cues = features.names["cues"]
    is_declared = any(item.type == "faqpage" for item in features.items)
    if "name faq" in cues or ("title faq" in cues and is_declared):
        asked = sum("?" in block[:200] or "？" in block[:200] for block in document.blocks)
        return is_declared or asked >= _FEWEST_QUESTIONS
    if not is_declared or _declares_a_learnt_kind(features):
        return False
    questions = {item.name for item in features.items if item.type == "question"}
    first = next((at for at, block in enumerate(document.blocks) if block in questions), None)
    if first is None or not features.numbers["opening question"]:
        return False
    before, after = document.blocks[:first], document.blocks[first:]
    return _prose(before) < 0.25 * _prose(after)


def _declares_a_learnt_kind(features: Features) -> bool:
    return any(_LEARNT_TYPES.fullmatch(item.type) for item in features.items)


def _prose(blocks: Sequence[str]) -> int:
    return sum(len(block) for block in blocks if len(block) > 60)


def _reads_like_a_paper(text: str) -> bool:
    return (
        "abstract" in find_cues(words(text[:_OPENING]))
        and len(_CITATION.findall(text[:_PAPER_TEXT])) >= _FEWEST_CITATIONS
    )
