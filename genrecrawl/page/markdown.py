"""The pieces of Markdown (CommonMark with tables) in which page text stays text."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

_SPECIAL = re.compile(r"[\\`*\[\]<|~$_&]")
# An underscore inside a word, or an ampersand before a space, means nothing.
_HARMLESS = re.compile(r"(?<=[^\W_])_[^\W_]|& ")
_LINE_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>+=:-]))", re.MULTILINE)
_UNSAFE_IN_URL = re.compile(r"[\s()<>\\|`]|&(?=#?\w+;)")
_BACKTICKS = re.compile(r"`+")


class Passage(NamedTuple):
    """A paragraph, list, table or the like, in both forms."""

    text: str
    markdown: str


def join(passages: Sequence[Passage]) -> Passage:
    return Passage(
        "\n".join([passage.text for passage in passages]),
        "\n\n".join([passage.markdown for passage in passages]),
    )


def escape(text: str) -> str:
    return _SPECIAL.sub(_escaped, text)


def _escaped(found: re.Match[str]) -> str:
    return found[0] if _HARMLESS.match(found.string, found.start()) else f"\\{found[0]}"


def paragraph(text: str, markdown: str) -> Passage:
    """Keep its line breaks, and let no line start a list, a heading or a quotation."""
    if "\n" in markdown or _LINE_START.match(markdown):
        markdown = _LINE_START.sub(lambda start: f"{start[0]}\\", markdown).replace("\n", "  \n")
    return Passage(text, markdown)


def plain(blocks: Sequence[str]) -> Passage:
    """A paragraph for each."""
    return join([paragraph(block, escape(block)) for block in blocks])


def heading(level: int, passage: Passage) -> Passage:
    line = _one_line(passage.markdown)
    if line.endswith("#") and not line.endswith("\\#"):
        line = line[:-1] + "\\#"
    return Passage(passage.text.replace("\n", " "), f"{'#' * level} {line}")


def list_item(number: int | None, passages: Sequence[Passage]) -> Passage:
    marker = "- " if number is None else f"{number}. "
    first, *rest = (passage.markdown for passage in passages)
    body = first + "".join(("\n" if p.startswith(("- ", "1. ")) else "\n\n") + p for p in rest)
    text = join(passages).text
    return Passage(
        text if number is None else marker + text,
        marker + body.replace("\n", "\n" + " " * len(marker)),
    )


def quotation(passages: Sequence[Passage]) -> Passage:
    text, markdown = join(passages)
    return Passage(text, "> " + markdown.replace("\n", "\n> "))


def table(rows: Sequence[Sequence[Passage]], has_header: bool) -> Passage:
    width = max(map(len, rows))
    cells = [
        [re.sub(r"(?<!\\)\|", r"\\|", _one_line(cell.markdown)) for cell in row] for row in rows
    ]
    header = cells.pop(0) if has_header else []
    cells[:0] = header + [""] * (width - len(header)), ["---"] * width
    return Passage(
        "\n".join(" | ".join(_one_line(cell.text) for cell in row).strip() for row in rows),
        "\n".join(f"| {' | '.join(row)} |" for row in cells),
    )


def code_block(code: str, language: str) -> Passage:
    fence = _fence(code, 3)
    return Passage(code, f"{fence}{language}\n{code}\n{fence}")


def code_span(code: str) -> str:
    fence = _fence(code, 1)
    return f"{fence} {code} {fence}" if "`" in code else f"{fence}{code}{fence}"


def link(markdown: str, url: str) -> str:
    return f"[{markdown}]({_UNSAFE_IN_URL.sub(_url_escape, url)})"


def _url_escape(found: re.Match[str]) -> str:
    return "&amp;" if found[0] == "&" else quote(found[0])


def formula(tex: str) -> str:
    """Harmless too where the reader of the Markdown knows no TeX."""
    return "$" + tex.replace("<", r"\lt ").replace("](", "] (").replace("`", "'") + "$"


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(code))])


def _one_line(text: str) -> str:
    return " ".join(text.split()) if "\n" in text else text
