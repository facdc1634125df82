"""Scrapy's `crawl`, with a user's mistake told in a line or two."""

import argparse
import sys
from textwrap import fill
from typing import Any, ClassVar

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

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
        if not args:
            raise UsageError
        names = process.spider_loader.list()
        if len(args) > 1:
            self._refuse(UserError(f"Unexpected {args[1]!r}. Give an argument as -a NAME=VALUE."))
            return
        if args[0] not in names:
            self._refuse(unknown_name("spider", args[0], names))
            return
        crawler = self._create_crawler(args[0])
        try:
            run_crawler(process, crawler, opts.spargs)
        except UserError as error:
            self._refuse(error)
        if getattr(crawler.spider, "failure", None):
            self.exitcode = 2

    def _refuse(self, error: UserError) -> None:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        self.exitcode = 2
