"""One archive file of any format, here or on a server, and what went wrong in reading it."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from genrecrawl.terminal import counted
from genrecrawl.text.urls import without_secrets
from genrecrawl.warc.download import Download, NotAsked, Refusals
from genrecrawl.warc.reader import Capture, WarcReader
from genrecrawl.warc.records import looks_like_warc
from genrecrawl.warc.remote import StoredObject, is_http, is_remote, public_name

_WARC_SUFFIXES = tuple(
    kind + packing for kind in (".warc", ".wet") for packing in ("", ".gz", ".zst", ".zstd")
)
SUFFIXES = (*_WARC_SUFFIXES, ".wacz")


def open_file(address: str, refusals: Refusals | None = None) -> tuple[BinaryIO, int | None]:
    """A local or remote file, and its size if that is known."""
    if not is_remote(address):
        return Path(address).open("rb"), Path(address).stat().st_size
    file = Download(address, refusals) if is_http(address) else StoredObject(address)
    return io.BufferedReader(file, 64 * 1024), file.size


def cause_of(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "no such file"
    return without_secrets(error.strerror or str(error))


class Archive:
    """A WARC, WET or WACZ file. Its bytes tell the format, whatever its name."""

    def __init__(self, address: str) -> None:
        self.address = address  # may hold a password or a signature
        self.name = public_name(address)
        self.size: int | None = None
        self.position = 0  # how many of its bytes are read
        self.records = 0  # that were read
        self.damaged = 0  # records that were skipped
        self.misaddressed = 0  # records whose URL is not valid
        self.failure = ""  # why it could not be read to its end; a sentence about the file
        self.was_asked_for = True  # unless its server had turned the job away

    def __repr__(self) -> str:
        """datatrove logs each step's attributes by this."""
        return self.name

    @property
    def problem(self) -> str:
        """Why some of its pages may be missing, if so."""
        damage = self.damaged and f"has {counted(self.damaged, 'damaged record')}"
        return self.failure or damage or ""

    def responses(
        self, refusals: Refusals | None = None, *, site_files: bool = False
    ) -> Iterator[Capture]:
        """All that can be read. A fault of the file raises nothing: see `problem` afterwards."""
        self.position = self.records = self.damaged = self.misaddressed = 0
        self.failure, self.was_asked_for = "", True
        try:
            file, self.size = open_file(self.address, refusals)
            with file:
                for response in self._responses(file, site_files):
                    self.position = file.tell()
                    yield response
                self.position = self.size or file.tell()
        except OSError as error:
            self.was_asked_for = not isinstance(error, NotAsked)
            self.failure = f"cannot be read: {cause_of(error)}"
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
            self.failure = "is a damaged WACZ file"
        if self.failure and self.records:
            self.failure += f" ({counted(self.records, 'record')} read)"

    def _responses(self, file: BinaryIO, site_files: bool) -> Iterator[Capture]:
        for stream in self._warc_files(file):
            reader = WarcReader(stream)
            try:
                yield from reader.responses(site_files=site_files)
            finally:
                self.records += reader.records
                self.damaged += reader.damaged
                self.misaddressed += reader.misaddressed
            if reader.ends_early:
                self.failure = "ends early, or is damaged to its end"
        if not self.records and self.size == 0:
            self.failure = "is empty, not a WARC file"
        elif not self.records:
            self.failure = "is not a WARC file, or is damaged throughout"

    def _warc_files(self, file: BinaryIO) -> Iterator[BinaryIO]:
        is_zip = file.read(4) == b"PK\x03\x04"
        file.seek(0)
        if is_zip:
            with zipfile.ZipFile(file) as package:
                for member in package.infolist():
                    if member.filename.lower().endswith(_WARC_SUFFIXES):
                        if member.flag_bits & 1:
                            raise OSError("it is encrypted")
                        with package.open(member) as stream:
                            yield cast(BinaryIO, stream)
        # A large file of another kind is refused at once, where that costs no second request.
        elif is_remote(self.address) or looks_like_warc(file):
            file.seek(0)
            yield file
