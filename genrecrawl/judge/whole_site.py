"""The scorer of a whole site's crawl: every page is wanted that has content of its own."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from genrecrawl.judge.contract import Evidence, Judgement, Score, ScoredPage, Verdict
from genrecrawl.page.parsing import TEXT
from genrecrawl.page.record import Page

_FORMS = ("login", "search")
_SURELY_A_FORM = 0.9
_LONGEST_FORM = 400  # characters
_EXTENSION = re.compile(r"\.([a-z]{1,7})$")
_OF_PAGES = re.compile(r"[sxp]?html?|php|aspx?|jsp|cfm|cgi|pdf|txt|mdx?|rst")


class ContentScorer:
    """A score's parts are tests: `content` has text, `genre` is no form, `url` is no download."""

    threshold = 0.5

    def first_look(self) -> None:
        return None

    def score(self, page: Page) -> Score:
        has_text = bool(page.main_text.strip())
        is_form = sum(page.kinds.get(kind, 0.0) for kind in _FORMS) >= _SURELY_A_FORM
        is_form &= len(page.main_text) <= _LONGEST_FORM
        is_download = page.media_type == TEXT and download_extension(page.url)
        tests = float(not is_form), float(has_text), float(not is_download)
        return Score(min(tests), *tests)

    def calibrate(self, seed_scores: Sequence[float]) -> None:
        """There is nothing to choose."""

    def judge(self, pages: Iterable[ScoredPage], labels: Mapping[str, bool]) -> Judgement:
        verdicts, left_out = [], Counter[str]()
        for url, _, score, _ in pages:
            kept = labels.get(url, score.total > 0)
            verdicts.append(Verdict(url, *score[:3], kept, "sure" if kept else None))
            if not kept and url not in labels:
                left_out[_cause(score)] += 1
        why = "No page has content of its own."
        return Judgement(self.threshold, verdicts, why, left_out)

    def evidence(self, page: Page) -> Evidence:
        score = self.score(page)
        reason = "with text of its own" if score.total else _cause(score)
        return Evidence(
            snippet=" ".join(page.main_text[:200].split()), reasons=[f"A page {reason}."]
        )

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: Mapping[str, Any]) -> None:
        """It learns nothing."""


def download_extension(url: str) -> str:
    """That of its file, unless pages and documents have it."""
    found = _EXTENSION.search(url.partition("?")[0].split("/", 3)[-1].lower())
    return found[1] if found and not _OF_PAGES.fullmatch(found[1]) else ""


def _cause(score: Score) -> str:
    if not score.url:
        return "of data or code"
    return "with only a form to log in or search" if score.content else "without text"
