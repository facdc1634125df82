"""Which of a page's blocks are its content: the block model's choice, held to a few rules."""

import numpy as np
from numpy.typing import NDArray

from genrecrawl.page.block_features import THREAD_WORDS, block_features
from genrecrawl.page.block_model import BlockModel, log_odds
from genrecrawl.page.boilerplate import Mark, Marks, Mask
from genrecrawl.page.hiding import QUESTION_MARKS
from genrecrawl.page.layout import HEADINGS, Integers, Layout, running_sum

_MOST_BLOCKS = 20_000  # for the model
_PLAIN_PAGE = 30  # differently named boxes; 98% of the pages that the model learnt from have more
_SURE = 2.0  # log-odds
_MOSTLY = 0.7
_SMALL_ASIDE = 300  # characters; a larger one may be the content under a misleading name
_LONGEST_MENU = 100  # characters
_WHOLES = frozenset({"table", "ul", "ol", "dl", "pre", "blockquote", "details", "li"})
_LANDMARKS = frozenset({"footer", "aside"})
_THREAD_NAMES = frozenset({b"forum", b"thread", b"topic", b"discussion", b"question", b"answer"})
_OVERCONFIDENCE = 3  # by which the model's log-odds are too large on sites that it has not seen


def choose_blocks(
    layout: Layout, marks: Marks, title: str, kind_words: list[bytes], model: BlockModel
) -> Mask:
    if not layout.blocks:
        return np.zeros(0, bool)
    page, odds = _Blocks(layout, marks), np.zeros(len(layout.blocks))
    if len(layout.blocks) <= _MOST_BLOCKS and page.allowed.any():
        inputs = block_features(layout, marks, title, kind_words, model.vocabulary.get)
        odds[page.allowed] = log_odds(inputs, model.weights)
    is_thread = not THREAD_WORDS.isdisjoint(kind_words)
    if marks.names.max() < _PLAIN_PAGE or len(layout.blocks) > _MOST_BLOCKS:
        keep = _by_markup(page, odds, is_thread or not _THREAD_NAMES.isdisjoint(marks.words))
    else:
        keep = _by_model(page, odds, is_thread)
    if is_thread:
        keep |= page.missing_posts(keep) & page.may_be_post & ~page.is_link
    fallbacks = (keep, page.unmarked, ~marks.has(Mark.NOTICE))
    return next((blocks for blocks in fallbacks if blocks.any()), keep)


def _by_markup(page: "_Blocks", odds: NDArray[np.floating], is_thread: bool) -> Mask:
    """Old and hand-written pages have little to leave out, and their markup says which."""
    has, prose = page.marks.has, page.unmarked & ~page.is_link & ~page.is_heading
    in_main, links = has(Mark.MAIN), page.unmarked & page.is_link
    # Links belong to the text if they stand within it, or follow it and say more than a menu.
    follows = ((prose | (page.unmarked & page.is_heading)).cumsum() > 0) & links
    is_wordy = page.size[follows].sum() > _LONGEST_MENU
    keep: Mask = page.unmarked & (~links | _is_amid(prose) | in_main | (follows & is_wordy))
    if page.size[keep & in_main].sum() > _MOSTLY * page.size[keep].sum():
        keep &= in_main | (odds > -_SURE) | page.has_tag(frozenset({"h1"}))[page.owners]
    if is_thread or not prose.any():
        keep |= page.may_be_post & has(Mark.COMMENTS) & ~page.is_link
    if not (keep & ~page.is_heading).any():  # an index
        keep |= links
    keep |= page.allowed & page.shown & (odds > _SURE) & ~page.is_link & ~page.is_small_aside
    return keep


def _by_model(page: "_Blocks", odds: NDArray[np.floating], is_thread: bool) -> Mask:
    keep = _best_f1(np.where(page.allowed, odds, -99), page.size) & page.allowed
    keep &= ~page.is_small_aside
    if page.size[keep & page.shown].sum() > _MOSTLY * page.size[keep].sum():
        keep &= page.shown  # otherwise a script was meant to show the content
    # A list or a table is kept whole, and so is what stands among kept paragraphs.
    is_kept = page.share(page.size * keep) >= _MOSTLY
    keep |= page.inside(is_kept & page.has_tag(_WHOLES)) & page.unmarked
    paragraphs = page.owners[keep & (page.size > 80)]
    holds_prose = np.bincount(page.parents[paragraphs], minlength=len(is_kept)) > 1
    among_prose = page.inside(holds_prose & (page.share(page.size * keep) >= 0.5))
    is_structure = page.marks.has(Mark.STRUCTURE) & (odds > -_SURE)
    keep |= (among_prose | is_structure) & _is_amid(keep) & page.unmarked & ~page.is_link
    # A folded answer goes with its question, and a hidden tab with the one that is shown.
    is_folded = page.marks.has(Mark.HIDDEN) & page.unmarked
    last_shown = np.maximum.accumulate(np.where(is_folded, 0, np.arange(len(keep))))
    is_headed = (page.is_heading | page.is_question | page.marks.has(Mark.STRUCTURE))[last_shown]
    keep |= is_folded & keep[last_shown] & is_headed & ~page.is_link
    if is_thread:  # a short post is marked up like the long ones
        names = page.marks.names
        paths = names[page.owners] * len(names) + names[page.parents[page.owners]]
        groups = np.unique(paths, return_inverse=True)[1]
        is_post = np.bincount(groups, page.size * keep) >= _MOSTLY * np.bincount(groups, page.size)
        keep |= is_post[groups] & page.may_be_post
    return keep


