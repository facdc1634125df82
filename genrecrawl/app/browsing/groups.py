"""The groups that the cluster command left in a run, as they stand in today's list."""

import json
from collections.abc import Container
from pathlib import Path
from typing import Any, NamedTuple

from genrecrawl.published.clustering.groups import SUMMARY_PAGES
from genrecrawl.terminal import warn

FILE = Path("clusters", "clusters.json")
VERSION = 1
NAME_TERMS = 3


class Group(NamedTuple):
    number: int
    terms: list[str]
    urls: list[str]  # the most typical first
    summary: str

    @property
    def name(self) -> str:
        return ", ".join(self.terms[:NAME_TERMS]) or f"Group {self.number}"


def read_groups(folder: Path, listed: Container[str]) -> list[Group]:
    """With only their listed members, the largest first."""
    path = folder / FILE
    if not path.exists():
        return []
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["version"] == VERSION:
            groups = [_narrowed(group, listed) for group in stored["groups"]]
            return sorted((group for group in groups if group.urls), key=lambda g: -len(g.urls))
    except (ValueError, KeyError, TypeError):
        pass
    warn(f"Cannot read {path}, so no groups are shown. Run the cluster command again.")
    return []


def _narrowed(stored: dict[str, Any], listed: Container[str]) -> Group:
    urls = stored["urls"]
    quotes_only_members = all(url in listed for url in urls[:SUMMARY_PAGES])
    summary = stored["summary"] if quotes_only_members else ""
    return Group(stored["number"], stored["terms"], [url for url in urls if url in listed], summary)
