"""A fetched document, parsed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Link(NamedTuple):
    url: str  # absolute and normalised
    anchor: str = ""
    title: str = ""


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
