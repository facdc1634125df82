"""Bytes to text.

w3lib names the charset as a browser does: by the byte order mark, the header, the markup, and
else the bytes. Detectors that overrule a declaration (chardet, charset-normalizer, uchardet) take
UTF-8 with one stray byte for a legacy charset. `benchmarks/charsets.py` compares them.
"""

import codecs

from w3lib.encoding import html_encoding


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("as-windows-1252", _as_windows_1252)
# Servers and templates declare these two by default, and mix them. So one codec reads both.
_CODECS = dict.fromkeys(["utf-8", "cp1252"], ("utf-8", "as-windows-1252"))
_OF_FILES = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(body: bytes, content_type: str = "") -> tuple[str, str]:
    """A page's text and its charset."""
    charset = html_encoding(content_type, body)
    return body.decode(*_CODECS.get(charset, (charset, "replace"))).removeprefix("\ufeff"), charset


def decode_file(data: bytes) -> tuple[str, str]:
    """The same for a file that a user saved, which declares nothing: Unicode or Windows-1252."""
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_OF_FILES, compat_names=False
    )["encoding"]
    charset = "utf-8" if found in (None, "ascii") else str(found)  # None for binary data
    return data.decode(charset, "replace"), charset


def to_utf8(body: bytes, content_type: str = "") -> tuple[bytes, str]:
    """The body as valid UTF-8, and the charset that it had."""
    text, charset = decode(body, content_type)
    return text.encode(), charset
