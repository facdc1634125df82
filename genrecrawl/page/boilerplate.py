"""What a page's markup itself says about its parts: menu, notice, advert, or nothing."""

from collections import defaultdict
from enum import IntFlag
from functools import lru_cache
from itertools import pairwise, repeat
from string import ascii_lowercase, digits
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborNode

from genrecrawl.page.consent import is_notice, speaks_of_cookies, unnamed_notices
from genrecrawl.page.hiding import Attributes, Styles, can_be_opened
from genrecrawl.page.layout import HEADINGS, Box, Integers, Layout

Mask = NDArray[np.bool_]


class Mark(IntFlag):
    NOTICE = 1  # never content: cookie notices, adverts, controls
    MENU = 2  # navigation, and the site's header and footer
    ASIDE = 4  # named like something beside the content, but such names can mislead
    COMMENTS = 8  # beside an article, but the content of a thread
    HIDDEN = 16
    FOLDED = 32  # a tab, an accordion or the like, which the reader can open
    STRUCTURE = 64  # code, tables, lists and quotations
    MAIN = 128
    CONSENT = 256  # a notice if its text speaks of cookies or the like


def _table(members: dict[Mark, str]) -> dict[bytes, int]:
    table: dict[bytes, int] = {}
    for mark, names in members.items():
        for name in names.encode().split():
            table[name] = table.get(name, 0) | int(mark)
    return table


# For a tag, or a whole class, id or role, in lower case and without its dashes and numbers.
_NAME_MARKS = _table(
    {
        Mark.NOTICE: " ".join(
            f"{before}{advert}{after}"
            for before in ("", "top", "side", "bottom", "banner", "google", "inline")
            for advert in ("ad", "ads", "advert", "advertisement", "advertising", "werbung")
            for after in ("", "slot", "banner", "box", "unit", "container", "wrapper", "block")
        )
        + " adsbygoogle sponsored anzeige publicidad publicidade publicite dialog alertdialog"
        " skiplink sronly visuallyhidden screenreadertext katexhtml mathjaxpreview lineno linenos"
        " materialicons mweditsection <select <dialog <button",
        Mark.MENU: "nav navbar navigation sitenav mainnav topnav primarynav globalnav navheader"
        " mainnavigation navfooter siteheader sitefooter contentinfo breadcrumb breadcrumbs"
        " pagination <nav",
        Mark.HIDDEN: "hidden dnone",
        Mark.FOLDED: "<details",
        Mark.STRUCTURE: "<pre <table <dl <ul <ol <blockquote <details",
        Mark.MAIN: "main <main <article",
    }
)
# For any word of such a name.
_WORD_MARKS = _table(
    {
        Mark.ASIDE: "nav menu sidebar footer masthead banner complementary related recommended"
        " recommendations share sharing social newsletter subscribe signup promo popup modal"
        " sponsor ad ads toolbar breadcrumb breadcrumbs pager login signature trending popular"
        " outbrain taboola",
        Mark.COMMENTS: "comment comments commentlist disqus respond",
        Mark.FOLDED: "tab tabs tabpanel tabcontent pane panel accordion collapse collapsed"
        " collapsible expand expandable more spoiler faq answer toggle folded region",
        Mark.STRUCTURE: "math katex equation formula admonition footnote footnotes note callout"
        " warning spec specs specification specifications",
        Mark.CONSENT: "cookie cookies cookiebot cybot cookiebanner cookienotice"
        " cookieconsent cookiebar consent gdpr privacy onetrust didomi usercentrics osano iubenda"
        " truste cmp cmplz cmpbox cc cky",
    }
)
_LOWER_CASE = bytes(
    b if chr(b) in f"{ascii_lowercase}{digits}<\0" else 32 for b in bytes(range(256)).lower()
)
_JOINERS = b"-_0123456789"

_ADVERT_LABELS = frozenset(
    {"advertisement", "advertisements", "sponsored", "anzeige", "werbung", "publicidad"}
    | {
        "publicidade",
        "publicité",
        "pubblicità",
        "advertentie",
        "reklama",
        "реклама",
        "広告",
        "广告",
    }
)
_MOST_ADVERTS = 8  # more that are alike are classified advertisements, and the content


class Marks(NamedTuple):
    names: Integers  # for each box, a number that it shares with those of its tag, class and id
    words: list[bytes]  # the words of those names
    word_names: Integers  # each word's name
    blocks: Integers  # the marks of all the boxes around each block

    def has(self, marks: Mark) -> Mask:
        return (self.blocks & int(marks)).astype(bool)

    @property
    def may_be_content(self) -> Mask:
        return ~self.has(Mark.NOTICE | Mark.MENU)


