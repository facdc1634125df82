"""What can be known of a link before it is fetched."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

import numpy as np

from genrecrawl.page.record import Link
from genrecrawl.steering.adaptive.hints import GROUPS, PLACE, RECORD, SLOTS, Hints, Origin, slot
from genrecrawl.steering.adaptive.shapes import is_next_page, listing_of, text_shape
from genrecrawl.steering.adaptive.url_language import language_odds, split_language
from genrecrawl.steering.adaptive.wording import WordReader
from genrecrawl.text.urls import host_of
from genrecrawl.text.vectors import unit
from genrecrawl.want.topic import Topic

_FRONT_PAGE = re.compile(r"(?i)/(?:(?:index|default|home|main|welcome)\.\w+)?$")
_VALUES = re.compile(r"=[^&]*")
_TEASER_SHARE = 0.8
_DEEPEST, _FARTHEST = 6, 3  # folders
_LONGEST_NAME = 40
_SUBJECT = np.s_[1::2]
_BLOCK = len(PLACE) + GROUPS.index("block")

_cached_slot = lru_cache(1 << 12)(slot)


class LinkReader:
    def __init__(self, topic: Topic) -> None:
        self._words, self._languages = WordReader(topic), topic.result_languages

    def hints(self, offers: Sequence[tuple[Origin, Sequence[Link]]]) -> Hints:
        """For the links of some pages or queries, at least one. The columns follow `MEASURES`."""
        rows: list[tuple[int, ...]] = []
        texts: list[str] = []
        block_sizes: list[int] = []
        for origin, links in offers:
            rows += (own := self._places(links, origin, texts))
            sizes = Counter(blocks := [row[_BLOCK] for row in own])
            block_sizes += map(sizes.__getitem__, blocks)
        teasers = [link.teaser for _, links in offers for link in links]
        matches, meanings, words, lengths = self._words.read([*texts, *filter(None, teasers)])
        of_anchors, of_urls = np.s_[: 2 * len(rows) : 2], np.s_[1 : 2 * len(rows) : 2]
        anchors, urls = matches[of_anchors], matches[of_urls]
        if teased := [at for at, teaser in enumerate(teasers) if teaser]:
            # It tells the subject of its link too, though less surely.
            told = _TEASER_SHARE * matches[len(texts) :, _SUBJECT]
            anchors[teased, _SUBJECT] = np.maximum(anchors[teased, _SUBJECT], told)

        places, slots = np.hsplit(np.array(rows), [len(PLACE)])
        counts = np.array([len(links) for _, links in offers])
        page = np.repeat(np.arange(len(offers)), counts)
        named = np.zeros((len(offers), 2))
        np.add.at(named, page, np.maximum(anchors[:, :2], urls[:, :2]) * (places[:, :1] == 0))
        hints = np.empty(len(rows), RECORD)
        measures = (
            *(anchors, urls, 1 - np.exp(-named[page] / 4)),
            *(
                lengths[of_anchors] / 12,
                1 - np.array(block_sizes) ** -0.4,
                1 - counts[page] ** -0.3,
            ),
            *(places / 100, np.array([origin[1:] for origin, _ in offers])[page]),
        )
        hints["measures"] = np.column_stack(measures).clip(0, 1) * 255
        hints["meaning"] = unit(meanings[of_anchors] + meanings[of_urls]) * 127
        # A word gets another slot in a URL than in an anchor.
        hints["slots"] = np.hstack([slots, words[of_anchors], -words[of_urls] % SLOTS])
        return hints

    def _places(
        self, links: Sequence[Link], origin: Origin, texts: list[str]
    ) -> list[tuple[int, ...]]:
        """Each link's `PLACE` in per cent, and its slots. Its anchor and URL go to the `texts`."""
        parent = "" if origin.hit else origin.name
        parent_host = host_of(parent) if parent else ""
        parent_folder = parent.partition("?")[0].rpartition("/")[0] + "/"
        parent_address = _FRONT_PAGE.sub("", parent.partition("?")[0]) + "/"
        listing = listing_of(origin.name)
        from_listing = slot(f"listing {listing}")
        rows: list[tuple[int, ...]] = []
        for url, anchor, title, in_frame, _ in links:
            address, mark, query = url.partition("?")
            address, is_front = _FRONT_PAGE.subn("", address)
            folder, _, name = (
                address.rpartition("/") if address.count("/") > 2 else (address, 0, "")
            )
            host, level, section, *folders = _read_folder(folder)
            on_site = host == parent_host
            is_next = on_site and is_next_page(url, anchor, listing)
            in_frame = in_frame and not is_next
            ending = (name.rpartition(".")[2][:5] if "." in name else "") + mark
            if query:
                ending += _VALUES.sub("", query)
            template = _cached_slot(f"{section} {level} {is_next or name.isdigit()} {ending}")
            is_up = on_site and parent_address.startswith(address + "/") and not is_next
            away = _steps_up(parent_folder, url) if on_site else 0
            shape, stem = text_shape(name), name.partition(".")[0]
            rows.append(
                (
                    *(100 * in_frame, 100 * is_next, 100 * is_front, level, 100 * bool(mark)),
                    100 * ("9" in shape),
                    100 * len(name) // _LONGEST_NAME,
                    100 * stem.endswith("s"),
                    100 * (not on_site and parent_host != ""),
                    100 * (on_site and address.startswith(parent_address)),
                    100 * (url[: url.rfind("/") + 1] == parent_folder),
                    100 * is_up,
                    100 * away // _FARTHEST,
                    self._foreign(url, anchor, on_site) if self._languages else 0,
                    slot(f"in {address.removesuffix('.html')}"),
                    *folders,
                    template,
                    0 if in_frame or is_up else from_listing,
                    1 + (from_listing * 31 + template * (2 + in_frame)) % (SLOTS - 1),
                    _cached_slot(f"way {level} {is_front} {away > 0} {on_site} {origin.hit > 0}"),
                    _cached_slot(f"name {shape} {is_front}"),
                    _cached_slot(f"ending {ending} {is_front}"),
                    _cached_slot(f"anchor {text_shape(anchor)[:5]}"),
                )
            )
            target = url.partition("//")[2][len(host) * on_site :][-300:]
            texts += f"{title} {anchor}", unquote(target) if "%" in target else target
        return rows

    def _foreign(self, url: str, anchor: str, on_site: bool) -> int:
        if on_site and not split_language(url[: url.find("/", 8) + 12])[0]:
            return 10  # the crawl learns its site's language
        return int(100 / (1 + language_odds(url, anchor, self._languages)))


def _steps_up(start: str, target: str) -> int:
    """From one folder to the nearest that also holds the target."""
    for steps in range(_FARTHEST):
        if target.startswith(start):
            return steps
        start = start[: start.rfind("/", 0, -1) + 1]
    return _FARTHEST


@lru_cache(1 << 12)
def _read_folder(folder: str) -> tuple[str, int, str, int, int, int]:
    """Its host, its depth in per cent, its section, and the slots of host, section and itself."""
    host, *names = folder.partition("//")[2].split("/")
    section = f"{host}/{'9' if names[0].isdigit() else names[0]}" if names else f"{host}/"
    level = 100 * min(len(names), _DEEPEST) // _DEEPEST
    return host, level, section, slot(host), slot(section), slot(f"in {folder}")
