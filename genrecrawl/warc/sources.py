"""From the files, folders, globs, URLs and lists that a user names to the archives they mean."""

import glob
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from os.path import expanduser, realpath
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from genrecrawl.errors import UserError
from genrecrawl.page.charsets import decode_file
from genrecrawl.text.urls import origin_of, without_secrets
from genrecrawl.want.text import MAX_FILE_BYTES, shorten
from genrecrawl.warc.archive import SUFFIXES, Archive, cause_of, open_file
from genrecrawl.warc.remote import as_os_error, filesystem, is_http, is_remote, public_name

Sources = str | Path | Iterable[str | Path]

_LIST_SUFFIXES = (".paths", ".paths.gz", ".txt")
_COMMON_CRAWL = "https://data.commoncrawl.org/"
_DEEPEST = 16  # slashes in a URL; a folder on a server may hold itself
_CURE = "Name .warc, .warc.gz, .warc.zst, .wacz or .wet.gz files."


def find_archives(sources: Sources, base: str | None = None) -> list[Archive]:
    """Each archive once, by a URL or an absolute path. `base` goes before the paths of a list.

    One that is missing is still listed, for its reader to report, unless all are.
    """
    named = [sources] if isinstance(sources, str | Path) else sources
    by_target: dict[str, str] = {}
    for source in map(str, named):
        name = public_name(source)
        try:
            found = list(_expand(source, base))
        except OSError as error:
            raise UserError(f"Cannot read {name}: {cause_of(error)}.") from None
        except ValueError as error:  # a malformed URL, or a name that the locale cannot spell
            raise UserError(f"Cannot read {name}: {without_secrets(str(error))}.") from None
        if not found:
            raise UserError(f"Found no archive in {name}. {_CURE}")
        for address in found:
            by_target.setdefault(address if is_remote(address) else realpath(address), address)
    archives = list(by_target.values())
    if not any(is_remote(archive) or Path(archive).is_file() for archive in archives):
        raise UserError(f"There is no file {next(iter(archives), 'to read')}. {_CURE}")
    return _named_apart(list(map(Archive, archives)))


def file_name(address: str) -> str:
    path = unquote(urlsplit(address).path) if is_http(address) else address
    return Path(path).name


def local_size(address: str) -> int | None:
    path = Path(address)
    return None if is_remote(address) or not path.is_file() else path.stat().st_size


def _named_apart(archives: list[Archive]) -> list[Archive]:
    """A token may be all that tells two files apart."""
    uses: Counter[str] = Counter()
    for archive in sorted(archives, key=lambda archive: archive.address):
        uses[archive.name] += 1
        if uses[archive.name] > 1:
            archive.name += f"#{uses[archive.name]}"
    return archives


def _expand(source: str, base: str | None) -> Iterator[str]:
    source = source.removeprefix("file://")
    for address in _remote_files(source) if is_remote(source) else _local_files(source):
        if file_name(address).lower().endswith(_LIST_SUFFIXES):
            yield from _listed(address, base)
        else:
            yield address


def _local_files(source: str) -> Iterator[str]:
    path = Path(expanduser(source))  # noqa: PTH111 (Path's raises for an unknown user)
    if path.is_dir():
        inside = (_absolute(file) for file in path.rglob("*") if not file.is_dir())
        yield from _archives_among(inside)
    elif path.exists() or not glob.has_magic(source):
        yield _absolute(path)
    else:
        matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207 (it may be absolute)
        yield from _wanted_matches([file for match in matches for file in _local_files(match)])


def _absolute(path: Path) -> str:
    """A link keeps its own name, as caches link to files that have no telling one."""
    return str(path.parent.resolve() / path.name)


def _remote_files(source: str) -> list[str]:
    if is_http(source):
        if "*" in urlsplit(source).path:
            return _wanted_matches(sorted(_web_matches(source)))
        return _archives_among(_index(source)) if source.endswith("/") else [source]
    files = filesystem(source)
    with as_os_error():
        if glob.has_magic(source):
            return _wanted_matches(sorted(map(files.unstrip_protocol, files.glob(source))))
        if source.lower().endswith((*SUFFIXES, *_LIST_SUFFIXES)) or files.isfile(source):
            return [source]
        return _archives_among(map(files.unstrip_protocol, files.find(source)))


def _web_matches(pattern: str) -> Iterator[str]:
    """Each part of the path with a `*` is looked up in the index page of its folder."""
    if "*" not in urlsplit(pattern).path:
        yield pattern
        return
    folder = pattern[: pattern.rindex("/", 0, pattern.index("*", len(origin_of(pattern)))) + 1]
    part, slash, rest = pattern.removeprefix(folder).partition("/")
    if part == "**" and slash:  # it also stands for no folder
        yield from _web_matches(folder + rest)
        rest = f"**/{rest}"
    for link in _index(folder):
        if link.endswith("/") == bool(slash) and fnmatchcase(file_name(link), part):
            if not slash:
                yield link
            elif link.startswith(folder) and "*" not in link and link.count("/") < _DEEPEST:
                yield from _web_matches(link + rest)


def _index(folder: str) -> set[str]:
    """A server's folder is the links of its index page."""
    links = LexborHTMLParser(_content(folder)).css("a[href]")
    return {urljoin(folder, link.attrs.sget("href")).partition("#")[0] for link in links} - {folder}


def _archives_among(files: Iterable[str]) -> list[str]:
    names = ((file, file_name(file).lower()) for file in files)
    # macOS leaves a "._" file beside each file that it copies.
    return sorted(file for file, name in names if name.endswith(SUFFIXES) and name[:2] != "._")


def _wanted_matches(files: list[str]) -> list[str]:
    """`crawl/*` does not mean the indexes and notes beside the archives."""
    return _archives_among(files) or files


def _listed(address: str, base: str | None) -> Iterator[str]:
    """Common Crawl's lists give each path from the root of its bucket, which holds the list too."""
    folder = urljoin(address, ".") if is_http(address) else address.rpartition("/")[0] + "/"
    for line in _lines(address):
        if is_remote(line):
            if not is_http(line):
                filesystem(line)  # refuses an unknown scheme
            yield line
            continue
        root, inside, _ = folder.rpartition(f"/{line.partition('/')[0]}/")
        root = base or (root if inside else folder)
        if is_remote(root):
            yield f"{root.rstrip('/')}/{line.lstrip('/')}"
        elif base or inside or not line.startswith("crawl-data/") or Path(root, line).exists():
            beside = Path(folder, line)
            yield _absolute(beside if not base and beside.exists() else Path(root, line))
        else:
            raise UserError(
                f"{public_name(address)} lists {shorten(line)}, which is not here. "
                f"Say where it is, as with --base {_COMMON_CRAWL}"
            )


def _lines(address: str) -> list[str]:
    text = decode_file(_content(address))[0].replace("\ufeff", "").rstrip("\0\x1a")
    lines = [line.strip().strip("\"'") for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    for line in lines:
        if "\0" in line or not line.partition("?")[0].lower().endswith((*SUFFIXES, ".gz")):
            name, shown = public_name(address), shorten(without_secrets(line))
            raise UserError(f"{name} lists {shown!r}, which is no archive. {_CURE}")
    return lines


def _content(address: str) -> bytes:
    name = public_name(address)
    with open_file(address)[0] as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UserError(f"{name} is damaged. Download it again.") from error
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{name} is over the limit of {MAX_FILE_BYTES / 1e6:g} MB for a list.")
    return data
