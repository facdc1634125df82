"""The garbage collector and the caches, in processes of our own that read many pages."""

import gc
import sys
from collections.abc import Callable
from functools import _lru_cache_wrapper
from typing import TypeVar

_Key = TypeVar("_Key", str, bytes)


class WordCache(dict[_Key, bytes]):
    """For a look-up a word. It touches less memory than `lru_cache`, and starts over when full."""

    def __init__(self, compute: Callable[[_Key], bytes], size: int, longest: int) -> None:
        self._compute: Callable[[_Key], bytes] = compute
        self._size, self._longest = size, longest

    def __missing__(self, key: _Key) -> bytes:
        if len(self) >= self._size:
            self.clear()
        value = self._compute(key)
        if len(key) <= self._longest:
            self[key] = value
        return value


def collect_seldom() -> None:
    """A page makes thousands of short-lived objects, and few of them in cycles.

    Call it after the imports, which the collector then leaves alone.
    """
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)


def forget_words_and_urls() -> None:
    """Empty the package's bounded caches, to make room for the final judgement of a large run."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("genrecrawl.") else ():
            if isinstance(value, _lru_cache_wrapper) and value.cache_info().maxsize:
                value.cache_clear()
            elif isinstance(value, WordCache):
                value.clear()
