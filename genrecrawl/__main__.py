"""The `genrecrawl` console script: the commands, with no Scrapy project needed."""

import sys
from importlib import import_module

from genrecrawl import __version__
from genrecrawl.errors import unknown_name

COMMANDS = {
    "Collect": "app crawl topic sift ingest",
    "Check and correct": "review label audit explain",
    "Use the results": "export report cluster diff",
    "Look after a run": "freeze merge purge",
    "Repeat the publications": "simulate replay refine experiment analyse changes revisit",
}


def main() -> None:
    names = " ".join(COMMANDS.values()).split()
    first = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if first in ("--version", "version"):
        print(f"genrecrawl {__version__}")
    elif first in ("-h", "--help", "help"):
        print("Usage: genrecrawl COMMAND [options]")
        for heading, group in COMMANDS.items():
            print(f"\n{heading}:")
            for name in group.split():
                summary = import_module(f"genrecrawl.commands.{name}").Command().short_desc()
                print(f"  {name:<12}{summary}")
        print("\nEach has --help. To start: genrecrawl crawl genre -a topic=demo")
    elif first not in names:
        print(f"Error: {unknown_name('command', first, names)}", file=sys.stderr)
        sys.exit(2)
    elif first != "crawl":  # Scrapy takes half a second to import
        sys.exit(import_module(f"genrecrawl.commands.{first}").Command().main(first, sys.argv[2:]))
    else:
        from scrapy.cmdline import execute
        from scrapy.settings import Settings

        from genrecrawl.crawl.process import STANDALONE_SETTINGS

        execute(settings=Settings(STANDALONE_SETTINGS))


if __name__ == "__main__":
    main()
