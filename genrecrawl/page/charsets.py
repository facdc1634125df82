"""Bytes to text.

w3lib names the charset as a browser does: by the byte order mark, the header, the markup, and
else the bytes. Declarations are often wrong, so bytes that are UTF-8 are read as that, and chardet
checks the few others. Asked about every page, it would take UTF-8 with one stray byte for a legacy
charset. `benchmarks/charsets.py` compares them.
"""

import codecs

from w3lib.encoding import html_encoding


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("as-windows-1252", _as_windows_1252)
_DEFAULTS = ("utf-8", "cp1252")  # servers and templates declare these unasked, and mix them
_LOOKS_LIKE_ASCII = ("utf-16", "utf-32", "iso2022", "hz")
# What browsers read. With chardet's whole list, short Western text passes for DOS code pages.
_NOT_LATIN = (
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "koi8-r", "koi8-u"),
    *("euc_jis_2004", "gb18030", "big5hkscs"),
)
_OTHER_LATIN = ("cp1250", "cp1254", "cp1257", "iso8859-2")  # too like cp1252 to overrule it
_FEW_STRAY_BYTES = 8  # too few to tell a charset by
_OF_FILES = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(body: bytes, content_type: str = "") -> tuple[str, str]:
    """A page's text and its charset."""
    utf8, charset = to_utf8(body, content_type)
    return utf8.decode(), charset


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
    charset = html_encoding(content_type, body)
    if not charset.startswith(_LOOKS_LIKE_ASCII):
        body = body.removeprefix(codecs.BOM_UTF8)
        try:
            body.decode()
        except UnicodeDecodeError:
            charset = _checked(charset, body)
        else:
            return body, charset
    codec = ("utf-8", "as-windows-1252") if charset in _DEFAULTS else (charset, "replace")
    return body.decode(*codec).removeprefix("\ufeff").encode(), charset


def _checked(declared: str, body: bytes) -> str:
    """The charset of a body that is not all UTF-8."""
    text = body.decode(errors="ignore")
    stray, beyond_ascii = (
        len(body) - len(text.encode()),
        len(text) - len(text.encode("ascii", "ignore")),
    )
    if beyond_ascii > stray:
        return "utf-8"
    if stray < _FEW_STRAY_BYTES or declared not in _DEFAULTS:
        return declared
    import chardet

    choices = ("cp1252", *_NOT_LATIN, *_OTHER_LATIN * (declared == "utf-8"))
    found = chardet.detect(
        body, max_bytes=len(body) + 1, include_encodings=choices, compat_names=False
    )
    return found["encoding"] or declared
