"""Write the manual's reference pages from the code: `python -m tools.reference`."""

import argparse
import re
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated, Any, get_args, get_origin, get_type_hints, is_typeddict

from genrecrawl import commands
from genrecrawl.command_line import OfflineCommand, add_topic_arguments
from genrecrawl.commands._crawl_help import ARGUMENTS, SETTINGS
from genrecrawl.crawl.addon import DEFAULTS
from genrecrawl.dataset.rows import FIELDS, without_none
from genrecrawl.fields.data import Data

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- Written by `python -m tools.reference`. -->"

_TYPES = {str: "text", int: "integer", float: "number", bool: "boolean"}


def pages() -> dict[Path, str]:
    made = {"commands": command_page(), "arguments": argument_page(), "fields": field_page()}
    return {
        FOLDER / f"{name}.md": "\n\n".join([*blocks, NOTICE]) + "\n"
        for name, blocks in made.items()
    }


def command_page() -> Iterator[str]:
    topic_options = _actions(add_topic_arguments)
    topic_lines = [_option(action) for action in topic_options]
    yield "# Commands"
    yield (
        "Each command has `--help` with an example, and those that print figures take `--json`. "
        "A mistake gets its cause and cure, and exit status 2. "
        "[`crawl`](arguments.md) has a page of its own."
    )
    yield "## Topic options"
    yield "\n".join(topic_lines)
    for name, command in _offline_commands():
        lines = [
            _option(action)
            for action in _actions(command.add_arguments)
            if action.option_strings or action.metavar != "RUN"
        ]
        if set(topic_lines) <= set(lines):
            lines = [line for line in lines if line not in topic_lines]
            lines.append("- The [topic options](#topic-options)")
        yield f"## {name}"
        yield f"`{name} {command.usage.removesuffix(' [options]')}`"
        yield f"{_markdown(command.summary)}."
        if lines:
            yield "\n".join(lines)


def argument_page() -> Iterator[str]:
    yield "# Crawl arguments and settings"
    yield (
        "`genrecrawl crawl SPIDER` runs the spider `genre`, `examples`, `site` or `monitor`. "
        "Give an argument as `-a NAME=VALUE`, with commas in a list, "
        "and a setting as `-s NAME=VALUE`."
    )
    for heading, meanings in ARGUMENTS.items():
        yield f"## {heading}"
        yield "\n".join(_entry(names.split(", "), meaning) for names, meaning in meanings.items())
    yield "## Settings"
    yield "\n".join(
        _entry([name], f"{meaning} (default: {DEFAULTS[name]})" if name in DEFAULTS else meaning)
        for name, meaning in SETTINGS.items()
    )
    changed = (
        f"`{name}={value}`"
        for name, value in DEFAULTS.items()
        if name not in SETTINGS and isinstance(value, int | float)
    )
    yield (
        f"Scrapy's settings keep their meaning, with these defaults: {', '.join(changed)}, "
        "and our own `USER_AGENT`. Only warnings are logged, unless there is a `LOG_FILE`; "
        "`-L INFO` names each URL that gave no page, with the cause."
    )


def field_page() -> Iterator[str]:
    yield "# Fields"
    yield "Each exported row has these fields. What a page does not tell is null, never guessed."
    yield "\n".join(
        _entry([name], field.meaning, "object" if name == "data" else _type(field.type))
        for name, field in FIELDS.items()
    )
    yield "## The fields of each kind"
    yield "`data` holds one of these."
    for kind in get_args(Data):
        yield f"### {kind.__name__}"
        if kind.__doc__:
            yield _markdown(" ".join(kind.__doc__.split()))
        yield "\n".join(_members(kind))


def _members(record: Any, indent: str = "") -> Iterator[str]:
    for name, hint in get_type_hints(record, include_extras=True).items():
        hint, meaning = get_args(hint) if get_origin(hint) is Annotated else (hint, "")
        yield indent + _entry([name], meaning, _type(without_none(hint)))
        for item in filter(is_typeddict, get_args(without_none(hint))):
            yield from _members(item, indent + "    ")


def _type(hint: Any) -> str:
    return "list" if get_origin(hint) is list else _TYPES[hint]


def _offline_commands() -> Iterator[tuple[str, OfflineCommand]]:
    for module in iter_modules(commands.__path__):
        if not module.name.startswith("_"):
            command = import_module(f"{commands.__name__}.{module.name}").Command()
            if isinstance(command, OfflineCommand):
                yield module.name, command


def _actions(add_arguments: Callable[[argparse.ArgumentParser], None]) -> list[argparse.Action]:
    parser = argparse.ArgumentParser(add_help=False)
    add_arguments(parser)
    return [action for action in parser._actions if action.help != argparse.SUPPRESS]


def _option(action: argparse.Action) -> str:
    value = "|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
    names = [*action.option_strings] or [str(value)]
    if action.option_strings and action.nargs != 0:
        names[-1] += f" [{value}]" if action.nargs == "?" else f" {value}"
    return _entry(names, (action.help or "") % vars(action))


def _entry(names: Iterable[str], meaning: str, type_name: str = "") -> str:
    entry = "- " + ", ".join(f"`{name}`" for name in names)
    entry += f" ({type_name})" if type_name else ""
    return f"{entry}: {_markdown(meaning)}" if meaning else entry


def _markdown(text: str) -> str:
    """Help texts are plain, so their flags and stars need marking up."""
    return re.sub(r"(?<![\w`-])--[a-z-]+", r"`\g<0>`", text.replace("*", r"\*"))


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
