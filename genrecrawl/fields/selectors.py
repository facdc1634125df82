"""Columns that the user defines by a CSS or XPath selector, as Scrapy spells them."""

from collections.abc import Mapping

from genrecrawl.errors import UserError
from genrecrawl.fields.cells import Cell
from genrecrawl.fields.text import text_of
from genrecrawl.page.document import Document

_MOST_MATCHES = 500


def to_xpath(name: str, selector: str) -> str:
    """From "css:..." or "xpath:...". A bad one is refused before any page is read."""
    from cssselect import SelectorError
    from parsel import Selector, css2xpath

    language, _, query = (part.strip() for part in selector.partition(":"))
    if language.lower() not in ("css", "xpath"):
        raise UserError(f"The selector of the column {name!r} must begin with css: or xpath:.")
    try:
        xpath = css2xpath(query) if language.lower() == "css" else query
        Selector(text="<p>").xpath(xpath)
    except (SelectorError, ValueError) as error:
        raise UserError(
            f"The column {name!r} has a selector that is not valid: {selector!r}. "
            'Write one such as "css:.price" or "xpath://h1/text()".'
        ) from error
    return xpath


def select(xpaths: Mapping[str, str], document: Document) -> dict[str, Cell | None]:
    """The text of what each matches: a list if that is more than one thing."""
    from parsel import Selector

    page = Selector(text=document.tree.html or "<p>", type="html")
    cells: dict[str, Cell | None] = {}
    for name, xpath in xpaths.items():
        try:
            matches = page.xpath(xpath)[:_MOST_MATCHES]
        except ValueError as error:  # an unknown function shows only once a step is reached
            raise UserError(f"The selector of the column {name!r} fails: {error}") from error
        texts = [text for match in matches if (text := text_of(match.get()))]
        value = texts if texts[1:] else "".join(texts)
        cells[name] = Cell(value, None, xpath, "selector") if texts else None
    return cells
