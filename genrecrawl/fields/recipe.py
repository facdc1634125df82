"""A recipe's ingredients, steps, yield and time."""

import re
from collections.abc import Iterator
from itertools import islice

from genrecrawl.fields import labels
from genrecrawl.fields.data import Recipe
from genrecrawl.fields.items import MOST_VALUES, NOTHING, Item, lines
from genrecrawl.fields.numbers import read_minutes
from genrecrawl.fields.sources import Sources, is_aside
from genrecrawl.fields.text import names_of
from genrecrawl.page.json_ld import read_json
from genrecrawl.page.layout import HEADINGS

_INGREDIENT_NAMES = re.compile("ingredi|zutat")
_STEP_NAMES = re.compile("instruction|direction|method|preparation|step|zubereitung")
_QUANTITY = re.compile(r"[\d½¼¾⅓⅔⅛]")
_LONGEST_HEADING, _LONGEST_INGREDIENT, _SHORTEST_STEP = 50, 160, 25
_MOST_BLOCKS, _MOST_SECTIONS, _DEEPEST_STEP, _LONGEST_GAP = 150, 8, 4, 10


def read_recipe(page: Sources, headline: int | None) -> Recipe:
    item = next((item for item in page.items("recipe") if _ingredients(item)), None)
    item = item or next(page.items("recipe"), NOTHING)
    steps = _steps(item) or next(filter(None, map(_steps, page.items("recipe"))), [])
    parts = [read_minutes(item.text(name)) or 0 for name in ("preptime", "cooktime")]
    minutes = read_minutes(item.text("totaltime")) or sum(parts)
    yields = max(item.texts("recipeyield", "yield"), key=len, default=None)
    ingredients = _ingredients(item)
    if (measured := _with_quantity(ingredients)) <= len(ingredients) / 4:
        shown = _shown_ingredients(page)  # some sites declare the names alone
        if not ingredients or _with_quantity(shown) > max(2 * measured, len(shown) / 2):
            ingredients = shown
    return Recipe(
        ingredients=ingredients or None,
        instructions=steps or _shown_steps(page) or None,
        yields=yields or next(filter(_is_yield, page.labelled(labels.YIELD)), None),
        total_minutes=minutes
        or next(filter(None, map(read_minutes, page.labelled(labels.TOTAL_TIME))), None),
    )


def _with_quantity(ingredients: list[str]) -> int:
    return sum(bool(_QUANTITY.search(line)) for line in ingredients)


def _is_heading(line: str) -> bool:
    return len(line) <= _LONGEST_HEADING and bool(
        line.endswith(":") or labels.INGREDIENTS.match(line)
    )


def _is_yield(text: str) -> bool:
    return text[0].isdigit() and len(text) < 30


def _ingredients(item: Item) -> list[str]:
    values = item.values("recipeingredient", "ingredients", "recipeingredients")
    found = [lines(value) for value in values]
    # One value may hold a whole list, or one ingredient whose parts stand on several lines.
    is_list = [len(found) == 1 or _with_quantity(part) > 1 for part in found]
    parts = (part if many else [" ".join(part)] for part, many in zip(found, is_list, strict=True))
    return [line for part in parts for line in part if line]


def _steps(item: Item) -> list[str]:
    found: list[str] = []
    pending = item.values("recipeinstructions", "step")[::-1]
    for _ in range(MOST_VALUES):
        if not pending:
            break
        value = pending.pop()
        if isinstance(value, str) and value.startswith("[{"):  # JSON that was encoded twice
            pending += Item({"step": read_json(value)}, {}, _DEEPEST_STEP - 2).values("step")[::-1]
        elif not isinstance(value, Item):
            found += lines(value)
        elif value.depth <= item.depth + _DEEPEST_STEP:
            names = ("itemlistelement", "text", "description", "item", "name", "@element")
            pending += value.values(*names)[::-1]
    return _without_numbers(found)


def _without_numbers(steps: list[str]) -> list[str]:
    bare = (
        step[found.end() :] if (found := labels.STEP_NUMBER.match(step)) else step for step in steps
    )
    return [step for step in bare if step and not (len(step) < 20 and labels.STEPS.match(step))]


def _shown_ingredients(page: Sources) -> list[str]:
    def worth(found: list[str]) -> float:
        return sum(
            -2 if len(line) > _LONGEST_INGREDIENT else 1 if _QUANTITY.search(line) else 0.1
            for line in found
        )

    sections: list[list[str]] = []
    end = -_LONGEST_GAP
    for blocks in filter(None, _sections(page, labels.INGREDIENTS, _INGREDIENT_NAMES)):
        rows = _rows(page, blocks)
        # A dish and its sauce have a list each. A list that mostly repeats one is its copy.
        is_part = 0 < blocks[0] - end < _LONGEST_GAP and min(worth(rows), worth(sections[-1])) >= 1
        if is_part and 2 * len(set(rows) & set(sections[-1])) <= len(rows):
            sections[-1] += rows
        else:
            sections.append(rows)
        end = blocks[-1]
    return (
        max((found for found in sections if worth(found) > 0.25), key=worth, default=None)
        or [
            line
            for found in _lists(page, "ul")
            if sum(bool(_QUANTITY.match(line)) for line in found) > max(len(found) / 2, 1)
            and worth(found) > 0
            for line in found
        ][:_MOST_BLOCKS]
    )


