"""A stretch that the tagger takes for a limit. A grammar reads it by taking phrases out."""

import re
from dataclasses import dataclass
from datetime import date

from genrecrawl.want.sentences.lexicon import Lexicon, lexicon

GAP = "\x1f"  # fills the place of what has been taken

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
        """Its opposite if what is left of the text denies it."""
        return _OPPOSITE[sign] if self.find("{not}|{not_after}") else sign

    def fields(self) -> list[str]:
        """The built-in fields that what is left of the text speaks of."""
        names = self.lexicon.pattern("{fields}").finditer(self.text)
        return [key for name in names for key in self.lexicon.keys("fields", name[0])]
