"""A page laid out for reading: its main text, with the topic's terms marked."""

from functools import partial
from typing import NamedTuple

from genrecrawl.app.browsing.phrases import searchable
from genrecrawl.app.report.marking import Piece, excerpt, hits, marker
from genrecrawl.fields.cells import Cell
from genrecrawl.page.record import Page
from genrecrawl.want.spec import Spec

MAX_CHARACTERS = 60_000
QUOTED_CHARACTERS = 150


class Block(NamedTuple):
    is_heading: bool
    pieces: list[Piece]


class Reading:
    def __init__(self, page: Page, spec: Spec | None, cell: Cell | None = None) -> None:
        mark, headings = marker(spec and spec.topic), set(page.headings)
        text = page.main_text or page.text
        lines = [line for line in text[:MAX_CHARACTERS].split("\n") if line.strip()]
        if lines[1:] and lines[0] in headings and lines[0] in page.title:
            del lines[0]
        self.around: list[Piece] = []  # the cell's passage, where the page shows it
        for quoted in (cell.passage, str(cell.value)) if cell else ():
            wanted = [searchable(quoted[:QUOTED_CHARACTERS])]
            if len(wanted[0]) > 3 and (around := excerpt(page.text[:MAX_CHARACTERS], wanted)):
                self.around, mark = around, partial(hits, phrases=wanted)
                break
        self.title = mark(page.title or "Untitled page")
        self.blocks = [Block(line in headings, mark(line)) for line in lines]
        self.is_cut = len(text) > MAX_CHARACTERS
        self.all_text = page.text[:MAX_CHARACTERS] if page.text != text else ""
