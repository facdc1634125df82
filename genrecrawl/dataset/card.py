"""A dataset card: Markdown with the metadata header that the Hugging Face Hub reads."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args, get_origin

from genrecrawl import __version__
from genrecrawl.dataset.rows import Field, members
from genrecrawl.errors import printable
from genrecrawl.page.markdown import code_block, code_span, escape
from genrecrawl.terminal import counted
from genrecrawl.text.urls import host_of
from genrecrawl.want.topic import Topic

MOST_LISTED = 50
_JSON_LINES = re.compile(r"\.jsonl(\.gz)?$", re.IGNORECASE)
_DTYPES = {bool: "bool", int: "int64", float: "float64", str: "string"}
_COUNTED = {
    "host": "Hosts",
    "language": "Languages",
    "kind": "Kinds",
    "license": "Licences",
    "opt_out": "Reservations",
}


class DatasetCard:
    def __init__(self) -> None:
        self.pages = 0
        self._counts: dict[str, Counter[str | None]] = {name: Counter() for name in _COUNTED}
        self._days: dict[str, set[str]] = {"fetched_at": set(), "published": set()}

    def add(self, row: Mapping[str, Any]) -> None:
        """Count one page."""
        self.pages += 1
        for name, counts in self._counts.items():
            value = host_of(row["url"]) if name == "host" else row.get(name)
            counts.update(value or [None] if isinstance(value, list) else [value])
        for name, days in self._days.items():
            days.update([row[name][:10]] if row.get(name) else [])

    def text(
        self,
        file_name: str,
        rows: int,
        topic: Topic | None,
        fields: Mapping[str, Field],
        method: Sequence[tuple[str, str]],
        quality: Sequence[str] = (),
    ) -> str:
        """`method` is how to make the dataset again: sentences, each with a block of code."""
        name = topic.name if topic else file_name
        parts = [self._header(name, file_name, fields), f"# {_text(name)}"]
        if topic and (about := topic.description or topic.want):
            parts.append(f"About: {_text(about)}")
        size = f", in {counted(rows, 'row')}" if rows != self.pages else ""
        parts.append(
            f"{_code(file_name)} holds {counted(self.pages, 'web page')} from "
            f"{counted(len(self._counts['host']), 'host')}{size}. "
            f"genrecrawl {__version__} chose them and extracted their text, automatically."
        )
        if spans := list(self._spans()):
            parts.append("\n".join(spans))
        parts.append(
            "The pages belong to their authors, and may hold personal data. A licence is what a "
            "page declares, unchecked. A reservation is a wish of the page or its site that it "
            "not be mined or used for AI."
        )
        if quality:
            parts += ["## How right it is", "\n".join(f"- {_text(line)}" for line in quality)]
        for field, title in _COUNTED.items():
            parts += [f"## {title}", _table(field, self._counts[field])]
        if fields:
            meanings = (f"| `{name}` | {_text(field.meaning)} |" for name, field in fields.items())
            parts += ["## Fields", "\n".join(["| Field | Meaning |", "|---|---|", *meanings])]
        parts.append("## Making it again")
        for sentence, code in method:
            parts += [sentence, code_block(printable(code).strip(), "").markdown]
        return "\n\n".join(parts) + "\n"

    def _header(self, name: str, file_name: str, fields: Mapping[str, Field]) -> str:
        languages = [code for code, _ in self._counts["language"].most_common() if code]
        facts: dict[str, Any] = {"pretty_name": name, "language": languages, "license": "other"}
        if re.search(r"\.(jsonl(\.gz)?|csv|parquet)$", file_name, re.IGNORECASE):
            facts["configs"] = [{"config_name": "default", "data_files": file_name}]
        if _JSON_LINES.search(file_name):
            # `datasets` guesses types from the first 10 MB, and fails at a field that is new later.
            facts["dataset_info"] = {"features": features({n: f.type for n, f in fields.items()})}
        # JSON is also YAML. Some viewers take the header for Markdown, so it has no tags.
        lines = (
            f"{key}: {json.dumps(value, ensure_ascii=False)}".replace("<", r"\u003c")
            for key, value in facts.items()
        )
        return "\n".join(["---", *map(printable, lines), "---"])

    def _spans(self) -> Iterator[str]:
        if fetched := self._days["fetched_at"]:
            yield f"- Fetched: {min(fetched)} to {max(fetched)}"
        if published := self._days["published"]:
            yield f"- Published, where a page says: {min(published)} to {max(published)}"


def features(types: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The schema of a Parquet export, as the Hub writes it."""
    listed = []
    for name, hint in types.items():
        is_list = get_origin(hint) is list
        item = get_args(hint)[0] if is_list else hint
        form = "list" if is_list else "dtype" if item in _DTYPES else "struct"
        listed.append({"name": name, form: _DTYPES.get(item) or features(members(item))})
    return listed


def _table(field: str, counts: Counter[str | None]) -> str:
    lines = [f"| `{field}` | Pages |" if field != "host" else "| Host | Pages |", "|---|---|"]
    listed = counts.most_common(MOST_LISTED)
    for value, pages in listed:
        cell = _code(value).replace("|", r"\|") if value else "none found"
        lines.append(f"| {cell} | {pages:,} |")
    if others := len(counts) - len(listed):
        lines.append(f"| {others:,} more | {counts.total() - sum(n for _, n in listed):,} |")
    return "\n".join(lines)


def _text(value: str) -> str:
    return escape(" ".join(printable(value).split()))


def _code(value: str) -> str:
    return code_span(" ".join(printable(value).split()))
