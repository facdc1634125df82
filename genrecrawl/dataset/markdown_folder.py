"""Rows as a folder of Markdown: a file for each page, with front matter and links between them.

A manifest lists the files that were written, so that a later export keeps their names and removes
no others.
"""

import html
import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from xxhash import xxh3_64_hexdigest

from genrecrawl.dataset.plain_text import fenced_lines
from genrecrawl.dataset.spool import spooled
from genrecrawl.errors import UserError, printable
from genrecrawl.files import draft_folder
from genrecrawl.text.tokens import fold
from genrecrawl.text.urls import normalise, with_route

MANIFEST = ".genrecrawl.json"
FRONT_MATTER = (
    *("url", "title", "headline", "author", "published", "language", "kind"),
    *("license", "opt_out", "fetched_at"),
)

_LONGEST_NAME, _LONGEST_FOLDERS = 60, 100  # characters; Windows allows a whole path 260
_UNSAFE = re.compile(r"[^\w.,=@+-]+")
_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(?=\.|$)", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"\.(x?html?|php|aspx?|jsp|md|txt)$", re.IGNORECASE)
_LINK_TARGET = re.compile(r"\\.|(`++).+?\1|\]\((?P<url>https?://[^\s()]*)\)")


def write_folder(rows: Iterable[Mapping[str, Any]], folder: Path, facts: Sequence[str]) -> None:
    """`facts` are the fields of the front matter. Nothing changes until all rows are read."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder.")
    earlier = _read_manifest(folder)
    names, aliases = _Names(folder, earlier), {}

    def named() -> Iterator[Mapping[str, Any]]:
        for row in rows:
            name = names.give(row["url"])
            aliases.update(dict.fromkeys([*row["duplicates"], *row["redirected_from"]], name))
            yield row

    with draft_folder(folder, folder) as drafts, spooled(named(), drafts) as again:

        def put(name: str, text: str) -> None:
            path, content = folder / name, text.encode(errors="replace")
            if not (path.is_file() and path.read_bytes() == content):
                (drafts / "file").write_bytes(content)
                path.parent.mkdir(parents=True, exist_ok=True)
                (drafts / "file").replace(path)

        put(MANIFEST, json.dumps(earlier | names.given, indent=0))  # in case of a kill
        targets = aliases | names.given
        for row in again:
            name = names.given[row["url"]]
            text = _with_local_links(row["markdown"] or "", name, targets)
            put(name, f"{_front_matter(row, facts)}\n\n{text}\n")
        for url in earlier.keys() - names.given.keys():
            _remove(folder, earlier[url])
        put(MANIFEST, json.dumps(names.given, indent=0))


def file_name(url: str) -> str:
    """A relative path that is valid on any system. Several URLs may give the same."""
    parts = urlsplit(url)
    *steps, last = f"{parts.netloc}{parts.path or '/'}{parts.fragment.lstrip('!')}".split("/")
    last = _PAGE_SUFFIX.sub("", last) or "index"
    folders = [_safe(step) for step in steps if step]
    while len("/".join(folders)) > _LONGEST_FOLDERS:
        folders.pop()
    return "/".join([*folders, _safe(f"{last}@{parts.query}" if parts.query else last) + ".md"])


def _safe(step: str) -> str:
    """Without .md at its end, so that no folder is named like a file."""
    name = _UNSAFE.sub("_", unquote(step))[:_LONGEST_NAME].strip(".") or "_"
    name = re.sub(r"(?i)\.(?=md$)", "_", name)
    return f"_{name}" if _DEVICE.match(name) else name


class _Names:
    def __init__(self, folder: Path, earlier: Mapping[str, str]) -> None:
        self._folder, self._earlier = folder, earlier
        self._taken = set(map(fold, earlier.values()))  # some disks ignore case and composition
        self.given: dict[str, str] = {}

    def give(self, url: str) -> str:
        name = self._earlier.get(url) or next(filter(self._is_free, self._choices(url)))
        self._taken.add(fold(name))
        self.given[url] = name
        return name

    def _choices(self, url: str) -> Iterator[str]:
        yield (plain := file_name(url))
        yield f"{plain[:-3]}-{xxh3_64_hexdigest(url.encode())[:8]}.md"
        for seed in range(1000):  # a file or a link of the user's stands where its folder would
            yield f"{xxh3_64_hexdigest(url.encode(), seed)}.md"

    def _is_free(self, name: str) -> bool:
        path = self._folder / name
        return (
            fold(name) not in self._taken and _is_inside(self._folder, name) and not path.exists()
        )


def _is_inside(folder: Path, name: str) -> bool:
    """Whether the way to a file leads through real folders alone."""
    path = folder / name
    above = path.parents[: len(Path(name).parts) - 1]
    is_direct = path.resolve() == folder.resolve() / name and not Path(name).is_absolute()
    return is_direct and not any(step.is_file() for step in above)


def _read_manifest(folder: Path) -> dict[str, str]:
    if not (path := folder / MANIFEST).exists():
        return {}
    try:
        listed = json.loads(path.read_bytes()).items()
        return {u: name for u, name in listed if name.endswith(".md") and _is_inside(folder, name)}
    except (ValueError, AttributeError):
        raise UserError(f"{path} is damaged. Export into a new folder.") from None


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink(missing_ok=True)
    with suppress(OSError):  # at the first folder that holds anything else
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()


def _front_matter(row: Mapping[str, Any], facts: Sequence[str]) -> str:
    def as_yaml(value: Any) -> str:
        """JSON is also YAML. Some viewers take the front matter for Markdown, so it has no tags."""
        text = json.dumps(value, ensure_ascii=False).replace("<", r"\u003c")
        return printable(re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", " ", text))

    known = (name for name in facts if row.get(name) not in (None, []))
    lines = (f"{n if n in FRONT_MATTER else as_yaml(n)}: {as_yaml(row[n])}" for n in known)
    return "\n".join(["---", *lines, "---"])


def _with_local_links(markdown: str, own: str, names: Mapping[str, str]) -> str:
    def local(found: re.Match[str]) -> str:
        if not (address := html.unescape(found["url"] or "")):
            return found[0]
        url = normalise(address) or ""
        if not (name := names.get(with_route(url, address) or "") or names.get(url)):
            return found[0]
        path = quote(posixpath.relpath(name, posixpath.dirname(own) or "."), safe="/@=,+")
        _, mark, fragment = found["url"].partition("#")
        return f"]({path}{mark}{fragment})"

    return "\n".join(
        _LINK_TARGET.sub(local, line) if indent is None and "](" in line else line
        for line, indent, _ in fenced_lines(markdown)
    )
