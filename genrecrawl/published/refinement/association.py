"""How strongly two terms go together in a set of pages (Costa 2017, chapter 3)."""

from collections.abc import Sequence


def dice(pages_with_one: int, pages_with_other: int, pages_with_both: int) -> float:
    return 2 * pages_with_both / (pages_with_one + pages_with_other)


def jaccard(pages_with_one: int, pages_with_other: int, pages_with_both: int) -> float:
    return pages_with_both / (pages_with_one + pages_with_other - pages_with_both)


def menor_distancia(least_distances: Sequence[int], reach: int) -> float:
    """From the terms' least distance in each page with both. Any beyond `reach` count alike."""
    return len(least_distances) / (sum(min(gap, reach + 1) for gap in least_distances) + 1)
