"""From text to the tokens that are counted: the one chain for terms, pages and examples."""

from collections.abc import Iterable
from typing import Self

from genrecrawl.text.plurals import singular
from genrecrawl.text.stems import stem
from genrecrawl.text.stopwords import stopwords
from genrecrawl.text.tokens import words

DEFAULT_STEPS = ("case", "accents")
PLN_STEPS = ("stopwords", "stem", "plural")


class Analyzer:
    def __init__(self, language: str = "en", steps: Iterable[str] = DEFAULT_STEPS) -> None:
        self.language = language
        self.steps = tuple(steps)

    @classmethod
    def with_pln(cls, language: str, steps: Iterable[str]) -> Self:
        return cls(language, (*DEFAULT_STEPS, *steps))

    def tokens(self, text: str) -> list[str]:
        tokens = words(text)
        if "stopwords" in self.steps:
            common = stopwords(self.language)
            tokens = [token for token in tokens if token not in common]
        if "plural" in self.steps:
            tokens = [singular(token, self.language) for token in tokens]
        if "stem" in self.steps:
            tokens = [stem(token, self.language) for token in tokens]
        return tokens