def read_marks(layout: Layout, title: str, styles: Styles) -> Marks:
    numbers: dict[str, int] = {}
    names = np.array(
        [numbers.setdefault(name, len(numbers)) for name in _box_names(layout, styles)], np.intp
    )
    # All names are split at once, which is several times quicker.
    joined = " \0 ".join(numbers).encode()
    wholes, whole_names = split_joined(joined.translate(_LOWER_CASE, _JOINERS))
    words, word_names = split_joined(_split_camel_case(joined).translate(_LOWER_CASE))
    marks = np.zeros(len(numbers) + 1, np.intp)
    for table, keys, owners in (_NAME_MARKS, wholes, whole_names), (_WORD_MARKS, words, word_names):
        found = np.fromiter(map(table.get, keys, repeat(0)), np.intp, len(keys))
        np.bitwise_or.at(marks, owners, found)

    is_about_cookies = speaks_of_cookies(title.lower())
    own = marks[names] & ~_CONSENT if is_about_cookies else marks[names]
    inherited = _inherited(layout, own.tolist(), list(numbers), names)
    blocks = np.array(inherited, np.intp)[layout.owners]
    for index in (layout.lengths < 16).nonzero()[0].tolist():
        if layout.blocks[index].lower() in _ADVERT_LABELS:
            blocks[index] |= _NOTICE
    if not is_about_cookies:
        for start, end in unnamed_notices(layout, blocks & (_MAIN | _COMMENTS) != 0):
            blocks[start:end] |= _NOTICE
    return Marks(names, words, word_names, blocks)


def _box_names(layout: Layout, styles: Styles) -> list[str]:
    """Inside a <nav> only the tags are read, as no name would make a menu's parts content."""
    names, menu_end, sections = [], 0, _named_after_headings(layout)
    for index, box in enumerate(layout.boxes):
        if box.start < menu_end:
            names.append(f"<{box.tag}")
            continue
        attributes = box.node.attributes
        is_hidden = bool(attributes) and styles.hide(box.node, attributes)
        if index in sections or (box.tag == "dt" and "id" in attributes):
            attributes["id"] = str(index)  # it is there to be linked to, and names no part
        names.append(_names(box.tag, attributes, is_hidden))
        if box.tag == "nav" and box.end < len(layout.blocks):  # an unclosed one holds the content
            holds_content = any(box.start <= at < box.end for at in layout.content_starts)
            menu_end = 0 if holds_content else box.end
    return names


def _named_after_headings(layout: Layout) -> set[int]:
    """The boxes whose id only spells their heading, so that it names a subject and not a part.

    A manual's section "Dialog" has one. So may a real box of comments, but not among its like.
    """
    alike, sure = defaultdict(list), set()
    for heading in layout.heading_boxes:
        title = _letters(layout.blocks[heading.start])
        own = layout.owners[heading.start]
        for index in own, heading.parent:
            box = layout.boxes[index]
            name = _letters(box.node.id or "")
            if not (name and box.start == heading.start and title and name.endswith(title)):
                continue
            if index == own or heading.tag == "h1":
                sure.add(index)
            elif _is_prose(layout, box):
                alike[box.tag, box.node.attrs.get("class")].append((index, name))
    for group in alike.values():
        if any(name not in _NAME_MARKS and name not in _WORD_MARKS for _, name in group):
            sure.update(index for index, _ in group if len(group) > 1)
    return sure


def _is_prose(layout: Layout, box: Box) -> bool:
    opening = slice(box.start, min(box.end, box.start + 30))
    return 2 * sum(layout.linked[opening]) < sum(map(len, layout.blocks[opening]))


def _letters(text: str) -> bytes:
    return "".join(filter(str.isalpha, text[:100].lower())).encode()


def split_joined(text: bytes) -> tuple[list[bytes], Integers]:
    """The words of texts that were joined by " \\0 ", and the number of each word's text."""
    words = text.split()
    codes = np.frombuffer(b" " + text, np.uint8)
    starts = ((codes[:-1] == 32) & (codes[1:] != 32)).nonzero()[0]
    return words, (codes[starts + 1] == 0).cumsum()


