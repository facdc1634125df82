"""From the `examples=` argument to pages, and to the URLs that must be fetched."""

import html
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from genrecrawl.errors import UserError
from genrecrawl.limits import MAX_BODY_BYTES, MIB, Unreadable
from genrecrawl.page.charsets import decode
from genrecrawl.page.parsing import parse_page
from genrecrawl.page.record import Page
from genrecrawl.reading import read_document
from genrecrawl.want.lists import read_gold
from genrecrawl.want.tables import is_url_list, user_url
from genrecrawl.want.text import shorten

MAX_EXAMPLES = 100
MAX_FILES = 1000  # looked at in one folder
MAX_EXAMPLE_LENGTH = 50_000  # characters kept of each

_FILE = "file:///"
_CORPUS_BYTES = 4 * MIB  # read of a corpus of any size: room for far more than MAX_EXAMPLES
_EXTRACT_START = re.compile(r"<ext\s+(?:id|n)\s*=[^<>]*>", re.IGNORECASE)
_FILE_NAME = re.compile(
    r"[^/]*\.(?:txt|text|md|s?html?|xhtml|xml|sgml|pdf|docx?|odt|rtf|csv)", re.I
)
_OFFICE_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


@dataclass
class Examples:
    pages: list[Page] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)  # still to be fetched
    problems: list[str] = field(default_factory=list)  # a sentence for each that was left out

    def add(self, name: str, page: Page) -> None:
        if not any(map(str.isalpha, page.title + page.text)):
            is_scan = page.media_type == "application/pdf"
            self.reject(name, "it has no text" + (" (a scan needs OCR first)" if is_scan else ""))
            return
        if not page.kinds:  # its markup tells its kind
            page = clipped(page)
        if page.url == _FILE:
            # A folder in common would pass for a mark of the wanted pages, which no real one has.
            page = page.replace(url=f"file://{len(self.pages)}/{len(self.pages)}")
        if not any((page.title, page.text) == (other.title, other.text) for other in self.pages):
            self.pages.append(page)

    def reject(self, name: str, cause: str) -> None:
        self.problems.append(f"The example {shorten(name, 200)} is left out: {cause}.")

    @property
    def room(self) -> int:
        return MAX_EXAMPLES - len(self.pages) - len(self.urls)


def read_examples(argument: str) -> Examples:
    """Files, folders and URLs separated by commas. Nothing is fetched here."""
    examples = Examples()
    names = _names(argument)
    if not names:
        raise UserError("Give example pages, as in: -a examples=page.html,folder,https://host/page")
    for name, found in chain.from_iterable(map(_expand, names)):
        if isinstance(found, Unreadable):
            examples.reject(name, str(found))
        elif not examples.room:
            examples.problems.append(
                f"Only the first {MAX_EXAMPLES} examples are used: "
                f"{shorten(name, 200)} and those after it are left out."
            )
            break
        elif isinstance(found, Page):
            examples.add(name, found)
        elif found not in examples.urls:
            examples.urls.append(found)
    return examples


def _names(argument: str) -> list[str]:
    """Split at commas, but for those within a file's name or a URL's path."""
    pieces = re.split(r"[,\n]|[;\s](?=https?://)", argument)[: 10 * MAX_FILES]
    names: list[str] = []
    while pieces:
        joined = (",".join(pieces[:count]) for count in range(min(len(pieces), 5), 1, -1))
        piece = next(filter(_path, joined), pieces[0])
        del pieces[: piece.count(",") + 1]
        in_url = names and re.match(r"https?://[^/]+/", names[-1], re.IGNORECASE)
        if in_url and _continues_url(piece):
            names[-1] += f",{piece}"
        elif name := piece.strip().strip("\"'"):
            names.append(name)
    return list(dict.fromkeys(name if _path(name) else name.rstrip(",") for name in names))


def _continues_url(piece: str) -> bool:
    """As in /news/0,,1234,00.html or ?at=1.5,2.5. A mistyped file's name starts otherwise."""
    return not piece or (bool(re.match(r"[\d&=%-]|[^/.\s]*[=&]", piece)) and not _path(piece))


def _path(name: str) -> Path | None:
    # Path's own methods raise on a name that is too long, or on an unknown ~user.
    expanded = os.path.expanduser(name.strip())  # noqa: PTH111
    return Path(expanded) if os.path.exists(expanded) else None  # noqa: PTH110


def _expand(name: str) -> Iterator[tuple[str, Page | str | Unreadable]]:
    """Each example that this name stands for: a page, a URL, or the reason why it is neither."""
    path = _path(name)
    if path is None:
        url = None if _FILE_NAME.fullmatch(name) else user_url(name)
        yield name, url or Unreadable("there is no such file or folder, and it is no web address")
        return
    files = list(islice(_files(path), MAX_FILES)) if path.is_dir() else [path]
    if not files:
        yield name, Unreadable("the folder has no files")
    for file in files:
        try:
            yield from _read_file(file)
        except (Unreadable, UserError) as error:
            yield str(file), Unreadable(str(error).rstrip("."))
        except OSError as error:
            yield str(file), Unreadable((error.strerror or "it cannot be read").lower())


def _files(folder: Path) -> Iterator[Path]:
    for root, folders, names in os.walk(folder):
        # A browser saves page.html with its pictures and scripts in page_files.
        saved = {Path(name).stem + end for name in names for end in ("_files", "_arquivos")}
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in saved)
        paths = (Path(root, name) for name in sorted(names) if name[0] != ".")
        yield from filter(Path.is_file, paths)


def _read_file(path: Path) -> Iterator[tuple[str, Page | str]]:
    with path.open("rb") as file:
        body = file.read(MAX_BODY_BYTES + 1)
    if not body.strip():
        raise Unreadable("it is empty")
    if body.startswith(_OFFICE_STARTS):
        raise Unreadable("it is an office or zip file, so save it as text, HTML or PDF")
    if not body.startswith(b"%PDF-"):
        start = decode(body[:_CORPUS_BYTES])[0]
        if _EXTRACT_START.search(start[:2000]):
            for number, page in enumerate(_extracts(start), 1):
                yield f"{path}, extract {number}", page
            return
        if is_url_list(start):
            yield from ((url, url) for url in read_gold(path))
            return
    if len(body) > MAX_BODY_BYTES:
        raise Unreadable(f"it is over the limit of {MAX_BODY_BYTES // MIB} MiB")
    declared = {".html": "text/html", ".htm": "text/html", ".pdf": "application/pdf"}
    yield (
        str(path),
        read_document(
            parse_page(_FILE, body, {"content-type": declared.get(path.suffix.lower(), "")})
        ),
    )


def _extracts(corpus: str) -> Iterator[Page]:
    """CETENFolha's markup: <ext> holds a <t>itle, an <a>uthor and <p>aragraphs of <s>entences."""
    for extract in _EXTRACT_START.split(corpus)[1:]:
        extract = re.sub(r"(?is)<a>[^<]*</a>", " ", extract)
        titles = [_plain(title) for title in re.findall(r"(?is)<t>([^<]*)</t>", extract)]
        blocks = list(filter(None, map(_plain, re.split(r"(?i)</?(?:p|t|li)>", extract))))
        yield Page(_FILE, titles[0] if titles else "", blocks, titles)


def _plain(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[^<>]*>", " ", markup)).split())


def clipped(page: Page) -> Page:
    blocks, room = [], MAX_EXAMPLE_LENGTH
    for block in page.blocks:
        if room > 0:
            blocks.append(block[:room])
            room -= len(block) + 1
    kept = set(blocks)
    return Page(page.url, page.title, blocks, [line for line in page.headings if line in kept])
