"""Small things about the terminal that commands and crawls share."""

import sys
from collections.abc import Sequence
from pathlib import Path

from genrecrawl.errors import printable

ERASE_LINE = "\r\x1b[K"


def program() -> str:
    """The name by which the user runs commands: the console script's, or Scrapy's."""
    started = Path(sys.argv[0])
    return "genrecrawl" if "genrecrawl" in (started.stem, started.parent.name) else "scrapy"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def tell(message: str) -> None:
    """Write to stderr, over the progress line if there is one."""
    print(ERASE_LINE * sys.stderr.isatty() + printable(message), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    tell(f"Warning: {message}")
