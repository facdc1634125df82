"""All of a page's fields at once."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

from genrecrawl.fields.announcements import read_event, read_job
from genrecrawl.fields.author import find_author
from genrecrawl.fields.data import Data
from genrecrawl.fields.declared import declared_statements
from genrecrawl.fields.faq import declared_questions, read_faq
from genrecrawl.fields.headline import find_headline
from genrecrawl.fields.product import PRODUCT_TYPES, read_product
from genrecrawl.fields.published import find_published
from genrecrawl.fields.recipe import read_recipe
from genrecrawl.fields.shown import ShownStatements
from genrecrawl.fields.sources import Sources
from genrecrawl.fields.statements import Statement
from genrecrawl.fields.tags import read_tags
from genrecrawl.fields.thread import read_thread
from genrecrawl.limits import MAX_TITLE_LENGTH
from genrecrawl.page.document import Document

_READERS: dict[str | None, Callable[[Sources, int | None], Data]] = {
    "recipe": read_recipe,
    "product": read_product,
    "forum": read_thread,
    "job": read_job,
    "event": read_event,
    "faq": read_faq,
}
# On these, the names and dates in the text are those of reviews, other pages or the event.
_WITHOUT_BYLINE = ("product", "collection", "listing", "event")


class Fields(NamedTuple):
    headline: str | None
    author: str | None
    published: str | None
    data: Data | None
    tags: list[str]  # for judging, not for export
    statements: list[Statement]  # for the columns that a user may name
    slots: dict[str, str]


def read_fields(
    document: Document, kind: str | None, language: str | None = None, *, statements: bool = True
) -> Fields:
    page = Sources(document, language)
    headline, block = find_headline(page)
    if kind not in _READERS:
        kind = _declared_kind(page, kind, block)
    if kind == "recipe":  # the post's heading often tells a story, and the recipe card the dish
        name = page.own_item(page.items("recipe"), block).text("name") or ""
        if name and name != page.document.title:
            headline = name[:MAX_TITLE_LENGTH]
    data = _READERS[kind](page, block) if kind in _READERS else None
    has_faq = kind not in ("faq", "forum") and any(page.items("faqpage"))
    if has_faq and (questions := declared_questions(page)):
        data = cast(Data, {**(data or {}), "questions": questions})
    is_prose = kind not in _WITHOUT_BYLINE
    posts: Any = dict(data or {}).get("posts") or [{}]
    author = posts[0].get("author") or find_author(page, block, is_prose=is_prose)
    published = posts[0].get("published") or find_published(page, block, is_prose=is_prose)
    fields = Fields(headline, author, published, data, read_tags(page, block), [], {})
    if not statements:
        return fields
    shown = ShownStatements(page, block, kind)
    stated = declared_statements(page, block, headline) + shown.statements()
    return fields._replace(statements=stated, slots=shown.slots())


def _declared_kind(page: Sources, kind: str | None, headline: int | None) -> str | None:
    """A page that reads as something else keeps the one recipe or offer that it declares."""
    if kind not in ("collection", "listing"):
        for other, types in ("recipe", ["recipe"]), ("product", PRODUCT_TYPES):
            items = [item for item in page.items(*types) if item.depth == 0]
            is_whole = len(items) == 1 and items[0].values("recipeingredient", "offers")
            if (
                is_whole
                and page.is_named(items[0], headline)
                and (other, kind) != ("product", "article")
            ):
                return other
    return kind