def _best_f1(odds: NDArray[np.floating], size: Integers) -> Mask:
    """The likeliest blocks, as many as give the best expected F1. Doubt makes it take more."""
    chance = 1 / (1 + np.exp(-odds.clip(-99) / _OVERCONFIDENCE))
    order = (-chance).argsort()
    right = (chance * size)[order].cumsum()
    return chance >= chance[order[(right / (size[order].cumsum() + right[-1])).argmax()]]  # type: ignore[no-any-return]


def skipped_boxes(layout: Layout, keep: Mask) -> set[int]:
    """The `mem_id` of each outermost box that has no block to keep."""
    kept, (start, end) = running_sum(keep), layout.spans
    is_empty = kept[start] == kept[end]
    outermost = is_empty & (~is_empty[layout.parents] | (layout.parents == 0))
    return {layout.boxes[box].node.mem_id for box in outermost.nonzero()[0].tolist()}


class _Blocks:
    """Facts about a page's blocks, as arrays."""

    def __init__(self, layout: Layout, marks: Marks) -> None:
        self.marks, self.size, self.owners = marks, layout.lengths, np.array(layout.owners)
        self.parents, self._boxes = layout.parents, layout.boxes
        self._start, self._end = layout.spans
        self._box_size, self._tags = self._by_box(self.size), [box.tag for box in layout.boxes]
        self.allowed = marks.may_be_content
        self.shown = ~marks.has(Mark.HIDDEN) | marks.has(Mark.FOLDED)
        self.unmarked = self.allowed & self.shown & ~marks.has(Mark.ASIDE | Mark.COMMENTS)
        self.may_be_post = self.allowed & self.shown & ~marks.has(Mark.ASIDE)
        self.is_heading = self.has_tag(HEADINGS)[self.owners]
        self.is_question = np.array([text[-1] in QUESTION_MARKS for text in layout.blocks])
        self.is_link = (self.share(np.array(layout.linked)) >= _MOSTLY)[self.owners]
        self.is_link &= ~self.is_heading
        is_aside = marks.has(Mark.ASIDE)
        begins_run = np.append(True, is_aside[1:] != is_aside[:-1])
        begins_run[self._start[self.has_tag(_LANDMARKS)]] = True  # a box beside one is no larger
        runs = begins_run.cumsum()
        self.is_small_aside = is_aside & (np.bincount(runs, self.size)[runs] < _SMALL_ASIDE)

    def missing_posts(self, keep: Mask) -> Mask:
        """Of each post in the microdata that is not kept: its text, or else its longest block."""
        posts, is_text = np.zeros(len(self.size), np.intp), np.zeros(len(self.size), bool)
        for number, box in enumerate(self._boxes, 1):
            attributes = box.node.attrs
            if attributes.sget("itemtype").endswith(("/Comment", "/Answer")):
                posts[box.start : box.end] = number
            if attributes.get("itemprop") == "text":
                is_text[box.start : box.end] = True
        longest = np.zeros(len(self._boxes) + 1, np.intp)
        np.maximum.at(longest, posts, self.size)
        if not is_text[posts > 0].any():
            is_text = self.size == longest[posts]
        is_kept = np.bincount(posts, keep & is_text) > 0
        return (posts > 0) & is_text & ~is_kept[posts]

    def has_tag(self, tags: frozenset[str]) -> Mask:
        return np.fromiter(map(tags.__contains__, self._tags), bool, len(self._tags))

    def share(self, characters: Integers) -> NDArray[np.float64]:
        """For each box, the share of its text that these characters make up."""
        return self._by_box(characters) / self._box_size

    def _by_box(self, values: Integers) -> Integers:
        sums: Integers = running_sum(values)
        return sums[self._end] - sums[self._start]

    def inside(self, boxes: Mask) -> Mask:
        count = len(self.size) + 1
        opened = np.bincount(self._start[boxes], minlength=count)
        return (opened - np.bincount(self._end[boxes], minlength=count)).cumsum()[:-1] > 0


def _is_amid(blocks: Mask) -> Mask:
    """Whether each block has one of these before it and another after it."""
    return (blocks.cumsum() > 0) & (blocks[::-1].cumsum()[::-1] > 0)
