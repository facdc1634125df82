"""A bounded sample of a ranked list."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def evenly(items: Sequence[T], most: int) -> list[T]:
    """All of them if they are few, and else some at even steps."""
    if len(items) <= most:
        return list(items)
    return [items[i * len(items) // most] for i in range(most)]
