"""The shapes of URLs, by which a site's pages of one sort are known."""

import re

_LETTERS, _DIGITS = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")
_PAGE_NUMBER = re.compile(
    r"(?i)[/?&_-](?:page[ds]?|pagina|seite|sida|strona|pg|(?<=[?&])(?:start|offset))[/=_-]?\d+"
    r"(?=/?$|[&?.])"
)
_NEXT = re.compile(
    r"(?i)[\W\d]*(?:(?:next|older|more|load more|show more)(?: page| posts| entries| results)"
    r"|next|older|weiter|nächste(?: seite)?|ältere beiträge|(?:page )?suivante?|siguiente"
    r"|próxim[ao]|seguinte|successiv[ao]|volgende|nästa|næste|neste|następna|další|далее|次へ|下一页"
    r"|[>›»→])\W*"
)
_LONGEST_NEXT = 20


def text_shape(name: str) -> str:
    """`report-2019.html` and `notes-7.html` both give `a-9.a`."""
    return _DIGITS.sub("9", _LETTERS.sub("a", name[:40], 4))[:8]


def listing_of(url: str) -> str:
    """What all pages of one listing have in common: the URL without its page number."""
    return _PAGE_NUMBER.sub("", url).replace("/&", "/?").rstrip("/")


def is_next_page(url: str, anchor: str, listing: str) -> bool:
    """Whether a link leads to another page of the listing that has it."""
    if not url.startswith(listing.partition("?")[0]):
        return False
    if len(anchor) <= _LONGEST_NEXT and (
        _NEXT.fullmatch(anchor) or (anchor.isdigit() and len(anchor) < 4)
    ):
        return True
    return _PAGE_NUMBER.search(url, len(listing) - 1) is not None and listing_of(url) == listing