def _split_camel_case(names: bytes) -> bytes:
    codes = np.frombuffer(names, np.uint8)
    humps = (codes[:-1] >= ord("a")) & (codes[1:] >= ord("A")) & (codes[1:] <= ord("Z"))
    cuts = [0, *(humps.nonzero()[0] + 1).tolist(), len(names)]
    return b" ".join([names[start:end] for start, end in pairwise(cuts)])


def _inherited(layout: Layout, own: list[int], spelt: list[str], names: Integers) -> list[int]:
    """Each box's marks and its ancestors', without those that its content belies."""
    boxes, inherited = layout.boxes, [0] * len(own)
    uses, heading = np.bincount(names), layout.main_heading
    for index, box in enumerate(boxes[1:], 1):
        marks, around, tag = own[index], inherited[box.parent], box.tag
        if tag == "main":
            marks, around = marks & ~_BESIDE, around & ~_BESIDE
        elif tag in _FRAME_TAGS and not (around | marks) & _FRAME_TAGS[tag]:
            is_masthead = box.parent == 0 and not box.start <= heading < box.end
            marks |= _ASIDE if tag != "header" or is_masthead else 0
        if marks & _BESIDE:
            if marks & _CONSENT and not around & _NOTICE:
                text = " ".join(layout.blocks[box.start : min(box.end, box.start + 30)])
                marks |= _NOTICE * is_notice(text[:2000].lower(), spelt[names[index]].lower())
            # Wrappers have names like "has-sidebar", and an unclosed menu holds the whole page.
            if box.start <= heading < box.end - 1 and box.end - box.start > len(layout.blocks) / 4:
                marks &= ~_BESIDE
            elif tag == "button" and (marks & _FOLDED or boxes[box.parent].tag in HEADINGS):
                marks &= ~_NOTICE  # the question in an accordion
            elif tag in ("p", "div", "li", "article") and uses[names[index]] > _MOST_ADVERTS:
                marks &= ~(own[index] & _NOTICE)
            if marks & _HIDDEN and not (marks | around) & _FOLDED:
                before = layout.owners[box.start - 1] if box.start else 0
                is_unfolded = boxes[before].tag == "button" or inherited[before] & _FOLDED
                if is_unfolded or (not around & _HIDDEN and can_be_opened(layout, box)):
                    marks |= _FOLDED
        inherited[index] = marks | around
    return inherited


# Plain numbers: operations on flags are too slow for a loop over all boxes.
_NOTICE, _MENU, _ASIDE, _COMMENTS, _HIDDEN, _FOLDED, _STRUCTURE, _MAIN, _CONSENT = map(int, Mark)
# These stand beside the content, unless they are inside a box with the given marks.
_FRAME_TAGS = {"aside": _MAIN | _STRUCTURE, "footer": _STRUCTURE, "header": _MAIN}
_BESIDE = int(Mark.NOTICE | Mark.MENU | Mark.ASIDE | Mark.COMMENTS | Mark.CONSENT | Mark.HIDDEN)


def _names(tag: str, attributes: Attributes, is_hidden: bool) -> str:
    if not attributes:
        return f"<{tag}"
    get = attributes.get
    names = f"<{tag} {(get('class') or '')[:250]}"
    if is_hidden:
        names += " folded" if get("hidden") == "until-found" else " hidden"
    if len(attributes) > 1 or "class" not in attributes:
        name = "" if tag == "span" else get("id") or ""  # as in <h2><span id="Dialog">
        names += f" {name} {get('role') or ''} {get('itemprop') or ''}"
        if "aria-expanded" in attributes or "aria-controls" in attributes:
            names += " folded"
    if "hidden" in names and (":block" in names or ":flex" in names or ":inline" in names):
        names = names.replace("hidden", "")  # "hidden md:block" shows on a wide screen
    return names[:400]


def is_unseen(node: LexborNode, attributes: Attributes, styles: Styles) -> bool:
    """Whether an inline element is hidden for good, or only repeats or decorates the text."""
    return bool(attributes) and _is_unseen(
        _names("span", attributes, styles.hide(node, attributes))
    )


@lru_cache(maxsize=1000)
def _is_unseen(names: str) -> bool:
    marks = 0
    for name in names.encode().translate(_LOWER_CASE, _JOINERS).split():
        marks |= _NAME_MARKS.get(name, 0)
    if marks & _HIDDEN:
        words = _split_camel_case(names.encode()).translate(_LOWER_CASE).split()
        return not any(_WORD_MARKS.get(word, 0) & _FOLDED for word in words)
    return bool(marks & _NOTICE)
