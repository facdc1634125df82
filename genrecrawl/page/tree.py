"""From markup of any quality to the tree that a browser would build, at a bounded cost.

The HTML standard's algorithm takes quadratic time or memory on some input, and the parser
cannot be interrupted. So such markup is simplified first, in ways that keep its text and links.
"""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from genrecrawl.limits import MAX_ATTRIBUTES, MAX_TAGS
from genrecrawl.page.streaming import place_streamed

_CONTROLS = bytes([*range(9), 11, *range(14, 32), 127])
_FRAME_TAG = re.compile(rb"<(/?)(?:(frame)|frameset|noframes)(?=[\s/>])", re.I)
_SELF_CLOSED = re.compile(rb"<(script|style|title|iframe|textarea)(?:\s[^<>]*+)?/?(?<=/)>", re.I)
_SHADOW_ROOT = re.compile(rb"<template(?=\s[^<>]{0,100}shadowroot)")
_OPEN_TITLE = re.compile(rb"(<title[^<>]*+>[^<]*+)", re.I)

_LARGE_PAGE = 250_000  # bytes
_STRIDE = 2000  # bytes; a tag that is shorter than two has too few attributes to be slow
_MOST_ROOT_TAGS = 10
_CROWDED_TAG = re.compile(
    rb"""<[a-zA-Z][^\s>/]*+(?:[\s/]*+[^\s<>/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+){%d}"""
    % MAX_ATTRIBUTES
)
_ROOT_TAG = re.compile(rb"<(?=(?:html|body)[\s/])", re.I)

_FORMATTING = rb"(?:[bisu]|big|code|em|font|nobr|small|strike|strong|tt)(?=[\s/>])"
_FORMATTING_START = re.compile(rb"""<%s(?:[^<>"']++|"[^"]*+"|'[^']*+')*+""" % _FORMATTING, re.I)
_FORMATTING_NAME = re.compile(rb"<(/?)(%s)" % _FORMATTING, re.I)
_MOST_REOPENED = 1_000_000

# How such tags begin. Few pages have any or many, so this saves most of them a slow search.
_FRAME_BEGINNINGS = np.frombuffer(b"framnofr", "<u4")
_ROOT_BEGINNINGS = np.frombuffer(b"htmlbody", "<u4")
_TEMPLATE_BEGINNING = np.frombuffer(b"temp", "<u4")
_MAY_BE_FORMATTING = np.zeros(1 << 16, bool)  # by two bytes
_MAY_BE_FORMATTING[np.frombuffer(b"bicoemfonosmsttt", "<u2")] = True
_MAY_BE_FORMATTING.reshape(256, 256)[: ord("a"), list(b"bisu")] = True

_MOST_STEPS = 500_000_000  # tags times depth: about two seconds
_SLICE = re.compile(rb"(?:<[^<]*+){1,2000}")
_BLOCK_TAG = re.compile(rb"</?(?:p|div|h[1-6]|li|d[dt]|t[dhr]|pre)(?=[\s/>])", re.I)
_NESTING_TAG = re.compile(
    rb"<(/?)(?!(?:a|area|embed|iframe|img|meta|base|[bh]r|script|style|title)[\s/>])[a-z][^\s/>]*+",
    re.I,
)


def build_tree(markup: bytes) -> LexborHTMLParser:
    """Parse UTF-8 markup."""
    markup = markup.translate(None, _CONTROLS)
    if b"/1999/xhtml" in markup[:1000]:
        markup = _SELF_CLOSED.sub(rb"\g<0></\1>", markup)
    beginnings = _tag_beginnings(markup)
    has_templates = _count(beginnings, _TEMPLATE_BEGINNING)
    if has_templates:  # a shadow root is shown
        markup = _SHADOW_ROOT.sub(b"<span", markup)
    # The parser would ignore frames beside text, and take what <noframes> holds for raw text.
    if _count(beginnings, _FRAME_BEGINNINGS):
        markup = _FRAME_TAG.sub(_unframed, markup)
    markup = _within_limits(markup, beginnings)
    tree = _parse(markup)
    is_empty = tree.body is None or tree.body.first_child is None
    if is_empty and b"</title" not in markup.lower():  # the title took the whole page
        return _parse(_OPEN_TITLE.sub(rb"\1</title>", markup, count=1))
    if has_templates:
        place_streamed(tree)
    return tree


