"""A sentence being read: what has been understood, and the text that is left."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, Self

from genrecrawl.text.tokens import FoldedText
from genrecrawl.want.sentences.lexicon import is_content, kind_of, lexicon

Side = Literal["before", "after"]

GAP = "\x1f"  # fills the place of what has been understood
WORD = r"\b[^\W\d]+\b"
NOT = r"{not}(?: (?:{glue}|{chat}|{things}|{pages}|{fields}|{stated}|any(?:thing)?)){0,3}"

_OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
_REACH = 60  # characters that a phrase may take


class Draft:
    def __init__(self, sentence: str, language: str, today: date) -> None:
        self.lexicon, self.language, self.today = lexicon(language), language, today
        folded = FoldedText(sentence)
        self.text, self.original = folded.folded, folded.original
        self.mentioned: set[str] = set()  # the kinds that it names, in whatever role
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

    def copy(self) -> Self:
        """To look further without growing."""
        return replace(self)

    def cover(self, other: "Span") -> None:
        self.start, self.end = min(self.start, other.start), max(self.end, other.end)

    def before(self, template: str) -> str:
        pattern = self.draft.lexicon.pattern(f"(?:{template}) $")
        found = pattern.search(self.draft.text, max(0, self.start - _REACH), self.start)
        self.start = found.start() if found else self.start
        return found[0].strip() if found else ""

    def after(self, template: str) -> str:
        found = self.draft.lexicon.pattern(f" (?:{template})").match(self.draft.text, self.end)
        self.end = found.end() if found else self.end
        return found[0].strip() if found else ""

    def grow(self, side: Side, template: str) -> str:
        return self.before(template) if side == "before" else self.after(template)

    def negated(self, sign: str) -> str:
        return _OPPOSITE[sign] if self.before(NOT) or self.after("{not_after}") else sign

    def field(self, side: Side, among: set[str]) -> str:
        """The built-in field that the neighbouring words speak of. The span grows over them."""
        reach = self.copy()
        name = reach.grow(side, "{fields}")
        for _ in range(3):
            name = name or (reach.grow(side, "{glue}") and reach.grow(side, "{fields}"))
        keys = [key for key in self.draft.lexicon.keys("fields", name) if key in among]
        if not keys or (side == "before" and reach.copy().before("{about}")):
            return ""
        self.cover(reach)
        self.field(side, {keys[0]})
        return keys[0]

    def kind(self, side: Side) -> str:
        """The kind that the neighbouring words name; "page" for pages of any kind."""
        if self.copy().grow(side, "{pages}|{things}"):
            return "page"
        phrases = (self.copy().grow(side, template) for template in (f"{WORD} {WORD}", WORD))
        return next(filter(None, (kind_of(phrase, self.draft.language) for phrase in phrases)), "")

    def is_in_subject(self) -> bool:
        """Of "under 5" in "toys for children under 5"."""
        follows_a_word = is_content(self.copy().before(WORD), self.draft.language)
        is_introduced = self.kind("before") or self.copy().before("{fields}")
        is_about = self.copy().before(f"{{about}} {WORD}")
        return follows_a_word and bool(is_about or not is_introduced)

    def cut(self, *conditions: str) -> None:
        text = self.draft.text
        self.draft.text = text[: self.start] + GAP * len(self.text) + text[self.end :]
        self.draft.where += conditions

    def leave(self) -> None:
        self.draft.not_applied.append(self.typed)
        self.cut()
