"""From markup of any quality to the tree that a browser would build, at a bounded cost.

The HTML standard's algorithm takes quadratic time or memory on some input, and the parser
cannot be interrupted. So such markup is simplified first, in ways that keep its text and links.
"""

import re
from collections import Counter

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from genrecrawl.limits import MAX_ATTRIBUTES, MAX_TAGS
from genrecrawl.page.streaming import place_streamed

_CONTROLS = bytes([*range(9), 11, *range(14, 32), 127])
_FRAME_TAG = re.compile(rb"<(/?)(?:(frame)|frameset|noframes)(?=[\s/>])", re.I)
_SELF_CLOSED = re.compile(rb"<(script|style|title|iframe|textarea)(?:\s[^<>]*+)?/?(?<=/)>", re.I)
_SHADOW_ROOT = re.compile(rb"<template(?=\s[^<>]{0,100}shadowroot)")
_OPEN_TITLE = re.compile(rb"(<title[^<>]*+>[^<]*+)", re.I)

_LARGE_PAGE = 250_000  # bytes
_STRIDE = 2000  # bytes; a tag that is shorter than two has too few attributes to be slow
_ROOTS, _MOST_ROOT_TAGS = (b"html", b"body"), 10
_CROWDED_TAG = re.compile(
    rb"""<[a-zA-Z][^\s>/]*+(?:[\s/]*+[^\s<>/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+){%d}"""
    % MAX_ATTRIBUTES
)
_ROOT_TAG = re.compile(rb"<(?=(?:html|body)[\s/])", re.I)

_FORMATTING = rb"(?:[bisu]|big|code|em|font|nobr|small|strike|strong|tt)(?=[\s/>])"
_FORMATTING_START = re.compile(rb"""<%s(?:[^<>"']++|"[^"]*+"|'[^']*+')*+""" % _FORMATTING, re.I)
_FORMATTING_NAME = re.compile(rb"<(/?)(%s)" % _FORMATTING, re.I)
_MOST_REOPENED = 1_000_000

# How such tags begin. Few pages have many, so this saves most of them a slow search.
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


class Tree(LexborHTMLParser):
    beginnings: bytes  # of the tags in its markup

    def find_all(self, name: str) -> list[LexborNode]:
        """A name has four letters or more. The markup tells if the body need not be walked."""
        if not (count := self.beginnings.count(name[:4].encode())):
            return []
        in_head = self.head.css(name) if self.head else []
        return in_head if len(in_head) >= count else self.tags(name)


def build_tree(markup: bytes) -> Tree:
    """Parse UTF-8 markup."""
    markup = markup.translate(None, _CONTROLS)
    if b"/1999/xhtml" in markup[:1000]:
        markup = _SELF_CLOSED.sub(rb"\g<0></\1>", markup)
    beginnings = _tag_beginnings(markup)
    has_templates = b"temp" in beginnings
    if has_templates:  # a shadow root is shown
        markup = _SHADOW_ROOT.sub(b"<span", markup)
    # The parser would ignore frames beside text, and take what <noframes> holds for raw text.
    if b"fram" in beginnings or b"nofr" in beginnings:
        markup = _FRAME_TAG.sub(_unframed, markup)
    markup = _within_limits(markup, beginnings)
    tree = _parse(markup)
    is_empty = tree.body is None or tree.body.first_child is None
    if is_empty and b"</title" not in markup.lower():  # the title took the whole page
        tree = _parse(_OPEN_TITLE.sub(rb"\1</title>", markup, count=1))
    elif has_templates:
        place_streamed(tree)
    tree.beginnings = beginnings
    return tree


def _parse(markup: bytes) -> Tree:
    return Tree(markup, options=LexborDocumentOptions.WO_EVENTS)


def _tag_beginnings(markup: bytes) -> bytes:
    """The four bytes after each "<", in lower case. A search in these is quick, and misses none."""
    padded = markup + bytes(4)
    windows = np.ndarray((len(markup),), "<u4", padded, offset=1, strides=(1,))
    starts = (np.frombuffer(markup, np.uint8) == ord("<")).nonzero()[0]
    return bytes((windows[starts] | 0x20202020).data)


def _unframed(tag: re.Match[bytes]) -> bytes:
    return b"<" + tag[1] + (b"embed" if tag[2] else b"div")


def _within_limits(markup: bytes, beginnings: bytes) -> bytes:
    tags, pairs = len(beginnings) // 4, np.frombuffer(beginnings, "<u2")[::2]
    if tags > MAX_TAGS:
        markup, tags = markup[: -len(markup.split(b"<", MAX_TAGS)[-1]) - 1], MAX_TAGS
    # Each attribute is compared with those before it. The surplus becomes a comment.
    if _has_crowded_tag(markup):
        markup = _CROWDED_TAG.sub(rb"\g<0>><! ", markup)
    # A repeated <body> adds its attributes to the first one's.
    if len(markup) > _LARGE_PAGE and sum(map(beginnings.count, _ROOTS)) > _MOST_ROOT_TAGS:
        *first, rest = _ROOT_TAG.split(markup, _MOST_ROOT_TAGS)
        markup = b"<".join([*first, _ROOT_TAG.sub(b"<wbr ", rest)])
    # Up to three of each unclosed <b>, <font> and the like are reopened in every later paragraph.
    if (
        tags * tags > 4 * _MOST_REOPENED
        and tags * np.count_nonzero(_MAY_BE_FORMATTING[pairs]) > _MOST_REOPENED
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
