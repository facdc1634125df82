"""Mistakes that the user can mend, and the means to word them."""

import difflib
import importlib
import re
from collections.abc import Iterable
from types import ModuleType

# Control characters, and the marks that reorder text on screen.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class UserError(Exception):
    """A line or two that name the cause and the cure. Shown without a traceback; exit status 2."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a misspelt name, with the nearest right one."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), choices, n=1)
    cure = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(choices)}."
    return UserError(f"Unknown {kind} {name!r}. {cure}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UserError(
            f"{purpose} needs the {extra!r} extra. "
            f'In a checkout of genrecrawl, run: pip install ".[{extra}]"'
        ) from error


def printable(text: str) -> str:
    """Text from the web or the user, made unable to steer a terminal."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)
