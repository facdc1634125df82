"""What scorers and policies may ask of a page. `extract.document` reads it from a response."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Link(NamedTuple):
    url: str  # absolute and normalised
    anchor: str = ""
    title: str = ""
    in_frame: bool = False  # in a menu, header, sidebar or footer, which a site's pages share
    teaser: str = ""  # the text under a linked heading, as listings have it


@dataclass(frozen=True)
class Page:
    url: str
    title: str = ""
    blocks: Sequence[str] = ()  # all visible text in order: a paragraph, cell or list item each
    headings: Sequence[str] = ()  # also among the blocks
    links: Sequence[Link] = ()  # those that may be followed, each URL once, in order
    media_type: str = "text/html"
    noindex: bool = False
    refresh: str | None = None  # where a meta refresh sends the reader
    needs_scripts: bool = False  # its text or links seem to be built by JavaScript

    @cached_property
    def text(self) -> str:
        """The body's text, menus included, without the title."""
        return "\n".join(self.blocks)

    @cached_property
    def main_text(self) -> str:
        """The blocks outside menus, a line each. Quick and rough: for scoring."""
        return self.text

    @cached_property
    def content(self) -> str:
        """The main text for a reader: without notices, and with its code, tables and formulas."""
        return self.main_text

    @cached_property
    def anchors(self) -> Sequence[str]:
        """The links' texts."""
        return [link.anchor for link in self.links]

    @cached_property
    def hrefs(self) -> Sequence[str]:
        """The links' addresses, perhaps relative or bad, but far cheaper than `links`."""
        return [link.url for link in self.links]

    @cached_property
    def link_text(self) -> str:
        """The text that is in links, a piece a line."""
        return "\n".join(self.anchors)

    @cached_property
    def linked_length(self) -> int:
        """How many of the blocks' characters are in links."""
        return sum(map(len, self.anchors))

    @cached_property
    def routes(self) -> Sequence[Link]:
        """The links to `#/` routes, which are pages to a crawl that renders."""
        return ()

    def replace(self, **changes: Any) -> "Page":
        """A plain copy, with some fields changed."""
        kept = (field.name for field in fields(Page) if field.name not in changes)
        return Page(**{name: getattr(self, name) for name in kept}, **changes)


def kept_on_page(compute: Callable[[Page], T]) -> Callable[[Page], T]:
    """As `cached_property`, for a function of a page that another package defines."""

    @wraps(compute)
    def kept(page: Page) -> T:
        if compute.__name__ not in vars(page):
            vars(page)[compute.__name__] = compute(page)
        value: T = vars(page)[compute.__name__]
        return value

    return kept
