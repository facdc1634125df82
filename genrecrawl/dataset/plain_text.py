"""The text of a piece of the Markdown that `page.markdown` writes."""

import re
from collections.abc import Iterator

TABLE_RULE = re.compile(r"[ >]*\|( --- \|)+")

_FENCE = re.compile(r"((?:[ >]|- |\d+\. )*+)(```+)[^`]*")  # after the marks of lists and quotes
_LINE_MARKS = re.compile(r"^(?:[ >]|- )*+(?:#{1,6} )?")
_INLINE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?P<ticks>`++)(?P<code>.+?)(?P=ticks)"
    r"|(?P<formula>\$[^$]+\$)"
    r"|\]\([^\s()]*\)|\[|\*+|~~"
)


def plain_text(markdown: str) -> str:
    return "\n".join(_lines(markdown))


def fenced_lines(markdown: str) -> Iterator[tuple[str, int | None, bool]]:
    """Each line, the indent of the code block that is open before it, and whether it is a fence."""
    opened = None
    for line in markdown.split("\n"):
        fence = _FENCE.fullmatch(line)
        is_fence = fence is not None and (opened is None or fence[2] == opened[2])
        yield line, len(opened[1]) if opened else None, is_fence
        if is_fence:
            opened = None if opened else fence


def _lines(markdown: str) -> Iterator[str]:
    for line, indent, is_fence in fenced_lines(markdown):
        if is_fence:
            continue
        if indent is not None:
            yield line[indent:]
        elif not TABLE_RULE.fullmatch(line):
            line = _LINE_MARKS.sub("", line)
            line = line.strip("| ") if line.startswith("|") else line
            if text := _INLINE.sub(_unmarked, line).strip():
                yield text


def _unmarked(found: re.Match[str]) -> str:
    return found["escaped"] or (found["code"] or "").strip() or found["formula"] or ""
