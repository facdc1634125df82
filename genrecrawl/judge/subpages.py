"""Which pages are parts of another, as a course's homework is of its home page.

A folder's front page is either the home of one thing or an index of many. It is taken for a home
if its folder's pages go by its name, or if it is far better than all of them.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

import numpy as np

from genrecrawl.judge.contract import Verdict
from genrecrawl.judge.learning import Floats
from genrecrawl.text.tokens import words

_INDEX_NAMES = frozenset({"", "index", "default", "home", "homepage", "main", "welcome"})
_LEVELS = 3  # how many folders up a page's home may be
_CODE = re.compile(r"(?<![\d.])(?!19\d\d|20\d\d)\d{3,5}(?![\d]|\.\d)")  # not a year or a version
_FAR_BELOW = 0.75
_MOST_RIVALS = 8  # a home has few parts that are about as good as itself
_MOST_UNNAMED = 3


def gathered(
    verdicts: list[Verdict], titles: Sequence[str], fixed: Container[str]
) -> list[Verdict]:
    """With each part under its home, which a relevant part makes a result if it bears its name.

    The verdicts on the `fixed` URLs stay as they are.
    """
    urls, scores = [page.url for page in verdicts], np.array([page.score for page in verdicts])
    fronts = _front_pages(urls, scores)
    heads = set(fronts.values())
    members = defaultdict(list)
    for page, url in enumerate(urls):
        if page not in heads and not is_front_page(url):
            home = next((fronts[folder] for folder in _folders(url) if folder in fronts), None)
            if home is not None and url not in fixed:
                members[home].append(page)

    found = list(verdicts)
    for home, pages in members.items():
        rivals = [page for page in pages if verdicts[page].relevant]
        if not (rivals or verdicts[home].relevant):
            continue
        if sum(verdicts[page].band == "sure" for page in rivals) > _MOST_RIVALS:
            continue
        names = _names(urls[home], titles[home])
        parts = [page for page in pages if names and _bears(names, titles[page])]
        if not verdicts[home].relevant:
            if urls[home] in fixed or not any(verdicts[page].band == "sure" for page in parts):
                continue
            found[home] = verdicts[home]._replace(relevant=True, band="check")
        # Without a shared name a home may yet be an index of results, so it takes only a few.
        elif len(rivals) <= _MOST_UNNAMED and scores[pages].max() < _FAR_BELOW * scores[home]:
            parts += rivals
        for part in parts:
            found[part] = verdicts[part]._replace(relevant=False, band=None, part_of=urls[home])
    return found


def folder_of(url: str) -> str:
    """The URL up to and with its last slash."""
    address = url.partition("?")[0]
    return address[: address.rfind("/") + 1]


def is_front_page(url: str) -> bool:
    """Whether the URL names its folder's first page: an index, or one called after the folder."""
    if "?" in url:
        return False
    *folders, name = url.lower().split("/")[3:] or [""]
    stem = name.partition(".")[0]
    return stem in _INDEX_NAMES or (bool(folders) and stem == folders[-1].lstrip("~"))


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
