"""What a page shows of a topic: the terms that it holds, and its most telling passage."""

from functools import lru_cache
from itertools import islice
from urllib.parse import unquote

from genrecrawl.judge.contract import Evidence
from genrecrawl.page.record import Page
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.published.analysis.matching import TermMatcher
from genrecrawl.want.topic import Topic

SNIPPET_WORDS = 36
SNIPPET_LENGTH = 320  # characters, for text without spaces
SNIPPET_REACH = 1500  # words from the top of the page, among which the snippet is sought


def page_text(page: Page) -> str:
    return f"{page.title}\n{page.text}"


def url_text(url: str) -> str:
    """A URL as words to match: without its scheme, and with its escapes undone."""
    return unquote(url.split("://", 1)[-1])


def find_evidence(topic: Topic, page: Page) -> Evidence:
    return _finder(topic).evidence(page)


class _Finder:
    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._analyzer = Analyzer.of(topic)
        self._terms = topic.terms
        self._matcher = TermMatcher(self._terms, self._analyzer)

    def evidence(self, page: Page) -> Evidence:
        found = self._found(page_text(page))
        return Evidence(
            genre_terms={term: found[term] for term in self._topic.genre if term in found},
            content_terms={term: found[term] for term in self._topic.content if term in found},
            url_terms=list(self._found(url_text(page.url))),
            snippet=self._snippet(page.main_text),
        )

    def _found(self, text: str) -> dict[str, int]:
        counts = self._matcher.count(self._analyzer.tokens(text))
        return {term: count for term, count in zip(self._terms, counts, strict=True) if count}

    def _snippet(self, text: str) -> str:
        """The first of the half-overlapping passages that shows the most of both lists."""
        words = list(islice(text.split(maxsplit=SNIPPET_REACH), SNIPPET_REACH))
        passages = {
            start: " ".join(words[start : start + SNIPPET_WORDS])[:SNIPPET_LENGTH]
            for start in range(0, len(words), SNIPPET_WORDS // 2)
        }
        if not passages:
            return ""
        start = max(passages, key=lambda start: self._worth(passages[start]))
        ends_text = passages[start] == " ".join(words[start:]) and len(words) < SNIPPET_REACH
        return f"{'… ' if start else ''}{passages[start]}{'' if ends_text else ' …'}"

    def _worth(self, passage: str) -> int:
        found = self._found(passage).keys()
        return (1 + len(found & self._topic.genre)) * (1 + 2 * len(found & self._topic.content))


_finder = lru_cache(maxsize=8)(_Finder)