def _parse(markup: bytes) -> LexborHTMLParser:
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def _tag_beginnings(markup: bytes) -> NDArray[np.uint32]:
    """The four bytes after each "<", with letters in lower case."""
    padded = markup + bytes(4)
    windows = np.ndarray((len(markup),), "<u4", padded, offset=1, strides=(1,))
    starts = (np.frombuffer(markup, np.uint8) == ord("<")).nonzero()[0]
    return np.asarray(windows[starts] | 0x20202020)


def _count(beginnings: NDArray[np.uint32], wanted: NDArray[np.uint32]) -> int:
    return int(np.count_nonzero(beginnings == wanted[:, None]))


def _unframed(tag: re.Match[bytes]) -> bytes:
    return b"<" + tag[1] + (b"embed" if tag[2] else b"div")


def _within_limits(markup: bytes, beginnings: NDArray[np.uint32]) -> bytes:
    tags = len(beginnings)
    if tags > MAX_TAGS:
        markup, tags = markup[: -len(markup.split(b"<", MAX_TAGS)[-1]) - 1], MAX_TAGS
    # Each attribute is compared with those before it. The surplus becomes a comment.
    if _has_crowded_tag(markup):
        markup = _CROWDED_TAG.sub(rb"\g<0>><! ", markup)
    # A repeated <body> adds its attributes to the first one's.
    if len(markup) > _LARGE_PAGE and _count(beginnings, _ROOT_BEGINNINGS) > _MOST_ROOT_TAGS:
        *first, rest = _ROOT_TAG.split(markup, _MOST_ROOT_TAGS)
        markup = b"<".join([*first, _ROOT_TAG.sub(b"<wbr ", rest)])
    # Up to three of each unclosed <b>, <font> and the like are reopened in every later paragraph.
    if (
        tags * tags > 4 * _MOST_REOPENED
        and tags * np.count_nonzero(_MAY_BE_FORMATTING[beginnings & 0xFFFF]) > _MOST_REOPENED
    ):
        distinct = Counter(_FORMATTING_START.findall(markup))
        if tags * sum(min(count, 3) for count in distinct.values()) > _MOST_REOPENED:
            markup = _FORMATTING_NAME.sub(_never_reopened, markup)
    # A tag may cost a look at every open element.
    if tags * tags > _MOST_STEPS and _nests_deeper(markup, _MOST_STEPS // tags):
        markup = _NESTING_TAG.sub(rb"<\1wbr", _BLOCK_TAG.sub(b"<hr", markup))
    return markup


def _has_crowded_tag(markup: bytes) -> bool:
    """The search is slow, so it reads only long stretches in which no tag surely ends."""
    start = end = 0
    while end := markup.find(b">", end + _STRIDE) + 1:
        if _is_unquoted(markup, start, end):
            if end - start > 2 * _STRIDE and _CROWDED_TAG.search(markup, start, end):
                return True
            start = end
    return _CROWDED_TAG.search(markup, start) is not None


def _is_unquoted(markup: bytes, start: int, end: int) -> bool:
    """Whether `end` is surely outside an attribute's quotes, given that `start` is."""
    for quote in b"\"'":
        last = markup.rfind(quote, start, end)
        if last > 0 and markup[last - 1] in b"= \t\n\f\r":
            return False
    return True


def _never_reopened(tag: re.Match[bytes]) -> bytes:
    return b"<" + tag[1] + (b"samp" if tag[2].lower() in (b"code", b"tt") else b"span")


def _nests_deeper(markup: bytes, limit: int) -> bool:
    """Parse short slices, which is safe, and add up the elements that each leaves open."""
    depth = 0
    for piece in _SLICE.finditer(markup):
        probe = piece[0].lower().replace(b"template", b"div") + b"<slice-end>"
        node = _parse(probe).css_first("slice-end")
        while node is not None and node.tag != "body":
            node, depth = node.parent, depth + 1
        if depth > limit:
            return True
    return False
