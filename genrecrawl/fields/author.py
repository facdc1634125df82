"""Who wrote a page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from selectolax.lexbor import LexborNode

from genrecrawl.fields import labels
from genrecrawl.fields.dates import find_dates
from genrecrawl.fields.sources import LONGEST_BYLINE, Sources, is_aside
from genrecrawl.fields.text import lines_of

_META = (
    *("author", "article:author", "parsely-author", "sailthru.author", "dc.creator"),
    *("dcterms.creator", "byl", "og:article:author", "cxenseparse:author", "dc.contributor"),
    "pdf:author",
)
_MARKED = (
    ':is([rel~=author],[itemprop~=author],[class*=author i],[class*=byline i],[class*="autor" i],'
    '[data-testid*=author i],a[href*="/author"],a[href*="/autor"],a[href*="/auteur"])'
)
_NOT_A_NAME = re.compile(
    r"https?:|www\.|\.com/|^[/@(©]|\S@\S|[{}<>]|^[\W\d]*$|^\w+(?:\.\w+){3}"
    r"|^(?:null|none|unknown|admin(?:istrator)?|owner|(?:microsoft office |windows )?user)$",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r"\s*[;,、]\s*(?:and |& )?|\s(?:and|und|et|&)\s")
_AFTER_NAMES = re.compile(
    r"\s*[|•·(/]|\s[-–—]|(?<=\w{4})\.\s|\s(?:on|am|le|el|em|il|op|in|at|for|from)(?:\s|$)|\s\d"
    r"|\s?(?:Last|Updated|Published|Posted|Reviewed|Edited|Follow)\b"
)
_JOB = re.compile(
    r"(?i:\b(?:editor|writer|reporter|[ck]orrespondent\w*|contributor|manager|director|founder"
    r"|head of|specialist|expert|redakteur\w*|journalist\w*|columnist|critic|analyst)\b)"
)
_ROLE = re.compile(rf"{_JOB.pattern}|^(?:[A-Z]\.?){{2,5}}$|^(?:Ph\.?D|Jr|Inc)\.?$")
_WHOLE_NAME = re.compile(r"(?<=\S )[^\W\da-z][\w.'’-]* (?:[a-z]{2,3} )?[^\W\da-z][\w'’-]+$")
_NO_BYLINE = re.compile(
    r"(?:about|the|authors?|autor\w*|auteur|by|written|posted|view|more|read|share|follow|all|our"
    r"|meet|see|home|articles?|posts|continuing|stand|published|updated|mehr|über|alle)\b",
    re.IGNORECASE,
)
_NOT_WRITING = re.compile(
    r"review|edit|photo|foto|check|image|power|sponsor|sort|bild|develop|design|theme", re.I
)
_FOOTNOTE_MARKS = re.compile(r"[\d*∗†‡§]")
_LONGEST_NAME, _MOST_NAMES, _LINES_TO_ABSTRACT = 80, 50, 40


def find_author(page: Sources, headline: int | None, *, is_prose: bool = True) -> str | None:
    """A site that names itself as the author counts only where no person is named."""
    site_itself = None
    for names in _candidates(page, headline, is_prose):
        if names := list(dict.fromkeys(names))[:_MOST_NAMES]:
            if not all(map(page.is_site_name, names)):
                return "; ".join(names)
            site_itself = site_itself or names[0]
    return site_itself


def declared_names(values: Iterable[str]) -> list[str]:
    names = []
    for value in values:
        if not _NOT_A_NAME.search(value := value[:1000]):
            value = (
                value.partition(": ")[2] if labels.WRITTEN.match(value) and ": " in value else value
            )
            by = labels.BY.match(value)
            is_label = by and by[0].strip().lower() not in ("de", "di", "von")  # "De Standaard"
            names += _split(value[by.end() :] if by and is_label else value)
    return [name for name in names if len(name) <= _LONGEST_NAME]


def _candidates(page: Sources, headline: int | None, is_prose: bool) -> Iterator[list[str]]:
    if "citation_author" in page.document.meta:
        tags = page.tree.css('meta[name="citation_author" i]')
        yield [line for tag in tags[:_MOST_NAMES] for line in lines_of(tag.attrs.sget("content"))]
    for work in page.works():
        yield declared_names(work.texts("author", "creator"))
    for block in page.near(headline) if is_prose else ():
        yield _after_by(_byline(page, block), page.blocks[block + 1 : block + 2])
    if not page.layout.boxes and headline is not None:
        yield _above_abstract(page.blocks[headline + 1 : headline + _LINES_TO_ABSTRACT])
    for value in page.meta(*_META):
        yield declared_names([value])
    if page.document.meta.get("twitter:label1") == "Written by":
        yield declared_names(page.meta("twitter:data1"))
    if not is_prose:
        return
    for node in page.tree.css(_MARKED)[:20]:
        if node.tag in ("body", "html", "article", "main") or is_aside(node) or _is_credit(node):
            continue
        is_link = node.tag == "a"
        days = {line for time in node.css("time")[:3] for line in lines_of(time)}
        for line in lines_of(node)[:3]:
            # A lone word in a byline is as often a section, a day or a button.
            may_be_name = line not in days and (is_link or " " in line or line > "\u2e80")
            yield _after_by(line, ()) or (_shown_names(line) if may_be_name else [])


def _byline(page: Sources, block: int) -> str:
    """With a bar where an element ends after a whole name, for a job or a place may follow."""
    text = ""
    for piece in page.pieces(block):
        by = labels.BY.search(text)
        is_whole = by and _WHOLE_NAME.search(text, by.end())
        text += f" | {piece}" if is_whole and piece[0].isupper() else f" {piece}"
    return text.strip()


def _without_job(name: str) -> str:
    """From "Ann Test Senior Editor". More than two words may be the name's or the job's."""
    job = _JOB.search(name)
    words = name[: job.start()].split() if job and " by " not in name else []
    has_initial = len(words) > 2 and (len(words[1]) < 3 or words[1].islower())
    return " ".join(words[: 2 + has_initial]) if len(words) >= 2 else name


def _is_credit(node: LexborNode) -> bool:
    """Whether it follows words such as "Designed by", as a theme's maker does."""
    before = node.prev.text_content if node.prev else None
    label = (before or "").rstrip()[-16:] + " "
    return bool(_NOT_WRITING.search(label) and labels.BY.search(label))


