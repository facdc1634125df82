"""Which pages are parts of another, as a course's homework is of its home page.

A folder's front page is either the home of one thing or an index of many. It is taken for a home
if its folder's pages go by its name, or if it is far better than all of them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from genrecrawl.judge.adaptive.batch import Flags, Floats, Integers
from genrecrawl.judge.adaptive.urls import folder_of, is_front_page
from genrecrawl.text.tokens import words

_LEVELS = 3  # how many folders up a page's home may be
_CODE = re.compile(r"(?<![\d.])(?!19\d\d|20\d\d)\d{3,5}(?![\d]|\.\d)")  # not a year or a version
_FAR_BELOW = 0.75
_MOST_RIVALS = 8  # a home has few parts that are about as good as itself
_FAIR_SCORE = 0.3  # and a rival has at least this
_MOST_UNNAMED = 3


class Subpages(NamedTuple):
    """Pairs of page numbers. No home is itself a part."""

    homes: Integers
    parts: Integers
    named: Flags  # whether the part bears its home's name

    def group(self, relevant: Flags, doubtful: Flags) -> dict[int, int]:
        """The home of each page that is a part of a relevant one.

        Without a shared name a home may yet be an index of results, so it takes only a few
        pages, and only such as barely pass.
        """
        unnamed = ~self.named & relevant[self.parts]
        few = np.bincount(self.homes[unnamed], minlength=len(relevant)) <= _MOST_UNNAMED
        minor = unnamed & doubtful[self.parts] & few[self.homes]
        taken = relevant[self.homes] & (self.named | minor)
        return dict(zip(self.parts[taken].tolist(), self.homes[taken].tolist(), strict=True))


def find_subpages(urls: Sequence[str], titles: Sequence[str], scores: Floats) -> Subpages:
    fronts = _front_pages(urls, scores)
    heads = set(fronts.values())
    members = defaultdict(list)
    for page, url in enumerate(urls):
        if page not in heads and not is_front_page(url):
            home = next((fronts[folder] for folder in _folders(url) if folder in fronts), None)
            if home is not None:
                members[home].append(page)

    pairs = []
    for home, pages in members.items():
        names = _names(urls[home], titles[home])
        named = {page for page in pages if names and _bears(names, titles[page])}
        bar = _FAR_BELOW * scores[home]
        if np.count_nonzero(scores[pages] > max(bar, _FAIR_SCORE)) > _MOST_RIVALS:
            continue
        outshone = scores[pages].max() < bar
        pairs += [(home, page, page in named) for page in pages if outshone or page in named]
    homes, parts, bear_name = np.array(pairs, int).reshape(-1, 3).T
    return Subpages(homes, parts, bear_name.astype(bool))


def _front_pages(urls: Sequence[str], scores: Floats) -> dict[str, int]:
    """Each folder's best front page. A page called like a folder beside it counts as one."""
    folders = set(map(folder_of, urls))
    fronts: dict[str, int] = {}
    for page in sorted(range(len(urls)), key=lambda page: (-scores[page], urls[page])):
        url = urls[page]
        folder = folder_of(url)
        if not is_front_page(url):
            folder += url[len(folder) :].partition(".")[0] + "/"
        if folder in folders:
            fronts.setdefault(folder, page)
    return fronts


def _folders(url: str) -> Iterator[str]:
    """The folders around a URL, nearest first. A site's root is the home of no one thing."""
    folder = folder_of(url)
    for _ in range(min(_LEVELS, folder.count("/") - 3)):
        yield folder
        folder = folder_of(folder[:-1])


def _bears(names: set[str], title: str) -> bool:
    """A page with a code of its own is a thing of its own, whoever owns the folder."""
    return not names.isdisjoint(_CODE.findall(title) or words(title))


def _names(url: str, title: str) -> set[str]:
    """What both its title and its URL call a page: a code, or the name of a ~folder's owner."""
    names = {code for code in _CODE.findall(title) if code in url}
    folder = folder_of(url).lower().split("/")[-2]
    if folder.startswith("~"):
        names.update(word for word in words(title) if len(word) > 2 and word in folder)
    return names
