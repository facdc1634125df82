"""The garbage collector and the caches, in processes of our own that read many pages."""

import gc
import sys
from functools import _lru_cache_wrapper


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
