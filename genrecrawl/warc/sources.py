"""From the files, folders, globs, URLs and lists that a user names to the archives they mean."""

import glob
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from os.path import expanduser, realpath
from pathlib import Path
from urllib.parse import unquote, urlsplit

from genrecrawl.errors import UserError
from genrecrawl.page.charsets import decode
from genrecrawl.want.text import MAX_FILE_BYTES, shorten
from genrecrawl.warc.archive import SUFFIXES, cause_of, open_file
from genrecrawl.warc.remote import as_os_error, filesystem, is_http, is_remote

Sources = str | Path | Iterable[str | Path]

_LIST_SUFFIXES = (".paths", ".paths.gz", ".txt")
_COMMON_CRAWL = "https://data.commoncrawl.org/"
_CURE = "Name .warc, .warc.gz, .warc.zst, .wacz or .wet.gz files."


def find_archives(sources: Sources, base: str | None = None) -> list[str]:
    """Each archive once, as a URL or an absolute path. `base` goes before the paths of a list.

    One that is missing is still listed, for its reader to report, unless all are.
    """
    named = [sources] if isinstance(sources, str | Path) else sources
    by_target: dict[str, str] = {}
    for source in map(str, named):
        try:
            found = list(_expand(source, base))
        except OSError as error:
            raise UserError(f"Cannot read {source}: {cause_of(error)}.") from error
        except ValueError as error:  # a malformed URL, or a name that the locale cannot spell
            raise UserError(f"Cannot read {source}: {error}.") from error
        if not found:
            raise UserError(f"Found no archive in {source}. {_CURE}")
        for address in found:
            by_target.setdefault(address if is_remote(address) else realpath(address), address)
    archives = list(by_target.values())
    if not any(is_remote(archive) or Path(archive).is_file() for archive in archives):
        raise UserError(f"There is no file {next(iter(archives), 'to read')}. {_CURE}")
    return archives


def file_name(address: str) -> str:
    path = unquote(urlsplit(address).path) if is_http(address) else address
    return Path(path).name


def local_size(address: str) -> int | None:
    path = Path(address)
    return None if is_remote(address) or not path.is_file() else path.stat().st_size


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
    files = filesystem(source)
    with as_os_error():
        if is_http(source):  # a server's folder is the links of its index page
            if "*" in urlsplit(source).path:
                return _wanted_matches(sorted(files.glob(source)))
            is_folder = source.endswith("/")
            return _archives_among(files.ls(source, detail=False)) if is_folder else [source]
        if glob.has_magic(source):
            return _wanted_matches(sorted(map(files.unstrip_protocol, files.glob(source))))
        if source.lower().endswith((*SUFFIXES, *_LIST_SUFFIXES)) or files.isfile(source):
            return [source]
        return _archives_among(map(files.unstrip_protocol, files.find(source)))


def _archives_among(files: Iterable[str]) -> list[str]:
    names = ((file, file_name(file).lower()) for file in files)
    # macOS leaves a "._" file beside each file that it copies.
    return sorted(file for file, name in names if name.endswith(SUFFIXES) and name[:2] != "._")


def _wanted_matches(files: list[str]) -> list[str]:
    """`crawl/*` does not mean the indexes and notes beside the archives."""
    return _archives_among(files) or files


def _listed(address: str, base: str | None) -> Iterator[str]:
    """Common Crawl's lists give each path from the root of its bucket, which holds the list too."""
    folder = address.rpartition("/")[0] + "/"
    for line in _lines(address):
        if is_remote(line):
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
                f"{address} lists {shorten(line)}, which is not here. "
                f"Say where it is, as with --base {_COMMON_CRAWL}"
            )


def _lines(address: str) -> list[str]:
    with open_file(address)[0] as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UserError(f"{address} is damaged. Download it again.") from error
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{address} is over the limit of {MAX_FILE_BYTES / 1e6:g} MB for a list.")
    text = decode(data, legacy=["cp1252"])[0].replace("\ufeff", "").rstrip("\0\x1a")
    lines = [line.strip().strip("\"'") for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    for line in lines:
        if "\0" in line or not line.partition("?")[0].lower().endswith((*SUFFIXES, ".gz")):
            raise UserError(f"{address} lists {shorten(line)!r}, which is no archive. {_CURE}")
    return lines
