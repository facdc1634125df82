"""A parsed page while it is being read. Each part is worked out when first asked for."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

from selectolax.lexbor import LexborNode

from genrecrawl.limits import (
    MAX_MARKDOWN_GROWTH,
    MAX_REFRESH_SECONDS,
    MAX_TAGS,
    MAX_TITLE_LENGTH,
    MAX_URL_LENGTH,
)
from genrecrawl.page.block_model import bundled_model
from genrecrawl.page.boilerplate import Mark, Marks, Mask, read_marks
from genrecrawl.page.directives import (
    ROBOT_NAME,
    header_links,
    refresh_href,
    refresh_target,
    robots_rules,
)
from genrecrawl.page.embedded import declared_markup, state_markup
from genrecrawl.page.hiding import Styles
from genrecrawl.page.json_ld import read_items
from genrecrawl.page.layout import Layout, headings_of, lay_out
from genrecrawl.page.links import find_links, find_routes, resolve_links, teasers
from genrecrawl.page.markdown import Passage, plain
from genrecrawl.page.record import Link, Page
from genrecrawl.page.rough import declarations, declared_language, rough_text, rough_title
from genrecrawl.page.scripts import ASKS_TO_WAIT, needs_scripts
from genrecrawl.page.selection import choose_blocks, skipped_boxes
from genrecrawl.page.tree import Tree, build_tree
from genrecrawl.page.writer import Writer
from genrecrawl.text.language import detect_language
from genrecrawl.text.urls import normalise, resolve, without_route

_LONGEST_SIGNPOST = 1000  # characters of a page that exists only to send the reader on
# Characters of a page that scripts have yet to fill: perhaps, and likely.
_LONGEST_SHELL, _LONGEST_BLANK = 1000, 300
_MOST_PASSAGES = 500
_MOST_DECLARATIONS = 2000
_MOST_TRANSLATIONS = 100
_DECLARED_THREAD = '[itemtype$="/DiscussionForumPosting"], [itemtype$="/QAPage"]'
_ROUTE = re.compile(rb"#!?/")
_LINKED_HEADING = (
    ":is(h2, h3, h4, h5, h6) > a[href]:not([href^='#']), a[href] > :is(h2, h3, h4, h5, h6)"
)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")


def relations(link_tag: Mapping[str, str]) -> list[str]:
    return link_tag.get("rel", "").lower().split()


class Document:
    """UTF-8 `markup` that was written in `charset` and requested as `address`."""

    media_type = "text/html"
    is_skimmed = False  # its links are not needed, so a first look can do without its tree

    def __init__(
        self,
        url: str,
        markup: bytes,
        headers: Mapping[str, str],
        address: str | None = None,
        charset: str = "utf-8",
        truncated: bool = False,
    ) -> None:
        self.url = url
        self.headers = headers  # names in lower case
        self._markup = markup
        self._address = without_route(address or url)
        self.charset = charset
        self.truncated = truncated or (len(markup) > MAX_TAGS and markup.count(b"<") > MAX_TAGS)

    @classmethod
    def without_markup(cls, page: Page, headers: Mapping[str, str]) -> "Document":
        """A PDF or a text file. Its tree is empty."""
        document = cls(page.url, b"", headers, truncated=page.truncated)
        links = () if "nofollow" in document.robots_rules else page.links
        vars(document).update(
            title=page.title,
            rough_title=page.title,
            blocks=page.blocks,
            rough_text=page.text,
            unframed_text=page.text,
            _written=plain(page.blocks),
            links=links,
            media_type=page.media_type,
        )
        return document

    @cached_property
    def tree(self) -> Tree:
        """Shared by all fields, so never change it."""
        return build_tree(self._markup)

    @property
    def head(self) -> "Document":
        """What a first look reads the title and the metadata from."""
        return self._declarations if self.is_skimmed and self._markup else self

    @cached_property
    def _declarations(self) -> "Document":
        return Document(self.url, declarations(self._markup), self.headers)

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self.tree)

    @cached_property
    def styles(self) -> Styles:
        sheets = self._tags("style", outside="noscript")
        media = ("", "all", "screen")
        return Styles(sheet.text() for sheet in sheets if sheet.attrs.sget("media") in media)

    @cached_property
    def marks(self) -> Marks:
        return read_marks(self.layout, self.title, self.styles)

    @cached_property
    def kind_words(self) -> list[bytes]:
        """What the page's address and metadata say about its kind."""
        _, _, host, path = (self.url.lower() + "///").split("/", 3)
        steps = [step for step in path.split("/")[:4] if step.count("-") < 2]  # not a title's words
        words = re.findall(r"[a-z]+", " ".join(steps))[:4] if path.strip("/") else [""]
        types = [f"@{name}" for name in self.declared]
        if b"Posting" in self._markup or b"QAPage" in self._markup:
            types += ["@discussionforumposting"] * bool(self.tree.css_first(_DECLARED_THREAD))
        subdomain = host.split(".")[:1] if host.count(".") > 1 else []
        return [word.encode() for word in [*(f"/{word}" for word in subdomain + words), *types]]

    @cached_property
    def title(self) -> str:
        text = next((title.text() for title in self._tags("title", outside="svg")), "")
        return " ".join(text[: 10 * MAX_TITLE_LENGTH].split())[:MAX_TITLE_LENGTH]

    @cached_property
    def blocks(self) -> Sequence[str]:
        return self.layout.blocks

    @cached_property
    def headings(self) -> Sequence[str]:
        return headings_of(self.layout)

    @cached_property
    def text(self) -> str:
        return "\n".join(self.blocks)

    @cached_property
    def language(self) -> str | None:
        declared = declared_language(self._markup) or self.headers.get("content-language")
        return detect_language(f"{self.rough_title}\n{self.rough_text}", declared)

    @cached_property
    def declared(self) -> list[str]:
        types = [self.meta.get("og:type"), *(item.get("@type") for item in self.json_ld[:20])]
        return [name.lower().strip() for name in types if isinstance(name, str)]

    @cached_property
    def translations(self) -> dict[str, str]:
        """The language of each translation that the page declares, by its URL."""
        found: dict[str, str] = {}
        for tag in [tag for tag in self.link_tags if "hreflang" in tag][:_MOST_TRANSLATIONS]:
            url = normalise(tag.get("href", ""), self.base_url)
            code = tag["hreflang"].lower().partition("-")[0]
            if url and len(code) == 2:
                found[url] = (
                    f"{found.get(url, '')} {'no' if code in ('nb', 'nn') else code}".strip()
                )
        return found

    @cached_property
    def unframed_text(self) -> str:
        return rough_text(self._markup)

    @cached_property
    def rough_title(self) -> str:
        return rough_title(self._markup)

    @cached_property
    def rough_text(self) -> str:
        """What the first look takes for the main text."""
        text = self.unframed_text
        has_data = (
            len(text) < _LONGEST_BLANK and self._scripts and (self.json_ld or self._state_markup)
        )
        return self.main_text if has_data and self.embedded else text

    @cached_property
    def main_text(self) -> str:
        return self._written.text

    @cached_property
    def markdown(self) -> str:
        return self._written.markdown

    @cached_property
    def anchors(self) -> Sequence[str]:
        """The links' texts, without the cost of resolving their URLs."""
        return [link.anchor for link in self._unresolved_links]

    @cached_property
    def linked_length(self) -> int:
        return sum(self.layout.linked)

    @cached_property
    def links(self) -> Sequence[Link]:
        return resolve_links(self._unresolved_links, self.url, self.base_url, self._encoding)

    @cached_property
    def routes(self) -> Sequence[Link]:
        if "nofollow" in self.robots_rules or not _ROUTE.search(self._markup):
            return ()
        return find_routes(self.tree, self.url, self.base_url, self._encoding)

    @cached_property
    def base_url(self) -> str:
        """What relative URLs are resolved against."""
        bases = (base.attributes for base in self._tags("base"))
        href = next((base["href"] or "" for base in bases if "href" in base), "")
        base = href and resolve(href, self._address)
        return base if base and len(base) <= MAX_URL_LENGTH else self._address

    @cached_property
    def meta(self) -> Mapping[str, str]:
        """The first content of each meta tag, by its name or property in lower case."""
        return {
            name.strip().lower(): content.strip()
            for tag in reversed(self._meta_tags)
            if (content := tag.get("content"))
            for name in map(tag.get, ("name", "property", "itemprop", "http-equiv"))
            if name
        }

    @cached_property
    def link_tags(self) -> list[dict[str, str]]:
        """The attributes of each <link>."""
        tags = (tag.attributes for tag in self._tags("link"))
        return [{name: value or "" for name, value in tag.items()} for tag in tags]

    @cached_property
    def feeds(self) -> list[str]:
        """The feeds that it names, but for those of comments."""
        feeds = (
            normalise(tag["href"], self.base_url)
            for tag in self.link_tags
            if tag.get("type", "").lower() in _FEED_TYPES
            and "alternate" in relations(tag)
            and "href" in tag
            and not re.search("[ck]omment", f"{tag['href']} {tag.get('title')}", re.I)
        )
        return list(dict.fromkeys(filter(None, feeds)))

    @cached_property
    def input_types(self) -> list[str | None]:
        return [field.attrs.get("type") for field in self._tags("input")]

    @cached_property
    def json_ld(self) -> Sequence[dict[str, Any]]:
        """The top-level schema.org items. Broken ones are left out."""
        return read_items(
            script.text()
            for script in self._scripts
            if "ld+json" in script.attrs.sget("type").lower()
        )

    @cached_property
    def noindex(self) -> bool:
        return "noindex" in self.robots_rules

    @cached_property
    def refresh(self) -> str | None:
        if not self._refresh:
            return None
        # A page that has something to say, and gives the reader time for it, is not a redirect.
        max_wait = 0 if sum(map(len, self.blocks)) > _LONGEST_SIGNPOST else MAX_REFRESH_SECONDS
        return refresh_target(self._refresh, self._address, self.base_url, max_wait)

    @cached_property
    def needs_scripts(self) -> bool:
        return needs_scripts(self.tree, self._scripts, self.blocks)

    def write(self, keep: Mask) -> Passage:
        """The chosen blocks, as text and as Markdown."""
        layout = self.layout
        wanted = dict(zip([node.mem_id for node in layout.first_nodes], keep.tolist(), strict=True))
        limit = MAX_MARKDOWN_GROWTH * len(self._markup) + MAX_URL_LENGTH
        writer = Writer(self.base_url, skipped_boxes(layout, keep), wanted, self.styles, limit // 2)
        written = writer.write(self.tree.body) if self.tree.body else Passage("", "")
        return (
            written
            if len(written.markdown) <= limit
            else plain(list(compress(layout.blocks, keep)))
        )

    @cached_property
    def chosen(self) -> Mask:
        """Whether each block is part of the content."""
        return choose_blocks(self.layout, self.marks, self.title, self.kind_words, bundled_model())

    @cached_property
    def _written(self) -> Passage:
        source = self.embedded or self
        return source.write(source.chosen)

    @cached_property
    def embedded(self) -> "Document | None":
        """The page that its data describes, if that says far more than the markup shows."""
        shown = list(compress(self.layout.blocks, self.chosen))
        length = sum(map(len, shown))
        is_shell = length < _LONGEST_SHELL
        markup = declared_markup(self.json_ld, only_bodies=not is_shell)
        if length < _LONGEST_BLANK and len(self._state_markup) > 3 * len(markup):
            markup = self._state_markup
        if len(markup) <= length:
            return None
        other = self._from_data(markup)
        letters = "".join(self.blocks).replace(" ", "")
        passages = (block.replace(" ", "") for block in other.blocks[:_MOST_PASSAGES])
        if sum(len(text) for text in passages if text[-60:] not in letters) <= length:
            return None
        # The little that a shell shows may be the heading or the price.
        own = (
            [b for b in shown if b[:40] not in other.text and not ASKS_TO_WAIT.search(b)]
            if is_shell
            else []
        )
        if self.marks.has(Mark.MENU | Mark.ASIDE | Mark.NOTICE)[self.chosen].all():
            own = []
        return self._from_data("".join(f"<p>{html.escape(block)}</p>" for block in own) + markup)

    @cached_property
    def _state_markup(self) -> str:
        return state_markup(self.tree, self._scripts)

    def _from_data(self, markup: str) -> "Document":
        document = Document(self.url, markup.encode(), {}, self.base_url)
        document.chosen = ~document.marks.has(Mark.NOTICE)
        return document

    @property
    def _encoding(self) -> str:
        """That in which its links' queries are written."""
        return "utf-8" if self.charset.startswith("utf") else self.charset

    @cached_property
    def _unresolved_links(self) -> list[Link]:
        if "nofollow" in self.robots_rules:
            return []
        later = refresh_href(self._refresh)  # too slow for a redirect, it still leads somewhere
        pages = [
            *(tag.get("href", "") for tag in self.link_tags if "next" in relations(tag)),
            *header_links(self.headers.get("link", ""), "next"),
        ]
        declared = [Link(later), *(Link(href.strip(), "next") for href in pages)]
        # A layout is costly, and only a listing's links need one.
        has_teasers = "layout" in vars(self) or len(self.tree.css(_LINKED_HEADING)) > 1
        found = find_links(self.tree, teasers(self.layout) if has_teasers else {})
        return found + [link for link in declared if link.url]

    @cached_property
    def robots_rules(self) -> set[str]:
        values = [
            tag.get("content") or ""
            for tag in self._meta_tags
            if (tag.get("name") or "").strip().lower() in ("robots", ROBOT_NAME)
        ]
        return robots_rules([*values, self.headers.get("x-robots-tag", "")])

    @cached_property
    def _refresh(self) -> str:
        if "refresh" in self.head.meta:
            for tag in self._tags("meta", outside="noscript"):
                if tag.attrs.sget("http-equiv").strip().lower() == "refresh":
                    return tag.attrs.sget("content")
        return ""

    @cached_property
    def _meta_tags(self) -> list[dict[str, str | None]]:
        return [tag.attributes for tag in self._tags("meta")]

    @cached_property
    def _scripts(self) -> list[LexborNode]:
        return list(self._tags("script"))

    def _tags(self, name: str, outside: str = "") -> Iterator[LexborNode]:
        for node in self.tree.find_all(name)[:_MOST_DECLARATIONS]:
            ancestor = node.parent if outside else None
            while ancestor is not None and ancestor.tag != outside:
                ancestor = ancestor.parent
            if ancestor is None:
                yield node
