"""The text that a site repeats on its pages: menus, footers and its own name in titles."""

from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np

from genrecrawl.judge.adaptive.batch import Batch, Flags, Integers, batches
from genrecrawl.judge.adaptive.constants import Constants
from genrecrawl.judge.adaptive.excerpt import HEADING, LINK, PROSE, TITLE
from genrecrawl.judge.adaptive.features import site_key
from genrecrawl.judge.adaptive.terms import Terms
from genrecrawl.judge.contract import ScoredPage

_SOME_PROSE = 8  # words


def find_boilerplate(pages: Iterable[ScoredPage], constants: Constants) -> Integers:
    """The sorted keys of the blocks that stand on a large share of their site's pages."""
    site_sizes: Counter[int] = Counter()
    gathered = array("I")
    for batch in batches(pages):
        site_sizes.update(site_key(page.url) for page in batch.pages)
        pairs = np.sort(batch.page_of_block << 32 | batch.keys)
        gathered.frombytes(pairs[np.diff(pairs, prepend=-1) > 0].astype(np.uintc).tobytes())
    keys = np.frombuffer(gathered, np.uintc)
    keys.sort()
    later = keys[constants.boilerplate_pages - 1 :]
    often = np.unique(later[later == keys[: len(later)]])
    counts = keys.searchsorted(often, "right") - keys.searchsorted(often)

    repeated = np.zeros(len(often), bool)
    for batch in batches(pages if len(often) else ()):
        sizes = np.array([site_sizes[site_key(page.url)] for page in batch.pages])
        known = among(batch.keys, often)
        at = often.searchsorted(batch.keys[known])
        needed = constants.boilerplate_share * sizes[batch.page_of_block[known]]
        repeated[at[counts[at] >= needed]] = True
    return np.asarray(often[repeated])


def counted_blocks(batch: Batch, own: Flags, terms: Terms) -> Flags:
    """Which blocks count for their page, given those that are its `own` and not repeated.

    Repeated links never do. But a genre is itself a pattern, with stock headings and phrases. So
    other repeated text counts where it stands inside the page's own, where the page has little
    else, or where the page's own text already has terms of both lists.
    """
    roles, page = batch.roles, batch.page_of_block
    in_doubt = ~own & (roles != LINK)
    if not in_doubt[batch.block_of_hit].any():
        return own
    prose, headings = batch.words * (own & (roles == PROSE)), own & (roles == HEADING)
    names = batch.words * (headings | own & (roles == TITLE))
    prose_before, all_prose = batch.before(prose), batch.total(prose)
    inside = (prose_before + batch.before(headings) > 0) & (prose_before < all_prose[page])
    bare = (all_prose < _SOME_PROSE) | (batch.total(names) == 0)

    found = np.zeros((2, len(batch)), bool)
    own_hit = (own & batch.main)[batch.block_of_hit]
    found[terms.list_of[batch.terms[own_hit]], batch.page_of_hit[own_hit]] = True
    backed = np.logical_and.reduce(found[terms.lists])
    stock = (inside | backed[page]) & (roles != TITLE)
    counted: Flags = own | in_doubt & (stock | bare[page])
    return counted


def among(keys: Integers, known: Integers) -> Flags:
    """`np.isin` for sorted `known`, without its set-up time."""
    if not len(known):
        return np.zeros(len(keys), bool)
    found: Flags = known.take(known.searchsorted(keys), mode="clip") == keys
    return found
