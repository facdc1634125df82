"""Small things about the terminal that commands and crawls share."""

import sys
from pathlib import Path

from genrecrawl.errors import printable


def program() -> str:
    """The name by which the user runs commands: the console script's, or Scrapy's."""
    started = Path(sys.argv[0])
    return "genrecrawl" if "genrecrawl" in (started.stem, started.parent.name) else "scrapy"


def warn(message: str) -> None:
    print(f"Warning: {printable(message)}", file=sys.stderr)
