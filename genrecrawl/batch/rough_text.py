"""A page's words, cut from its bytes without a parse. They are good enough only to reject it."""

import html
import re
from typing import NamedTuple

import numpy as np

from genrecrawl.limits import MAX_MARKUP_BYTES

_CODE_START = re.compile(rb"<(script|style)[\s>]")
_TITLE = re.compile(rb"<title[^<>]{0,200}>([^<]{0,2000})", re.IGNORECASE)
_LANGUAGE = re.compile(rb"""<html[^<>]*?\slang=["']?([a-z]+)""", re.IGNORECASE)
_HEAD = 4096


class RoughText(NamedTuple):
    text: str  # all that is outside tags, scripts and styles
    title: str
    declared_language: str


def rough_text(body: bytes, *, is_markup: bool = True) -> RoughText | None:
    """None unless the page is in UTF-8, as finding its charset would cost half a parse."""
    body = body[:MAX_MARKUP_BYTES]
    if b"\0" in body or b"\x1b" in body:  # UTF-16 and ISO-2022-JP can pass for UTF-8
        return None
    try:
        if not is_markup:
            text = body.decode()
            return RoughText(text, text.partition("\n")[0], "")
        body = _without_code(body)
        title, language = _TITLE.search(body), _LANGUAGE.search(body, 0, _HEAD)
        return RoughText(
            html.unescape(b" ".join(_without_tags(body).split()).decode()),
            html.unescape(title[1].decode(errors="ignore")) if title else "",
            language[1].decode().lower() if language else "",
        )
    except ValueError:  # not UTF-8, or a character reference with thousands of digits
        return None


def _without_code(markup: bytes) -> bytes:
    lower, pieces, position = markup.lower(), [], 0
    while start := _CODE_START.search(lower, position):
        if (end := lower.find(b"</" + start[1], start.end())) < 0:
            break
        pieces.append(markup[position : start.start()])
        position = end
    return b"".join([*pieces, markup[position:]])


def _without_tags(markup: bytes) -> bytes:
    """Each tag becomes a space. A regular expression takes several times as long."""
    codes = np.frombuffer(b">" + markup, np.uint8)
    [marks] = (codes | 2 == ord(">")).nonzero()  # "<" and ">" differ in that one bit
    is_text = np.repeat(codes[marks] == ord(">"), np.diff(marks, append=len(codes)))
    return bytes(codes[is_text]).replace(b">", b" ")