def _shown_steps(page: Sources) -> list[str]:
    def worth(found: list[str]) -> int:
        return sum(min(len(line), 300) - _SHORTEST_STEP for line in found)

    sections = [
        _without_numbers([" ".join(page.written(block, block + 1)) for block in blocks])
        for blocks in _sections(page, labels.STEPS, _STEP_NAMES)
    ]
    if not any(worth(found) > 0 for found in sections):
        sections = list(map(_without_numbers, _lists(page, "ol")))
    return max((found for found in sections if worth(found) > 0), key=worth, default=[])


def _lists(page: Sources, tag: str) -> Iterator[list[str]]:
    """For a recipe without headings that tell its parts."""
    for box in [box for box in page.layout.boxes if box.tag == tag][:_MOST_BLOCKS]:
        blocks = list(range(box.start, min(box.end, box.start + _MOST_BLOCKS)))
        rows = _rows(page, blocks)
        is_menu = 2 * sum(page.layout.linked[block] for block in blocks) > sum(map(len, rows))
        if not is_menu and not is_aside(box.node):
            yield rows


def _sections(
    page: Sources, heading: re.Pattern[str], names: re.Pattern[str]
) -> Iterator[list[int]]:
    """The blocks under each such heading, and in each element of such a class."""
    named = (block for block, text in enumerate(page.blocks) if heading.match(text))
    starts = [b for b in islice(named, _MOST_BLOCKS) if len(page.lines(b)[0]) <= _LONGEST_HEADING]
    for start in starts[:_MOST_SECTIONS]:
        has_its_list = _with_quantity(page.lines(start)[1:]) > 1
        yield [start] if has_its_list else _under_heading(page, start)
    if not starts:
        boxes = (box for box in page.layout.boxes if names.search(names_of(box.node)))
        for box in [box for box in boxes if 1 < box.end - box.start < _MOST_BLOCKS][
            :_MOST_SECTIONS
        ]:
            yield _content(page, range(box.start, box.end))


def _under_heading(page: Sources, start: int) -> list[int]:
    around = (box for box in page.boxes_around(start, 8) if box.end - start > 2)
    end = min(next((box.end for box in around), len(page.blocks)), start + _MOST_BLOCKS)
    own_tag = page.tag(start)
    rank = own_tag if own_tag in HEADINGS else "h3"
    for block in range(start + 2, end):
        text, tag = page.blocks[block], page.tag(block)
        is_label = (
            len(text) <= _LONGEST_HEADING and tag != "li" and not labels.STEP_NUMBER.match(text)
        )
        ends = (labels.STEPS, labels.INGREDIENTS, labels.AFTER_RECIPE)
        if (is_label and any(label.match(text) for label in ends)) or (
            tag in HEADINGS and tag <= rank and not labels.STEP_NUMBER.match(text)
        ):
            end = block
            break
    return _content(page, range(start + 1, end))


def _content(page: Sources, blocks: range) -> list[int]:
    """Without headings and buttons. Where most is in lists, only that."""
    controls = HEADINGS | {"button", "option", "figcaption", "noscript"}
    kept = [block for block in blocks if page.tag(block) not in controls]
    listed = [
        block
        for block in kept
        if any(
            box.tag in ("li", "tr") and box.start >= blocks.start
            for box in page.boxes_around(block, 4)
        )
    ]
    size, listed_size = (sum(len(page.blocks[block]) for block in part) for part in (kept, listed))
    is_numbered = listed and any(box.tag == "ol" for box in page.boxes_around(listed[0], 4))
    return listed if listed_size > size / 2 or (is_numbered and listed[0] == kept[0]) else kept


def _cell(page: Sources, block: int) -> str:
    """Spaces between its elements would turn a typeset "1 ½" into "1 1 / 2"."""
    written = " ".join(page.written(block, block + 1))
    return page.spaced(block) if written == page.blocks[block] else written


def _rows(page: Sources, blocks: list[int]) -> list[str]:
    """A quantity and its ingredient may be in cells of their own."""
    rows: dict[tuple[int, int], list[str]] = {}
    for block in blocks:
        if _with_quantity(broken := page.lines(block)) > 1:
            listed = [line for line in broken if not _is_heading(line)]
            rows |= {(block, at): [line] for at, line in enumerate(listed)}
            continue
        around = (box for box in page.boxes_around(block, 4) if box.tag in ("li", "tr"))
        start = next((box.start for box in around if box.end - box.start <= 4), block)
        rows.setdefault((start, -1), []).append(_cell(page, block))
    return [text for cells in rows.values() if (text := " ".join(cells).lstrip("▢□•-–* "))]
