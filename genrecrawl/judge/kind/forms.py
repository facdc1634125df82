"""The finer kinds that a whole page tells, such as comparisons, cost guides and release notes.

A linear model for each reads the page's head, text, shape, meaning and other kinds:
see `training/kind_forms.py`.
"""

import re
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genrecrawl.judge.kind.genres import MIXERS, Stored, Wording, tf_idf
from genrecrawl.page.record import Page
from genrecrawl.text.vectors import Vectors

MODEL_FILE = "forms.npz"
STEP = 0.15  # what one unit of a key's weight is worth, in log odds
FORMS = (
    *("news", "news report", "match report", "match preview", "live blog", "press release"),
    *("announcement", "release notes", "opinion", "analysis", "magazine article", "review"),
    *("product review", "arts review", "interview", "biography", "obituary", "gossip"),
    *("fact check", "research summary", "paper", "how-to", "coding tutorial", "getting started"),
    *("installation guide", "troubleshooting guide", "api reference", "explainer"),
    *("glossary entry", "encyclopedia article", "historical article", "advice", "tips"),
    *("best practices", "checklist", "listicle", "best-of list", "buying guide", "comparison"),
    *("alternatives list", "ranking", "complete guide", "beginner's guide", "cost guide"),
    *("trend report", "statistics page", "case study", "personal blog", "personal story"),
    *("technical post", "company blog", "newsletter", "travel guide", "travel blog"),
    *("training plan", "recipe roundup", "deal", "podcast episode", "talk", "event"),
    *("event calendar", "call for proposals", "course", "job", "job board", "faq", "legal"),
    *("security advisory", "meeting minutes", "government page", "dataset page", "project page"),
    *("software landing page", "local business", "pricing page", "about page", "contact page"),
    *("directory", "article index", "help thread", "questions and answers", "classified ad"),
    *("property listing", "calculator", "quiz", "product roundup", "software roundup"),
    *("provider list", "diy guide", "support thread", "recommendation thread"),
)

_TOKEN = re.compile(r"[^\W_]{1,40}|[^\w ]")
_TITLE_END = re.compile(r" [-–—·»:]+ |[|｜]")
_MEANING = 48  # dimensions
_STEM, _MOST_HEADINGS, _HEADING, _OPENING = 6, 16, 50, 300
# The groups: the headline, the headings, the address with the rest of the title, the opening.
_SCALES = np.array([1.0, 0.7, 0.6, 0.5], np.float32)


class Reading(NamedTuple):
    head: Wording
    text: Wording
    traits: Vectors  # its shape and meaning, and the log odds of its kinds by markup and by wording


def head_of(url: str, title: list[str], headings: list[str], text: str) -> Wording:
    """The last part of the title is the headline."""
    *rest, headline = title
    parts = (
        f"{headline}\n{'x' * headline.count(' ')}",  # and its length
        "\n".join(heading[:_HEADING] for heading in headings[:_MOST_HEADINGS]),
        " ".join([url.partition("//")[2][:150], *rest]),
        text[:_OPENING],
    )
    tokens = (_TOKEN.findall(f"\n{part}\n".lower()) for part in parts)
    stems = (np.fromiter(map(_stem, some), np.uint32, len(some)) for some in tokens)
    groups = (np.concatenate([own, own[:-1] * MIXERS[0] + own[1:]]) for own in stems)
    return Wording.of(groups, _SCALES)


@lru_cache(maxsize=1 << 15)
def _stem(token: str) -> int:
    stem = "0" * (len(token) // 4 + 1) if token.isdigit() else token.removesuffix("s")[:_STEM]
    return zlib.crc32(stem.encode(errors="replace"))


def read_form(page: Page, wording: Wording, other_odds: Vectors) -> Reading:
    text = page.main_text[:20_000]
    headings = [heading for heading in page.headings[:40] if heading in text]
    counts = [
        *(len(text) / 300, text.count("\n") / 3, len(headings), page.url.rstrip("/").count("/")),
        *(sum(h[:1].isdigit() for h in headings), sum(h.endswith("?") for h in headings)),
        *(text.count("?\n"), text.count("%"), text.count("$") + text.count("€"), text.count("=")),
        *(text.count(" I "), text.count("“") + text.count("„") + text.count("«")),
    ]
    traits = np.concatenate(
        [np.log1p(counts), wording.meaning[:_MEANING], other_odds.clip(-10, 10)]
    )
    first = "\n".join(page.headings[:5])
    title = map(str.strip, _TITLE_END.split(page.title[:200]))
    parts = sorted(title, key=lambda part: (" " in part and part in first, len(part)))
    return Reading(head_of(page.url, parts, headings, text), wording, traits)


@dataclass(frozen=True)
class FormModel(Stored):
    """Each array of weights has a column for each of `FORMS`."""

    head_keys: NDArray[np.uint32]
    head_idf: Vectors
    head_weights: NDArray[np.int8]
    text_keys: NDArray[np.uint32]
    text_idf: Vectors
    text_weights: NDArray[np.int8]
    trait_weights: Vectors  # with the intercepts last

    def log_odds(self, reading: Reading) -> Vectors:
        rows, values = tf_idf(reading.head, self.head_keys, self.head_idf)
        steps = values @ self.head_weights.take(rows, axis=0)
        rows, values = tf_idf(reading.text, self.text_keys, self.text_idf)
        steps += values @ self.text_weights.take(rows, axis=0)
        return np.asarray(STEP * steps + np.append(reading.traits, 1) @ self.trait_weights)


def model_for(url: str) -> FormModel:
    """Benchmarks replace this, to judge each page by a model that never saw its site."""
    return FormModel.shipped(MODEL_FILE)
