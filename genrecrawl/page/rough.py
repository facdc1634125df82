"""A page's title, text and metadata, cut from its markup without a parse, for the first look.

No pattern can fail far from where it began, so the time is linear whatever the markup.
"""

import html
import re

from genrecrawl.limits import MAX_TITLE_LENGTH
from genrecrawl.page.layout import tidy

_CODE = b"script|style|svg|select|iframe|title"
_FRAME = b"nav|header|footer|aside"
_SHORTEST_CONTENT, _LONGEST_TEXT = 200, 30_000  # characters
_HEAD = 20_000  # bytes, in which the root's tag is sought


def _markup_with(elements: bytes) -> re.Pattern[bytes]:
    """A run of tags, comments and such elements. A ">" in an attribute's value is common."""
    # The first two letters rule most tags out, which saves a third of the time.
    name = rb"(?=[AFHINSTafhinst][ACEFIOSTVacefiostv])(?i:(%s))(?=[\s>])" % elements
    element = name + rb"(?:[^<>]*+(?<=/)>|[^<]*+(?:<(?!/(?i:\1))[^<]*+)*+[^>]*+>?)"
    one = rb"""(?:/[^>]*+>?|%s|!--.*?(?:-->|\Z)|[a-zA-Z!?](?:[^<]*">|[^>]*+>?))\s*+""" % element
    return re.compile(rb"<%s(?:<%s)*+" % (one, one.replace(rb"\1", rb"\2")), re.DOTALL)


_MARKUP, _MARKUP_AND_FRAME = _markup_with(_CODE), _markup_with(_CODE + b"|" + _FRAME)
_MAIN = re.compile(rb"<main[\s>]")
# The first group is a tag that declares something. Comments and code may quote such tags.
_DECLARATION = re.compile(
    rb"""<(?=[!IMSTimst][-ENICVenicv])(?:!--[^-]*+(?:-(?!->)[^-]*+)*+|(?i:"""
    rb"""((?:meta|input)\s(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+>?"""
    rb"""|(?=title|script[^<>]*ld\+json)(title|script)[^<>]*+(?<!/)>[^<]*+(?:<(?!/\2)[^<]*+)*+)"""
    rb"""|(script|svg)(?:[^<>]*+(?<=/)>|[^<]*+(?:<(?!/\3)[^<]*+)*+)))"""
)
_ONE_SPACE = bytes.maketrans(b"\t\n\v\f\r\0", b"     \n")
_SPACES = re.compile(b"   *")
_HEADLINE = re.compile(rb"<[hH]1[\s>](?:[^<]{0,2000}+(?:<(?!/[hH]1)[^<]{0,2000}+){0,20}+)")
_TITLE = re.compile(rb"<title[^<>]{0,200}>([^<]{0,3000})", re.I)
_LANGUAGE = re.compile(rb"""<html[^<>]*?\slang=["']?([a-z]+)""", re.I)
_LONG_REFERENCE = re.compile(r"&#\d{8,}")  # too long for `html.unescape`


def rough_title(markup: bytes) -> str:
    found = _TITLE.search(markup)
    return tidy(_decoded(found[1]))[:MAX_TITLE_LENGTH] if found else ""


def declared_language(markup: bytes) -> str | None:
    found = _LANGUAGE.search(markup, 0, _HEAD)
    return found[1].decode() if found else None


def declarations(markup: bytes) -> bytes:
    """Markup with only its title, meta tags, inputs and JSON-LD."""
    return b"".join(
        b"<%b</%b>" % (tag, name) if name else b"<" + tag
        for tag, name, _ in _DECLARATION.findall(markup)
        if tag
    )


def rough_text(markup: bytes) -> str:
    """From the headline on, without the frame. Each tag ends a line."""
    text, content = "", markup
    if main := _MAIN.search(markup):
        end = markup.rfind(b"</main", main.end())
        text = _text(content := markup[main.start() : end if end > 0 else None], _MARKUP_AND_FRAME)
    if len(text) < _SHORTEST_CONTENT:
        text = _text(content := markup, _MARKUP_AND_FRAME)
    if len(text) < _SHORTEST_CONTENT:  # a menu that was never closed holds the whole page
        text = _text(markup, _MARKUP)
    if heading := _HEADLINE.search(content):  # what comes before it is mostly menus
        headline = _text(heading[0], _MARKUP)[:MAX_TITLE_LENGTH]
        start = text.find(headline)
        if start < len(text) / 2:
            text = text[start:] if start >= 0 else f"{headline}\n{text}"
    return text


def _text(markup: bytes, unwanted: re.Pattern[bytes]) -> str:
    spaced = unwanted.sub(b"\0", markup)[: 4 * _LONGEST_TEXT]
    lines = _SPACES.sub(b" ", spaced.translate(_ONE_SPACE)).strip(b" ")
    return _decoded(lines)[:_LONGEST_TEXT].strip()


def _decoded(text: bytes) -> str:
    return html.unescape(_LONG_REFERENCE.sub("", text.decode(errors="ignore")))
