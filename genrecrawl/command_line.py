"""What the commands share: help with an example, `--json`, and errors without a traceback."""

import argparse
import io
import json
import os
import sqlite3
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, ClassVar

from genrecrawl.errors import UserError, printable, unknown_name
from genrecrawl.files import is_disk_full
from genrecrawl.terminal import program

INCOMPLETE = 1  # the exit status of a command that did its work, but could not read all its input


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    """For the commands that read archives."""
    add = parser.add_argument
    add("sources", metavar="SOURCE", nargs="+", help="an archive, folder, glob, URL or paths list")
    add("--base", metavar="URL", help="what goes before each path of a list")


def add_topic_arguments(parser: argparse.ArgumentParser) -> None:
    """For the commands that try a topic on a run's pages."""
    add = parser.add_argument
    add("--topic", metavar="T", help="a topic file or a bundled topic (default: the run's)")
    add("--want", metavar="SENTENCE", default="", help="in place of --topic: what you want")
    add("--kind", metavar="K", default="", help="the kind of page, such as recipe; commas for more")
    add("--content", metavar="TERMS", default="", help="without --topic: the subject, with commas")
    add("--language", metavar="L", default="", help="without --topic: such as de, de,fr or any")
    add("--exclude", metavar="WORDS", default="", help="leave out pages about these, with commas")
    add(
        "--where",
        metavar="CONDITION",
        action="append",
        default=[],
        help='keep the pages that meet it, such as "price < 50"; repeat it for more',
    )
    add("--columns", metavar="NAMES", default="", help="the table's, in any words, with commas")


def add_row_arguments(parser: argparse.ArgumentParser) -> None:
    """For the commands that write rows."""
    add = parser.add_argument
    add("--evidence", action="store_true", help="add where each value stands on its page")
    add("--since", metavar="D", default="", help="published on or after, such as 2024-05-31")
    add("--until", metavar="D", default="", help="published on or before; 2024 is its end")
    add("--skip-opt-out", action="store_true", help="leave out pages reserved against mining")


def count(text: str) -> int:
    """The type of an option that counts something."""
    with suppress(ValueError):
        if (number := int(text)) > 0:
            return number
    raise argparse.ArgumentTypeError(f"give a whole number, 1 or more, not {text!r}")


def topic_options(opts: argparse.Namespace) -> dict[str, Any]:
    """The values of those flags, as the keywords of `requested_topic`."""
    from genrecrawl.want.request import TOPIC_OPTIONS

    return {name: getattr(opts, name) for name in TOPIC_OPTIONS}


class OfflineCommand(ABC):
    """A command that starts no crawl. It acts as a `ScrapyCommand`, but can run without Scrapy.

    Scrapy imports every command to run any one, so import what does the work inside `execute`.
    """

    requires_project = requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {}
    settings: Any = None  # Scrapy's, in a project
    exitcode = 0

    summary: ClassVar[str]
    usage: ClassVar[str]
    example: ClassVar[str]  # without the program's name
    prints_figures: ClassVar[bool] = True

    @abstractmethod
    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    @abstractmethod
    def execute(self, opts: argparse.Namespace) -> None: ...

    def show(self, opts: argparse.Namespace, figures: Any, text: str) -> None:
        """Print the figures as JSON if asked to, and else the text."""
        print(json.dumps(figures, indent=2, allow_nan=False) if opts.json else printable(text))

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return self.summary

    long_desc = short_desc

    def main(self, name: str, words: list[str]) -> int:
        """Run it as Scrapy's command line would, and give its exit status."""
        parser = argparse.ArgumentParser(
            usage=f"scrapy {name} {self.usage}", description=self.summary
        )
        self.add_options(parser)
        opts, args = parser.parse_known_args(words)
        self.process_options(args, opts)
        self.run(args, opts)
        return self.exitcode

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        parser.usage = (parser.usage or "").replace("scrapy", program(), 1)
        parser.epilog = f"Example: {program()} {self.example}"
        parser.allow_abbrev = False
        parser.formatter_class = argparse.RawDescriptionHelpFormatter
        parser.error = self._refuse  # type: ignore[method-assign,assignment]
        self.add_arguments(parser)
        if self.prints_figures:
            parser.add_argument("--json", action="store_true", help="write only JSON to stdout")
        self._flags = [flag for action in parser._actions for flag in action.option_strings]
        parser.set_defaults(profile=None)  # Scrapy reads it

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        if args and args[0].startswith("-"):
            self._refuse(str(unknown_name("option", args[0].partition("=")[0], self._flags)))
        if args:
            self._refuse(f"unexpected argument {args[0]!r}")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a title may not fit the terminal's charset
            sys.stdout.reconfigure(errors="replace")
        try:
            self.execute(opts)
            sys.stdout.flush()
        except BrokenPipeError:  # as under `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (UserError, OSError, sqlite3.DatabaseError) as error:
            message = "Cannot write: disk full. Free some space." if is_disk_full(error) else error
            print(f"Error: {printable(str(message))}", file=sys.stderr)
            self.exitcode = 2
        except KeyboardInterrupt:
            self.exitcode = 130

    def _refuse(self, message: str) -> None:
        print(f"Error: {printable(message)}\nExample: {program()} {self.example}", file=sys.stderr)
        sys.exit(2)
