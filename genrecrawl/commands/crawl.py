"""Scrapy's `crawl`, with a user's mistake told in a line or two."""

import argparse
import sys
from textwrap import fill
from typing import Any, ClassVar

from scrapy.commands import crawl

from genrecrawl.commands._crawl_help import ARGUMENTS, SETTINGS
from genrecrawl.crawl.process import QUIET_SETTINGS, prepare_process, run_crawler
from genrecrawl.errors import UserError, printable, unknown_name
from genrecrawl.terminal import program

_EXAMPLES = """\
Examples:
  {0} crawl genre -a want="Recipes for bread." -a seeds=www.demo.example
  {0} crawl genre -a kind=recipe -a content="bread,yeast" -a max_pages=300
  {0} crawl examples -a examples=one.html,two.pdf -a run=runs/like-these
  {0} crawl site -a seeds=https://example.org/docs/
  {0} crawl monitor -a run=runs/like-these

Give an argument as -a NAME=VALUE, with commas in a list, and a setting as -s NAME=VALUE."""


def _epilog() -> str:
    lines = [_EXAMPLES.format(program())]
    for heading, meanings in (ARGUMENTS | {"Settings": SETTINGS}).items():
        lines.append(f"\n{heading}")
        for names, meaning in meanings.items():
            lines.append(
                fill(f"{names:<14} {meaning}", 96, initial_indent="  ", subsequent_indent=" " * 17)
            )
    return "\n".join(lines)


class Command(crawl.Command):
    requires_project = False
    default_settings: ClassVar[dict[str, Any]] = QUIET_SETTINGS

    def short_desc(self) -> str:
        return "Run a spider: genre, examples, site, monitor or your own"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.usage = (parser.usage or "").replace("scrapy", program(), 1)
        parser.epilog = _epilog()
        parser.formatter_class = argparse.RawDescriptionHelpFormatter

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        prepare_process()

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process is not None
        names, crawler = process.spider_loader.list(), None
        try:
            if not args:
                raise UserError(f"Name a spider, as in `crawl genre`: {', '.join(sorted(names))}.")
            if len(args) > 1:
                raise UserError(f"Unexpected {args[1]!r}. Give an argument as -a NAME=VALUE.")
            if args[0] not in names:
                raise unknown_name("spider", args[0], names)
            run_crawler(process, crawler := self._create_crawler(args[0]), opts.spargs)
        except UserError as error:
            print(f"Error: {printable(str(error))}", file=sys.stderr)
            self.exitcode = 2
        if crawler and getattr(crawler.spider, "failure", None):
            self.exitcode = 2
