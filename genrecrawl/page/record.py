"""A page as one plain record. `genrecrawl.reading` makes it, and all that follows reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from genrecrawl.page.kinds.names import likeliest_kind


class Link(NamedTuple):
    url: str  # absolute and normalised
    anchor: str = ""
    title: str = ""
    in_frame: bool = False  # in a menu, header, sidebar or footer, which a site's pages share
    teaser: str = ""  # the text under a linked heading, as listings have it


class Entry(NamedTuple):
    """What a sitemap or a feed says of a URL. Times are seconds since the epoch."""

    title: str = ""
    published: float | None = None
    modified: float | None = None


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Page:
    # A glance has these, but blocks and headings only for the published methods.
    url: str
    title: str = ""
    blocks: Sequence[str] = ()  # all visible text in order: a paragraph, cell or list item each
    headings: Sequence[str] = ()  # also among the blocks
    links: Sequence[Link] = ()  # those that may be followed, each URL once, in order
    media_type: str = "text/html"
    noindex: bool = False
    truncated: bool = False  # its body was cut short
    language: str | None = None  # an ISO 639-1 code
    routes: Sequence[Link] = ()  # to `#/` routes, which are pages to a crawl that renders
    translations: Mapping[str, str] = field(default_factory=dict)  # by URL: language codes
    feeds: Sequence[str] = ()  # the RSS and Atom feeds that it names, but for those of comments
    fingerprint: bytes = b""  # to find its copies and twins
    glanced: bool = False  # it has had the first look only

    # Rough at a glance, and right after a full reading.
    main_text: str = ""  # without menus and notices: what is judged and exported
    kinds: Mapping[str, float] = field(default_factory=dict)  # probabilities

    # Only after a full reading.
    markdown: str = ""
    needs_scripts: bool = False  # its text or links seem to be built by JavaScript
    declared: Sequence[str] = ()  # the types that its markup gives it, in lower case
    fields: Mapping[str, Any] = field(default_factory=dict)  # what `read_fields` found
    license: str | None = None
    reserves: Mapping[str, bool] = field(default_factory=dict)  # against mining, by name

    def __post_init__(self) -> None:
        if not self.main_text and not self.fingerprint:  # made from a text, not from a response
            object.__setattr__(self, "main_text", self.text)

    @property
    def text(self) -> str:
        """The body's text, menus included, without the title."""
        return "\n".join(self.blocks)

    @property
    def kind(self) -> str | None:
        """The likeliest kind, or None for a page that is none of them."""
        return likeliest_kind(self.kinds)

    def replace(self, **changes: Any) -> "Page":
        return replace(self, **changes)
