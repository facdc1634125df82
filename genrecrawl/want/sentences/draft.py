"""A sentence being read: what has been understood, and the text that is left."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from genrecrawl.text.tokens import FoldedText
from genrecrawl.want.sentences.lexicon import lexicon

GAP = "\x1f"  # fills the place of what has been understood
_REACH = 60  # characters that a phrase may take


class Draft:
    def __init__(self, sentence: str, language: str, today: date) -> None:
        self.lexicon, self.language, self.today = lexicon(language), language, today
        folded = FoldedText(sentence)
        self.text, self.original = folded.folded, folded.original
        self.kinds: list[str] = []
        self.languages: list[str] = []
        self.subject: list[str] = []
        self.exclude: list[str] = []
        self.where: list[str] = []
        self.columns: list[str] = []
        self.not_applied: list[str] = []

    def spans(self, template: str) -> Iterator["Span"]:
        """Each match in the text that is left by then."""
        pattern, at = self.lexicon.pattern(template), 0
        while found := pattern.search(self.text, at):
            yield Span(self, *found.span())
            at = found.end()


@dataclass
class Span:
    """A stretch of the text. It grows over each neighbour that fits a template."""

    draft: Draft
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.draft.text[self.start : self.end]

    @property
    def typed(self) -> str:
        return self.draft.original(self.start, self.end).strip()

    def before(self, template: str, grow: bool = True) -> str:
        found = self._pattern(f"(?:{template}) $").search(
            self.draft.text, max(0, self.start - _REACH), self.start
        )
        if found and grow:
            self.start = found.start()
        return found[0].strip() if found else ""

    def after(self, template: str, grow: bool = True) -> str:
        found = self._pattern(f" (?:{template})").match(self.draft.text, self.end)
        if found and grow:
            self.end = found.end()
        return found[0].strip() if found else ""

    def cut(self, *conditions: str) -> None:
        text = self.draft.text
        self.draft.text = text[: self.start] + GAP * len(self.text) + text[self.end :]
        self.draft.where += conditions

    def _pattern(self, template: str) -> re.Pattern[str]:
        return self.draft.lexicon.pattern(template)
