"""What is kept of a page to tell its kind, whatever kind is asked for later."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from math import log1p
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.kind import forms, genres
from genrecrawl.page.kinds.features import TITLE_PARTS
from genrecrawl.page.kinds.names import OTHER, PAGE_KINDS
from genrecrawl.page.record import Page
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.vectors import embed

# Where a page may be called what it is, and how many bytes of each place's words are kept.
ZONES = {"folder": 48, "file name": 48, "title": 72, "section": 48, "headings": 96, "opening": 96}
ZONE_END = b" | "
LOG_ODDS_STEP, MEANING_STEP = 1 / 12, 1 / 250
RECORD = np.dtype(
    [
        ("kinds", "i1", len(PAGE_KINDS)),
        ("genres", "i1", len(genres.GENRES)),
        ("forms", "i1", len(forms.FORMS)),
        ("meaning", "i1", genres.DIMENSIONS),
        ("sizes", "<f2", 3),  # logarithms: its main text, the text around it, its headings
        ("words", f"S{sum(ZONES.values()) + len(ZONES) * len(ZONE_END)}"),
    ]
)

_WORD = re.compile(r"[^\W\d_]{2,30}")
_LONGEST_ANCHOR = 30
_UNREAD = -4.0  # the log odds of what a glance does not tell


def kind_features(page: Page) -> bytes:
    """Always `RECORD.itemsize` bytes, also for a page that was only glanced at."""
    if page.glanced and not page.kinds:
        return _blank()
    if page.glanced:  # it will be read in full before its wording counts
        by_wording = by_form = np.array(_UNREAD)
        meaning = embed([page.title], genres.DIMENSIONS)[0]
    else:
        reading = form_reading(page)
        by_wording, meaning = reading.traits[-len(genres.GENRES) :], reading.text.meaning
        by_form = forms.model_for(page.url).log_odds(reading)
    around = max(0, sum(map(len, page.blocks)) - len(page.main_text))
    record = (
        *(_steps(odds, LOG_ODDS_STEP) for odds in (_by_markup(page), by_wording, by_form)),
        _steps(meaning, MEANING_STEP),
        [log1p(len(page.main_text)), log1p(around), log1p(len(page.headings))],
        ZONE_END.join(map(_words, _zones(page), ZONES.values(), [page.language] * len(ZONES))),
    )
    return np.array(record, RECORD).tobytes()


@cache
def _blank() -> bytes:
    """For a glance in a run that asks for no kind."""
    return kind_features(Page("http://host/", kinds={OTHER: 0.0}, glanced=True))


def form_reading(page: Page) -> forms.Reading:
    wording = genres.wording_of(page.main_text)
    by_wording = genres.model_for(page.url).log_odds(wording, page.language)
    return forms.read_form(page, wording, np.concatenate([_by_markup(page), by_wording]))


def _by_markup(page: Page) -> NDArray[Any]:
    shares = np.array([page.kinds.get(kind, 0.0) for kind in PAGE_KINDS]).clip(1e-4, 1 - 1e-4)
    return np.asarray(np.log(shares / (1 - shares)))


def records(features: Sequence[bytes]) -> NDArray[Any]:
    return np.frombuffer(b"".join(features), RECORD)


def _zones(page: Page) -> Iterable[str]:
    address = urlsplit(page.url)
    folder, _, name = re.sub(r"/(index\.\w+)?$|\.\w+$", "", unquote(address.path)).rpartition("/")
    opening = page.main_text[:400]
    heading = next(
        (text for text in page.headings[:5] if text in opening or text in page.title), ""
    )
    # The rest of a title names the site or the section, as do menus that lead to a folder above.
    parts = sorted(TITLE_PARTS.split(page.title), key=lambda part: (part in heading, len(part)))
    shortest = len(f"{address.scheme}://{address.netloc}/") + 1
    menus = [
        link.anchor
        for link in page.links[:200]
        if page.url.startswith(link.url)
        and shortest < len(link.url) < len(page.url)
        and len(link.anchor) < _LONGEST_ANCHOR
    ]
    return (
        " ".join(reversed(folder.split("/"))),
        f"{name} {address.query}",
        f"{parts[-1]} {heading}",
        " ".join([*menus, *parts[:-1]]),
        " ".join(text for text in page.headings[:12] if text != heading),
        opening,
    )


def _words(text: str, room: int, language: str | None) -> bytes:
    common = stopwords(language or "en")
    found = dict.fromkeys(_WORD.findall(text[: 3 * room].lower()))
    joined = " ".join([word for word in found if word not in common]).encode()
    return joined if len(joined) <= room else joined[: room + 1].rpartition(b" ")[0]


def _steps(values: NDArray[Any], step: float) -> NDArray[Any]:
    return np.asarray(values / step).round().clip(-127, 127)