def _above_abstract(lines: Sequence[str]) -> list[str]:
    """A paper names its authors under its title, without a label."""
    names: list[str] = []
    for line in lines if any(map(labels.ABSTRACT.match, lines)) else ():
        parts = [part.strip() for part in _BETWEEN_NAMES.split(_FOOTNOTE_MARKS.sub("", line))]
        parts = [part for part in parts if part]
        if labels.INSTITUTION.search(line) or not all(
            " " in part and _looks_like_a_name(part) for part in parts
        ):
            break
        names += parts
    return names


def _after_by(text: str, following: Iterable[str]) -> list[str]:
    if len(text) > LONGEST_BYLINE:
        return []
    text += " "
    for by in labels.BY.finditer(text):
        before = text[: by.start()]
        starts_the_line = not before or before.rstrip()[-1] in "|•·-–/"
        if _NOT_WRITING.search(before[-20:]):
            continue
        if starts_the_line or labels.WRITTEN.search(before) or any(find_dates(before, True)):
            rest = text[by.end() :].strip() or next(iter(following), "")
            if names := _shown_names(rest):
                return names
    return []


def _shown_names(text: str) -> list[str]:
    if len(text) > LONGEST_BYLINE:
        return []
    text = text[: next((found.start for found in find_dates(text, True)), None)]
    text = _AFTER_NAMES.split(text, maxsplit=1)[0].replace(" ,", ",").strip(" ,:.-")
    names = _split(text) if "," not in text else _split(text.partition(",")[0]) + _split(text)[1:]
    return list(takewhile(_looks_like_a_name, map(_without_job, names)))


def _looks_like_a_name(text: str) -> bool:
    words = text.split()
    if _NOT_A_NAME.search(text) or _NO_BYLINE.match(text) or not 1 < len(text) <= _LONGEST_NAME:
        return False
    lower_case = [word for word in words if word[0].islower()]
    is_phrase = len(words) > 1 and any(len(word) > 3 for word in lower_case)
    return len(words) <= 5 and not is_phrase and text[-1] not in "?!:"


def _split(text: str) -> list[str]:
    """Several names, without their bearers' jobs. "Doe, Jane" and "Salt and Lime" are one."""
    first, *others = (part.strip() for part in _BETWEEN_NAMES.split(text))
    names = [first, *(part for part in others if part and not _ROLE.search(part))]
    if len(names) > 1 and not all(" " in name or name > "\u2e80" for name in names):
        return [text]
    return [name for name in names if name]
