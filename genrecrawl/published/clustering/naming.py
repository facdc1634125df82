"""Which of a group's terms name its subject.

What sets a group apart is often its sites' names, or the months in their archives' menus. So a
term must stand in the pages' own text, and counts the more the more sites use it there.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache

from icu4py.messageformat import MessageFormat

from genrecrawl.page.record import Page
from genrecrawl.published.analysis.analyzer import Analyzer
from genrecrawl.text.tokens import words
from genrecrawl.text.urls import site_of

_READ_CHARACTERS = 20_000
_TITLE_WEIGHT = 3  # a site that has a term in a title counts this many times
_TITLE_BREAK = re.compile(r"\s[-–—·•»:/]+\s|\|")


def subject_terms(
    weights: Mapping[str, float], pages: Sequence[Page], analyzer: Analyzer
) -> list[str]:
    """The best first. If none passes, those that set the group apart, as they are."""
    in_text: dict[str, set[str]] = defaultdict(set)  # the sites that use each term there
    in_title: dict[str, set[str]] = defaultdict(set)
    names: dict[str, set[str]] = defaultdict(set)
    for page in pages:
        names[site_of(page.url)].update(analyzer.tokens(" ".join(_site_names(page))))
    for page in pages:
        site = site_of(page.url)
        own_name = names[site]
        headline = set(analyzer.tokens(_TITLE_BREAK.split(page.title)[0])) - own_name
        text = set(analyzer.tokens(page.main_text[:_READ_CHARACTERS])) - own_name
        for term in weights.keys() & (text | headline):
            in_text[term].add(site)
        for term in weights.keys() & headline:
            in_title[term].add(site)
    calendar = set(analyzer.tokens(_calendar_words("en") + _calendar_words(analyzer.language)))
    scores = {
        term: weights[term] * (len(in_text[term]) + _TITLE_WEIGHT * len(in_title[term]))
        for term in weights
        if in_text[term] and term not in calendar
    }
    return sorted(scores, key=lambda term: -scores[term]) or list(weights)


def _site_names(page: Page) -> Iterator[str]:
    """The site's domain, and the parts of the title that spell it or follow the headline."""
    domain = site_of(page.url)
    yield domain
    label = "".join(words(domain.partition(".")[0]))
    parts = _TITLE_BREAK.split(page.title)
    spelt = [part for part in parts if len(label) > 2 and label in "".join(words(part))]
    # A title of one part is a headline, even where it holds the site's name.
    names = (spelt[-1:] or parts[-1:]) if parts[1:] else []
    headline = {word for part in parts if part not in names for word in words(part)}
    yield from (word for name in names for word in words(name) if word not in headline)


@cache
def _calendar_words(language: str) -> str:
    """The months and the days of the week, in full and in short."""
    spell = MessageFormat("{day, date, MMMM LLLL MMM EEEE EEE}", language)
    days = [date(2024, month, 10 + n) for month in range(1, 13) for n in range(7)]
    return " ".join(spell.format({"day": day}) for day in days) + " "
