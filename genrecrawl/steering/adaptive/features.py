"""What can be known of a link before it is fetched."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

import numpy as np

from genrecrawl.page.record import Link
from genrecrawl.steering.adaptive import url_kind as url_model
from genrecrawl.steering.adaptive.hints import WORDS, Origin, pack, slot
from genrecrawl.steering.adaptive.shapes import (
    is_next_page,
    link_direction,
    listing_of,
    text_shape,
    url_template,
)
from genrecrawl.steering.adaptive.skipping import is_platform
from genrecrawl.steering.adaptive.text import MAX_CHARACTERS, TextFeatures, TextReader
from genrecrawl.steering.adaptive.url_language import language_odds, split_language
from genrecrawl.text.urls import host_of
from genrecrawl.want.topic import Topic

_FRONT_PAGE = re.compile(r"(?i)(index|default|home|main|welcome)\.\w+|")
_NO_WORDS = (0,) * WORDS
_LOG_RANGE = 4  # a signed feature of -1 stands for a probability e⁴ times below the usual one
_USUAL_KIND, _LEAST_KIND = 0.1, 0.002
_USUAL_LANGUAGE = 0.9
_TEASER_SHARE = 0.8

_cached_slot = lru_cache(1 << 12)(slot)


class LinkReader:
    def __init__(self, topic: Topic, listing_share: float) -> None:
        self._listing_share = listing_share
        self.text, self._url_text = TextReader(topic), TextReader(topic, "/")
        self._languages = topic.result_languages
        # The model of URLs knows the commonest kinds. Others are told by their words alone.
        known = url_model.shipped_model().kinds if topic.kind else ()
        self._kinds = topic.kind if set(topic.kind).issubset(known) else ()
        self._host_content = lru_cache(1 << 12)(lambda host: self._url_text.read(host).content)

    def read_anchors(self, links: Sequence[Link]) -> list[TextFeatures]:
        """A teaser tells the subject of its link too, though less surely."""
        anchors = self.text.read_all(list(map(_anchor_text, links)))
        if teased := [at for at, link in enumerate(links) if link.teaser]:
            teasers = self.text.read_all([links[at].teaser for at in teased])
            for at, teaser in zip(teased, teasers, strict=True):
                content = max(anchors[at].content, _TEASER_SHARE * teaser.content)
                anchors[at] = anchors[at]._replace(content=content)
        return anchors

    def hints(
        self, links: Sequence[Link], origin: Origin, anchors: Sequence[TextFeatures] = ()
    ) -> list[bytes]:
        """`anchors` saves reading them again. This loop runs for each new link of each page."""
        parent, is_hit = origin.name, bool(origin.hit)
        parent_host = "" if is_hit else host_of(parent)
        parent_template = url_template(parent) if parent_host else ""
        listing = listing_of(parent)
        from_origin, from_listing = slot(f"from {parent}"), slot(f"listing {listing}")
        of_origin = [int(255 * value) for value in origin[1:]]
        genre_level = round(origin.parent_genre * 2)
        promise = int(127 * max(origin.parent_hub, origin.parent_content))
        urls = [link.url for link in links]
        targets = [url.split("/", 3)[-1][-MAX_CHARACTERS:] for url in urls]
        paths = self._url_text.read_all([unquote(t) if "%" in t else t for t in targets])
        # A search has results to spare, so it need not go by way of listings.
        kinds = self._kind(urls, self._listing_share * (0.1 if is_hit else 1))
        shapes: dict[tuple[object, ...], tuple[int, ...]] = {}
        hints = []
        for link, text, path, kind in zip(
            links, anchors or self.read_anchors(links), paths, kinds, strict=True
        ):
            url, anchor, _, in_frame, _ = link
            address, mark, query = url.partition("?")
            folder, _, name = address.rpartition("/")
            host, level, folder_shape, prefixes = _read_folder(folder)
            front = not mark and (not name or _FRONT_PAGE.fullmatch(name) is not None)
            direction = "hit" if is_hit else link_direction(parent, address)
            shape = text_shape(unquote(name + mark + query)) if name or mark else ""
            ending = name.rpartition(".")[2].lower() if "." in name else front
            anchor_shape = text_shape(_anchor_text(link))[:5]
            key = direction, shape, ending, mark, front, folder_shape, anchor_shape, level
            if key not in shapes:
                names = (
                    f"from {parent} {direction} {shape}",
                    f"ending {ending}{mark}",
                    f"name {front or shape}",
                    f"folder {folder_shape} {front}",
                    f"way {direction}",
                    f"way {direction} {front} {genre_level}",
                    f"anchor {anchor_shape}",
                    f"level {min(level, 6)} {front}",
                )
                shapes[key] = tuple(map(_cached_slot, names))
            on_site = host == parent_host
            is_next = on_site and is_next_page(url, anchor, listing)
            template = f"{parent_template} next" if is_next else url_template(url)
            # Shallow pages lead to more, but a link that names the terms may lie at any depth.
            named = 0.0 if is_hit else max(text.genre, text.content, path.genre, path.content)
            nesting = min(level + (not front), 6) / 6 * (1 - named)
            hint = pack(
                255,
                int(255 * text.genre),
                int(255 * text.content),
                int(255 * path.genre),
                int(255 * path.content),
                int(255 * nesting),
                int(255 * max(front, named)),
                *of_origin,
                *prefixes,
                from_origin,
                *shapes[key],
                *(text.slots + _NO_WORDS)[:WORDS],
                *(_NO_WORDS + path.slots)[-WORDS:],  # a URL tells most at its end
                _cached_slot(template),
                _cached_slot(f"{parent_template} {in_frame} {template}"),
                0 if in_frame and not is_next else from_listing,
                127 * (in_frame and not is_next),
                promise * is_next,
                0 if on_site else int(127 * self._host_content(host)),
                self._language(url, anchor, on_site) if self._languages else 0,
                127 * (not on_site and is_platform(host)),
                0 if is_next else kind,
            )
            hints.append(hint)
        return hints

    def _kind(self, urls: Sequence[str], listing_share: float) -> list[int]:
        if not self._kinds:
            return [0] * len(urls)
        *wanted, listing = url_model.url_kind_probabilities(urls, (*self._kinds, "listing"))
        chance = np.minimum(sum(wanted) + listing_share * listing + _LEAST_KIND, 1)
        return list((np.log(chance / _USUAL_KIND) * (127 / _LOG_RANGE)).astype(int).tolist())

    def _language(self, url: str, anchor: str, on_site: bool) -> int:
        if on_site and not split_language(url[: url.find("/", 8) + 12])[0]:
            return 0  # the crawl learns its site's language
        odds = language_odds(url, anchor, self._languages)
        return max(-127, int(math.log(odds / (1 + odds) / _USUAL_LANGUAGE) * 127 / _LOG_RANGE))


@lru_cache(1 << 12)
def _read_folder(folder: str) -> tuple[str, int, str, tuple[int, ...]]:
    """Its host, its depth, the shape of its name, and the slots of its prefixes and of itself."""
    host, *names = folder.partition("//")[2].split("/")
    prefixes = (
        _cached_slot(host),
        slot(f"{host}/{names[0]}") if names else 0,
        slot(f"{host}/{names[0]}/{names[1]}") if len(names) > 1 else 0,
        slot(f"in {folder}"),
    )
    return host, len(names), text_shape(names[-1]) if names else "", prefixes


def _anchor_text(link: Link) -> str:
    return f"{link.anchor} {link.title}" if link.title else link.anchor
