"""What a page declares about its subject: keywords, sections and breadcrumbs."""

import re
from collections.abc import Iterator
from itertools import islice

from genrecrawl.fields.product import PRODUCT_TYPES
from genrecrawl.fields.sources import Sources

_PROPERTIES = ("recipecategory", "recipecuisine", "suitablefordiet", "articlesection", "category")
_BETWEEN_TAGS = re.compile(r"\s*(?:[,;>|、，]|\s/\s)\s*")
_MOST_TAGS, _LONGEST_TAG = 20, 60


def read_tags(page: Sources, headline: int | None) -> list[str]:
    tags: dict[str, str] = {}
    for text in islice(_declared(page, headline), 10 * _MOST_TAGS):
        for tag in _BETWEEN_TAGS.split(re.sub(r"^https?://schema\.org/", "", text[:1000])):
            if 1 < len(tag) <= _LONGEST_TAG and "://" not in tag:
                tags.setdefault(tag.casefold(), tag)
    return list(tags.values())[:_MOST_TAGS]


def _declared(page: Sources, headline: int | None) -> Iterator[str]:
    items = [*page.works(), page.own_item(page.items(*PRODUCT_TYPES), headline)]
    yield from (text for item in items for name in _PROPERTIES for text in item.texts(name))
    for trail in islice(page.items("breadcrumblist"), 1):
        yield from trail.texts("itemlistelement")[1:-1]
    yield from (text for item in items for text in item.texts("keywords"))
    yield from page.meta("article:section", "article:tag", "news_keywords", "keywords")
