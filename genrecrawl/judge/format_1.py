"""What answers taught a frozen model of format 1. It corrects today's judge.

Its weights are of hashed features, from which no word can be got back. So they cannot be
converted, and a page is hashed for them as that format lays down.
"""

from collections import Counter
from itertools import islice
from math import sqrt
from zlib import crc32

import numpy as np

from genrecrawl.judge.features import DIGITS_ALIKE, heads_its_folder
from genrecrawl.judge.learning import Design, Linear, logistic, logit
from genrecrawl.judge.subpages import folder_of
from genrecrawl.page.record import Page
from genrecrawl.text.inflection import word_stem
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.terms import content_words
from genrecrawl.text.tokens import words

# For each group of features: its first column, its number of columns, and its weight.
_GROUPS = [(0, 0x8000, 0.21), (0x8000, 0x4000, 0.49), *[(0xC000, 0x4000, 0.7)] * 4]
_SUREST = 0.003  # no page is so sure that the answers cannot move it


def corrected(chance: float, page: Page, weights: Linear) -> float:
    return float(logistic(logit(chance, _SUREST) + weights.predict(_design(page))[0]))


def _design(page: Page) -> Design:
    *folders, name = page.url.split("/")[3:] or [""]
    title, text = _shapes(page.title), f"{page.title[:200]}\n{page.main_text[:5000]}"
    groups = [
        _keywords(text, page.language),
        list(dict.fromkeys(words(text)[:450]))[:150],
        [f"{heads_its_folder(page)}", f"d{min(len(folders), 5)}", f"t{min(len(title) // 2, 5)}"],
        title,
        [*_shapes(name.partition(".")[0]), *(f"{w}/" for w in _shapes("".join(folders[-1:])))],
        [folder_of(page.url)],
    ]
    columns, values = [], []
    for group, (names, (first, width, weight)) in enumerate(zip(groups, _GROUPS, strict=True)):
        for each in names or [""]:
            columns.append(first + crc32(each.encode(errors="replace"), group) % width)
            values.append(weight / sqrt(len(names) or 1))
    return Design(np.ones((1, 1)), np.array([columns]), np.array(values))


def _keywords(text: str, language: str | None) -> list[str]:
    is_unspaced = language in ("zh", "ja", "th")
    counts = Counter(content_words(text, language) if is_unspaced else words(text))
    common = stopwords(language or "en")
    frequent = (w for w, _ in counts.most_common() if w not in common and w[1:] and w.isalpha())
    return sorted({word_stem(word, language) for word in islice(frequent, 64)})


def _shapes(text: str) -> list[str]:
    return list(dict.fromkeys(words(text[:200].translate(DIGITS_ALIKE))))[:12]
