"""The text of a piece of the Markdown that `page.markdown` writes."""

import re
from collections.abc import Iterator

FENCE = re.compile(r"((?:[ >]|- |\d+\. )*+)(```+)[^`]*")  # after the marks of lists and quotations
TABLE_RULE = re.compile(r"[ >]*\|( --- \|)+")

_LINE_MARKS = re.compile(r"^(?:[ >]|- )*+(?:#{1,6} )?")
_INLINE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?P<ticks>`++)(?P<code>.+?)(?P=ticks)"
    r"|(?P<formula>\$[^$]+\$)"
    r"|\]\([^\s()]*\)|\[|\*+|~~"
)


def plain_text(markdown: str) -> str:
    return "\n".join(_lines(markdown))


def _lines(markdown: str) -> Iterator[str]:
    fence, indent = "", 0
    for line in markdown.split("\n"):
        found = FENCE.fullmatch(line)
        if found and fence in ("", found[2]):
            fence, indent = "" if fence else found[2], len(found[1])
        elif fence:
            yield line[indent:]
        elif not TABLE_RULE.fullmatch(line):
            line = _LINE_MARKS.sub("", line)
            line = line.strip("| ") if line.startswith("|") else line
            if text := _INLINE.sub(_unmarked, line).strip():
                yield text


def _unmarked(found: re.Match[str]) -> str:
    return found["escaped"] or (found["code"] or "").strip() or found["formula"] or ""
