"""A stretch that the tagger takes for a limit. A grammar reads it by taking phrases out."""

import re
from dataclasses import dataclass
from datetime import date

from genrecrawl.text.terms import content_words
from genrecrawl.want.sentences.lexicon import Lexicon, lexicon

GAP = "\x1f"  # fills the place of what has been taken

_KNOWN = "{fields}|{units}|{comments}|{glue}|{exactly}|{roughly}|{between}|{filler}"
_OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}


@dataclass
class Limit:
    typed: str
    text: str  # folded, and with the chatter that leads up to it
    language: str
    today: date
    kinds: frozenset[str] = frozenset()  # that the request asks for
    measure: str = ""  # the column that the sentence names for it

    @property
    def lexicon(self) -> Lexicon:
        return lexicon(self.language)

    def find(self, template: str) -> re.Match[str] | None:
        return self.lexicon.pattern(template).search(self.text)

    def take(self, template: str) -> str:
        """The first phrase that fits, if there is one."""
        if not (found := self.find(template)):
            return ""
        self.text = f"{self.text[: found.start()]}{GAP}{self.text[found.end() :]}"
        return found[0].strip(" -")

    def take_sign(self, signs: dict[str, str]) -> str:
        """By the names of classes. "Or more" follows its number, and "more than" precedes it."""
        for template in "{{{}_after}}(?! (?:{{money}} )?\\d)", "{{{}}}":
            found = [(m, n) for n in signs if (m := self.find(template.format(n)))]
            if found:
                _, name = max(found, key=lambda each: len(each[0][0]))
                self.take(template.format(name))
                return signs[name]
        return ""

    def signed(self, sign: str) -> str:
        """Its opposite if what is left of the text denies it, but not twice: "skip any without"."""
        kept, discards = self.lexicon.pattern("{discard}|{not_after}").subn("", self.text)
        is_denied = bool(discards) != bool(self.lexicon.pattern("{not}").search(kept))
        return _OPPOSITE[sign] if is_denied else sign

    def is_spent(self) -> bool:
        """Whether nothing is left that could be a comparison which the grammars do not know."""
        rest = self.lexicon.pattern(_KNOWN).sub(" ", self.text)
        is_open = self.lexicon.pattern("{than}|{or}").search(rest)
        return not (is_open or content_words(rest, self.language))

    def fields(self) -> list[str]:
        """The built-in fields that what is left of the text speaks of."""
        names = self.lexicon.pattern("{fields}").finditer(self.text)
        named = [key for name in names for key in self.lexicon.keys("fields", name[0])]
        is_thread = not self.kinds or "forum" in self.kinds  # an article's comments are not counted
        return named + ["replies"] * bool(is_thread and self.find("{comments}"))
