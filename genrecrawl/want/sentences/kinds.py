"""The kinds of page that a request's names and description mean."""

import re
from typing import NamedTuple

from genrecrawl.page.kinds.names import PAGE_WORDS, known_kind, meant_kind
from genrecrawl.text.tokens import fold, words
from genrecrawl.text.topical import topicality

# Beside a subject, these mean little more than "articles".
_LOOSE = ("advice", "guides", "guidance", "reports", "roundups", "round-ups")
_LONGEST_KIND = 200  # characters
_TOPICAL = 2  # in log-odds


class Wording(NamedTuple):
    names: list[str]
    description: str

    def kinds(self, has_subject: bool) -> list[str]:
        if not self.description:
            return [
                "article" if has_subject and name in _LOOSE else meant_kind(name) or name
                for name in self._bare_names()
                if fold(name) not in PAGE_WORDS
            ]
        return [
            meant_kind(name, self.description)
            or (fold(name) in PAGE_WORDS and self._kind_in_description())
            or f"{name}: {self.description}"[:_LONGEST_KIND]
            for name in self._bare_names() or ["pages"] * (not has_subject)
        ]

    def is_left_over(self, kinds: list[str]) -> bool:
        """Whether the description changed nothing, although it may be a subject."""
        if not self.description or not self.names:
            return bool(self.description) and not kinds
        is_idle = kinds == [known_kind(name) for name in self._bare_names()]
        return is_idle and bool(topicality(words(self.description)).max() > _TOPICAL)

    def _bare_names(self) -> list[str]:
        return [re.sub("^(an?|the) ", "", name) for name in self.names]

    def _kind_in_description(self) -> str | None:
        """As in "pages that give one recipe". Those that show several recipes are not recipes."""
        clause = re.split("[,;:]| - | with ", self.description)[0].split()
        is_plain = clause[:1] in (["of"], ["from"]) or clause[:-1] == ["with"]
        if not clause or (clause[-1].endswith("s") and not is_plain):
            return None
        return known_kind(" ".join(clause[-2:])) or known_kind(clause[-1])
