"""Write the chosen parts of a tree as plain text and as Markdown, in one walk."""

import re
from collections.abc import Callable, Container, Mapping
from functools import partial
from html import unescape

from selectolax.lexbor import LexborNode

from genrecrawl.limits import MAX_TEXT_LENGTH, MAX_URL_LENGTH
from genrecrawl.page import markdown
from genrecrawl.page.boilerplate import is_unseen
from genrecrawl.page.formulas import raised_or_lowered, tex_of
from genrecrawl.page.hiding import Styles
from genrecrawl.page.layout import BOXES, HEADINGS, UNSEEN, is_in_sentence, tidy
from genrecrawl.page.markdown import Passage
from genrecrawl.text.urls import resolve

_BREAK = "\0"  # a <br>, until white space is tidied; the parser lets no such character through
_DEEPEST = 150  # below that, only the text is read, since each level takes several calls
_MOST_INDENTS = 12  # each lengthens every line inside it
_MOST_COLUMNS = 50
_MOST_SPANNING_ROWS = 2000
_LONGEST_CELL = 1000  # a table with a longer one only arranges the page
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-([\w+#]{1,20})", re.ASCII)
_FORMULA_PICTURE = re.compile(r"math|\b(?:la)?tex\b|equation|formula", re.IGNORECASE)
_STYLED = re.compile(r"vertical-align\s*:\s*(sup|sub)|line-through")
_EMPTY = Passage("", "")


class Writer:
    """Nodes are given by their `mem_id`.

    `skipped` are the elements to leave out. `wanted` tells, at the first text node of each block,
    whether to write that block. `room` is how many characters addresses and indents may take in
    all, since a page can have them repeated without end.
    """

    def __init__(
        self,
        base_url: str,
        skipped: Container[int],
        wanted: Mapping[int, bool],
        styles: Styles | None = None,
        room: int = MAX_TEXT_LENGTH,
    ) -> None:
        self._base_url, self._skipped, self._wanted = base_url, skipped, wanted
        self._styles, self._room = styles or Styles(), room
        self._passages: list[Passage] = []
        self._text: list[str] = []  # the pieces of the current paragraph
        self._markdown: list[str] = []  # the same pieces, marked up
        self._is_writing = True
        self._depth = self._indents = 0
        self._link: tuple[str, int] | None = None  # an open link's URL and first piece
        self._number: int | None = None  # of the next item, in a numbered list
        self._step = 1

    def write(self, node: LexborNode) -> Passage:
        return markdown.join(self._inside(node))

    def _children(self, parent: LexborNode) -> None:
        if self._depth > _DEEPEST:
            for node in parent.traverse(include_text=True):
                if node.tag in BOXES:
                    self._end_paragraph()
                elif node.is_text_node and node.parent and node.parent.tag not in UNSEEN:
                    self._is_writing = self._wanted.get(node.mem_id, self._is_writing)
                    self._add(node.text_content or "")
            return
        self._depth += 1
        for node in parent.iter(include_text=True):
            if (text := node.text_content) is not None:
                if self._text or not text.isspace() or not self._is_writing:
                    self._is_writing = self._wanted.get(node.mem_id, self._is_writing)
                    self._add(text)
            elif node.mem_id in self._skipped:
                self._end_paragraph()
            elif handler := _HANDLERS.get(node.tag or ""):
                handler(self, node)
            elif node.first_child is not None:
                self._span(node)
        self._depth -= 1

    def _add(self, text: str, marked_up: str | None = None) -> None:
        if self._is_writing:
            self._text.append(text)
            self._markdown.append(markdown.escape(text) if marked_up is None else marked_up)

    def _spend(self, characters: int) -> bool:
        self._room -= characters
        return self._room >= 0

    def _end_paragraph(self) -> None:
        if self._text:
            self._end_link()
            if text := _lines("".join(self._text)):
                is_plain = self._markdown == self._text
                marked_up = text if is_plain else _lines("".join(self._markdown))
                self._passages.append(markdown.paragraph(text, marked_up))
            self._text, self._markdown = [], []
            self._link = self._link and (self._link[0], 0)
        self._is_writing = True

    def _inside(self, node: LexborNode) -> list[Passage]:
        self._end_paragraph()
        outside, self._passages = self._passages, []
        self._children(node)
        self._end_paragraph()
        inside, self._passages = self._passages, outside
        return inside

    # Block-level elements.

    def _box(self, node: LexborNode) -> None:
        style = node.attributes.get("style")
        if style and re.search(r"white-space\s*:\s*pre(?!-line)", style) and "\n " in node.text():
            return self._preformatted(node)
        self._end_paragraph()
        self._children(node)
        return self._end_paragraph()

    def _button(self, node: LexborNode) -> None:
        return self._span(node) if is_in_sentence(node) else self._box(node)

    def _heading(self, node: LexborNode) -> None:
        passages = self._inside(node)
        if passages and not passages[0].markdown.startswith(("#", "```", "|")):
            passages[0] = markdown.heading(int((node.tag or "")[1]), passages[0])
        self._passages += passages

    def _quotation(self, node: LexborNode) -> None:
        self._indented(node, markdown.quotation)

    def _indented(self, node: LexborNode, form: Callable[[list[Passage]], Passage]) -> None:
        self._indents += 1
        if passages := self._inside(node):
            lines = sum(passage.markdown.count("\n") for passage in passages)
            fits = self._indents <= _MOST_INDENTS and self._spend(3 * lines)
            self._passages += [form(passages)] if fits else passages
        self._indents -= 1

    def _list(self, node: LexborNode) -> None:
        outer = self._number, self._step
        self._number, self._step = None, 1
        if node.tag == "ol":
            self._step = -1 if "reversed" in node.attrs else 1
            first = 1 if self._step > 0 else sum(item.tag == "li" for item in node.iter())
            self._number = _integer(node, "start", first)
        if items := self._inside(node):
            text, loose = markdown.join(items)
            is_tight = all(re.match(r"- |\d+\. ", item.markdown) for item in items)
            tight = "\n".join(item.markdown for item in items)
            self._passages.append(Passage(text, tight if is_tight else loose))
        self._number, self._step = outer

    def _item(self, node: LexborNode) -> None:
        number = None if self._number is None else max(0, _integer(node, "value", self._number))
        self._indented(node, partial(markdown.list_item, number))
        self._number = None if number is None else number + self._step

    def _preformatted(self, node: LexborNode) -> None:
        self._end_paragraph()
        if code := _code(node, self._styles).strip("\n").rstrip():
            nearby = (node, node.first_child, node.parent, node.parent and node.parent.parent)
            classes = " ".join(n.attrs.sget("class") for n in nearby if n and n.is_element_node)
            language = _LANGUAGE.search(classes)
            self._passages.append(markdown.code_block(code, language[1] if language else ""))

    def _table(self, node: LexborNode) -> None:
        self._end_paragraph()
        self._depth += 2
        rows: list[list[tuple[LexborNode, list[Passage]]]] = []
        for part in node.iter():
            if part.tag == "caption" and part.mem_id not in self._skipped:
                self._passages.extend(self._inside(part))
            for row in part.iter() if part.tag in ("thead", "tbody", "tfoot") else ():
                cells = [] if row.mem_id in self._skipped else row.iter()
                rows.append([(c, self._cell(c)) for c in cells if c.tag in ("td", "th")])
        self._depth -= 2
        filled = [row for row in rows if any(passages for _, passages in row)]
        passages = [passage for row in filled for _, cell in row for passage in cell]
        is_data = any(sum(bool(cell) for _, cell in row) > 1 for row in filled) and not any(
            len(passage.text) > _LONGEST_CELL or passage.markdown.startswith(("# ", "```", "|"))
            for passage in passages
        )
        if is_data:
            has_header = len(filled) > 1 and filled[0][-1][0].tag == "th"
            passages = [markdown.table(_grid(rows), has_header)]
        self._passages += passages

    def _cell(self, node: LexborNode) -> list[Passage]:
        if node.mem_id in self._skipped:
            return []
        passages = self._inside(node)
        if not passages and (icon := node.css_first("[alt], [aria-label]")):  # a tick or a cross
            label = tidy(icon.attrs.get("alt") or icon.attrs.get("aria-label") or "")
            return (
                [markdown.paragraph(label, markdown.escape(label))] if 0 < len(label) < 20 else []
            )
        return passages

    # Inline elements.

    def _span(self, node: LexborNode) -> None:
        if attributes := node.attributes:
            if is_unseen(node, attributes, self._styles) and node.css_first("math") is None:
                return self._pass_over(node)
            if styled := _STYLED.search(attributes.get("style") or ""):
                return self._script(node, styled[1]) if styled[1] else self._struck(node)
        # Style sheets set apart the likes of <span>Price</span><span>20</span>.
        if self._text and len(self._text[-1]) > 1 and self._text[-1][-1].isalnum():
            before, text = node.prev, node.text()[:2]
            starts_anew = text[:1].isupper() or text[:1].isdigit() != self._text[-1][-1].isdigit()
            starts_anew |= node.tag == "time"
            if (
                before
                and before.tag in ("span", "a", "label")
                and starts_anew
                and text.rstrip().isalnum()
            ):
                self._add(" ")
        return self._children(node)

    def _pass_over(self, node: LexborNode) -> None:
        """Write nothing, but note whether a block starts here."""
        for inner in node.traverse(include_text=True):
            self._is_writing = self._wanted.get(inner.mem_id, self._is_writing)

    def _anchor(self, node: LexborNode) -> None:
        href = node.attrs.get("href") or ""
        address, mark, fragment = href.strip().partition("#")
        if mark and node.text().strip() in ("#", "¶", "§", "🔗"):  # a heading's link to itself
            return self._pass_over(node)
        url = address if address.startswith("mailto:") else resolve(address, self._base_url)
        if not (address and url) or self._link or len(url + fragment) > MAX_URL_LENGTH:
            return self._span(node)
        self._link = url + mark + fragment, len(self._text)
        self._span(node)
        self._end_link()
        self._link = None
        return None

    def _end_link(self) -> None:
        if self._link:
            url, start = self._link
            if self._spend(len(url)):
                self._wrap(start, lambda inner: markdown.link(inner.replace(_BREAK, " "), url))
            if start and self._markdown[start - 1].endswith("!"):  # or it would be a picture
                self._markdown[start - 1] = self._markdown[start - 1][:-1] + "\\!"

    def _wrap(
        self,
        start: int,
        mark_up: Callable[[str], str],
        reword: Callable[[str], str] = str,
    ) -> None:
        """Rewrite the pieces from `start` on as one, but for the white space around them."""
        if tidy("".join(self._text[start:]).replace(_BREAK, "")):
            for pieces, change in ((self._markdown, mark_up), (self._text, reword)):
                whole = "".join(pieces[start:])
                before, inner, after = whole.partition(whole.strip(" \t\n\xa0" + _BREAK))
                pieces[start:] = [before + change(inner) + after]

    def _read(self, node: LexborNode) -> int:
        """Add an inline element's content, and return its first piece."""
        pieces, start = self._text, len(self._text)
        if is_unseen(node, node.attributes, self._styles):
            self._pass_over(node)
        else:
            self._children(node)
        return start if pieces is self._text else len(self._text)  # it held a whole paragraph

    def _emphasis(self, node: LexborNode) -> None:
        stars, start = "**" if node.tag in ("b", "strong") else "*", self._read(node)
        inner = "".join(self._markdown[start:]).strip()
        follows_markup = start and self._markdown[start - 1].endswith("*")
        if inner[:1].isalnum() and inner[-1].isalnum() and not follows_markup and "*" not in inner:
            self._wrap(start, lambda inner: stars + inner + stars)

    def _struck(self, node: LexborNode) -> None:
        self._wrap(self._read(node), "~~{}~~".format, "~~{}~~".format)

    def _script(self, node: LexborNode, tag: str = "") -> None:
        start = self._read(node)
        before = self._text[start - 1][-1:] if start else ""
        after = (node.next.text() if node.next else "")[:1]
        if node.next and node.next.tag in ("sup", "sub"):
            after = ""
        text = tidy("".join(self._text[start:]).replace(_BREAK, " "))
        if text:
            written = raised_or_lowered(tag or node.tag or "", text, before, after)
            self._wrap(start, lambda _: markdown.escape(written), lambda _: written)

    def _inline_code(self, node: LexborNode) -> None:
        code = _code(node, self._styles)
        if "\n" in code.strip() and not self._text and self._is_writing:
            rest = node.next
            if rest is None or rest.tag in BOXES or not rest.text().strip():
                return self._preformatted(node)
        self._pass_over(node)
        if not code.strip():
            return self._add(code)
        gap = " " if self._markdown and self._markdown[-1].endswith("`") else ""
        self._add(code, code)
        start = len(self._text) - self._is_writing
        return self._wrap(start, lambda inner: gap + markdown.code_span(tidy(inner)))

    def _formula(self, tex: str) -> None:
        if tex := tidy(tex):
            self._add(f"${tex}$", markdown.formula(tex))

    def _math(self, node: LexborNode) -> None:
        self._pass_over(node)
        self._formula(tex_of(node))

    def _tex_script(self, node: LexborNode) -> None:
        if node.attrs.sget("type").startswith("math/tex"):
            self._formula(unescape(node.text()))

    def _picture(self, node: LexborNode) -> None:
        """Its text is part of the sentence only if it stands for a formula or a symbol."""
        get = node.attributes.get
        alt = get("alt") or ""
        if alt and self._is_writing and get("aria-hidden") != "true":
            names = f"{get('class')} {node.parent and node.parent.attrs.get('class')}"
            if _FORMULA_PICTURE.search(names) or re.search(
                r"\\[a-z]{2}|\w\^\S|^\S{1,9} ?= ?\S", alt
            ):
                return self._formula(alt)
            if len(alt) < 5 and not alt.isascii():
                return self._add(alt)
        return self._add(" ")

    def _bracketed(self, node: LexborNode) -> None:
        form = "“{}”" if node.tag == "q" else "({})"
        self._wrap(self._read(node), form.format, form.format)


_HANDLERS: dict[str, Callable[[Writer, LexborNode], None]] = {
    **dict.fromkeys(BOXES, Writer._box),
    **dict.fromkeys(UNSEEN, lambda *_: None),
    **dict.fromkeys(HEADINGS, Writer._heading),
    **dict.fromkeys(["ul", "ol", "menu", "dir"], Writer._list),
    **dict.fromkeys(["pre", "xmp", "listing", "plaintext", "textarea"], Writer._preformatted),
    **dict.fromkeys(["b", "strong", "i", "em"], Writer._emphasis),
    **dict.fromkeys(["del", "s", "strike"], Writer._struck),
    **dict.fromkeys(["sup", "sub"], Writer._script),
    **dict.fromkeys(["code", "kbd", "samp"], Writer._inline_code),
    **dict.fromkeys(["q", "rt"], Writer._bracketed),
    **dict.fromkeys(["rp", "video", "audio", "canvas"], Writer._pass_over),
    "a": Writer._anchor,
    "blockquote": Writer._quotation,
    "br": lambda writer, _: writer._add(_BREAK),
    "button": Writer._button,
    "img": Writer._picture,
    "li": Writer._item,
    "math": Writer._math,
    "script": Writer._tex_script,
    "table": Writer._table,
}


def _lines(text: str) -> str:
    if _BREAK not in text:
        return tidy(text)
    return "\n".join(filter(None, map(tidy, text.split(_BREAK))))


def _integer(node: LexborNode, attribute: str, default: int) -> int:
    value = node.attrs.sget(attribute).strip()
    return int(value) if value.isdecimal() and len(value) < 9 else default


def _code(node: LexborNode, styles: Styles, depth: int = 0) -> str:
    """The lines of code as they are shown, without line numbers and copy buttons."""
    if depth > 20:
        return node.text()
    code = []
    for child in node.iter(include_text=True):
        tag = child.tag
        if (text := child.text_content) is not None:
            code.append(text)
        elif tag == "br":
            code.append("\n")
        elif tag in UNSEEN or tag == "button" or not child.is_element_node:
            continue
        elif not is_unseen(child, child.attributes, styles):
            text = _code(child, styles, depth + 1)
            is_line = tag in ("div", "p", "li", "tr") or "line" in child.attrs.sget("class").split()
            ends_line = text.endswith("\n") or (child.next and child.next.text().startswith("\n"))
            text = raised_or_lowered(tag, text, "", "") if tag in ("sup", "sub") else text
            code.append(text + "\n" if is_line and not ends_line else text)
    return "".join(code).replace("\xa0", " ").replace("\r", "")


def _grid(rows: list[list[tuple[LexborNode, list[Passage]]]]) -> list[list[Passage]]:
    """Each cell in its own column. The places that it also spans are empty."""
    grid = []
    taken_until: dict[int, int] = {}  # by column
    for number, row in enumerate(rows):
        cells: list[Passage] = []
        for node, passages in row:
            if number > _MOST_SPANNING_ROWS:
                cells.append(markdown.join(passages))
                continue
            while taken_until.get(len(cells), 0) > number:
                cells.append(_EMPTY)
            column, last_row = len(cells), number + _integer(node, "rowspan", 1)
            cells.append(markdown.join(passages))
            cells += [_EMPTY] * (min(_integer(node, "colspan", 1), _MOST_COLUMNS - column) - 1)
            if last_row > number + 1 and column < _MOST_COLUMNS:
                taken_until |= dict.fromkeys(range(column, len(cells)), last_row)
        if any(cell.text for cell in cells):
            grid.append(cells)
    return grid
