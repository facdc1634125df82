"""The text of a user's file, whichever program saved it."""

import difflib
import re
from contextlib import suppress
from pathlib import Path

from genrecrawl.errors import UserError
from genrecrawl.page.charsets import decode_file
from genrecrawl.terminal import warn

MAX_FILE_BYTES = 50_000_000

_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # copied along with a snippet
_MOJIBAKE = re.compile("Ã[¡-¿]|â€|ï»¿")  # UTF-8 read as Windows-1252
_OWN_TO_CODE_PAGE = re.compile("[^\0-\x7f\xa0‘’“”„«»–—…•]")  # the rest is alike in Europe's
_OTHER_FORMATS = {
    b"PK\x03\x04": "an Excel, Word or zip file",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"{\\rtf": "rich text",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "compressed",
}


def read_text(path: str | Path, limit: int = MAX_FILE_BYTES) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends, as text with plain newlines."""
    data = _read_bytes(path, limit)
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise UserError(f"{path} is {kind}. Save it as plain text or CSV.")
    text, charset = decode_file(data)
    text = text.rstrip("\x00\x1a")
    if "\x00" in text:
        raise UserError(f"{path} is not text. Save it as plain text or CSV.")
    try:
        data.decode(charset)
    except UnicodeDecodeError as error:
        raise UserError(
            f"{path} is cut short, or in an old encoding. Save it again as UTF-8."
        ) from error
    if not text.strip():  # as a failed download or export leaves it
        raise UserError(f"{path} is empty. Is it the right file, and was it saved?")
    if charset == "cp1252" and _MOJIBAKE.search(text):
        raise UserError(f"{path} mixes two encodings. Mend its accents and save it as UTF-8.")
    if charset == "cp1252" and _OWN_TO_CODE_PAGE.search(text):
        # A few words do not tell Polish or Russian bytes from Western ones; only their writer can.
        warn(
            f"{path} is not UTF-8, so its letters are taken for Western European (Windows-1252). "
            "If they are not, save it as UTF-8."
        )
    # Files joined with `cat` have byte-order marks in the middle too.
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    return _CODE_FENCE.sub("", text) if "```" in text else text


def shorten(text: str, length: int = 60) -> str:
    """A piece of the user's text that fits in a message."""
    return text if len(text) <= length else text[: length - 1] + "…"


def _read_bytes(path: str | Path, limit: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError as error:
        raise UserError(f"There is no file {path}. {_nearest_file(Path(path))}") from error
    except IsADirectoryError as error:
        raise UserError(f"{path} is a folder. Name a file in it.") from error
    except (OSError, ValueError, RuntimeError) as error:  # the last two: a NUL, an unknown ~user
        cause = getattr(error, "strerror", error)
        raise UserError(f"Cannot read {shorten(str(path), 200)}: {cause}.") from error
    if len(data) > limit:
        raise UserError(f"{path} is over the limit of {limit / 1e6:g} MB. Is it the right file?")
    return data


def _nearest_file(path: Path) -> str:
    with suppress(OSError):
        names = [entry.name for entry in path.parent.iterdir()]
        if nearest := difflib.get_close_matches(path.name, names, n=1, cutoff=0.8):
            return f"Did you mean {path.with_name(nearest[0])}?"
    return "Check the path."
