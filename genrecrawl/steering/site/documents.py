"""A site that has lost its documents, as many mirrors have, is not asked for each of them."""

from collections import Counter, defaultdict

_LEAST_MISSING = 3


class Documents:
    """A sample from each folder goes first. The rest are left only if no document was there."""

    def __init__(self) -> None:
        self._ranks: defaultdict[str, dict[str, int]] = defaultdict(dict)  # by folder and URL
        self._missing = Counter[str]()  # by folder
        self._has_any = False

    def can_wait(self, url: str) -> bool:
        """True for a document that is not the 1st, 4th, 16th... of its folder."""
        if self._has_any or not _is_document(url):
            return False
        ranks = self._ranks[_folder(url)]
        rank = ranks.setdefault(url, len(ranks) + 1)
        return rank.bit_count() > 1 or rank.bit_length() % 2 == 0

    def learn(self, url: str, *, is_missing: bool) -> None:
        if _is_document(url):
            self._missing[_folder(url)] += is_missing
            self._has_any |= not is_missing

    def is_lost(self, url: str) -> bool:
        is_tried = self._missing[_folder(url)] > 0
        return is_tried and self.can_wait(url) and self._missing.total() >= _LEAST_MISSING


def _is_document(url: str) -> bool:
    return url[-4:].lower() == ".pdf"


def _folder(url: str) -> str:
    return url.rpartition("/")[0]
