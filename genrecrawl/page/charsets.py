"""Bytes to text, for pages and users' files alike.

chardet does it because it checks a page's declaration against the bytes. w3lib believes any
declaration; charset-normalizer, uchardet and UnicodeDammit misread short Windows-1252 or UTF-16.
A body has one charset: UTF-8 with a stray byte in it is taken for a legacy one.
"""

from collections.abc import Sequence

import chardet
from w3lib.encoding import http_content_type_encoding

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What browsers read. With chardet's whole list, short Western text passes for DOS code pages.
_LEGACY = (
    *(f"cp{number}" for number in (*range(1250, 1259), 874, 932, 949)),
    *(f"iso8859-{number}" for number in (1, 2, 5, 7, 9, 15)),
    *("koi8-r", "koi8-u", "shift_jis_2004", "euc_jis_2004", "iso2022_jp_2", "euc_kr"),
    *("gb18030", "big5hkscs"),
)
# chardet's `prefer_superset` would also turn ISO-8859-2 into Windows-1250, which is none.
_AS_IN_BROWSERS = {"ascii": "utf-8", "iso8859-1": "cp1252", "iso8859-9": "cp1254"}


def decode(body: bytes, content_type: str = "", legacy: Sequence[str] = _LEGACY) -> tuple[str, str]:
    """The text and its charset, which is one of Unicode's or of `legacy`."""
    declared = http_content_type_encoding(content_type)
    # Servers send UTF-8 or Latin-1 by default. Any other charset was somebody's choice.
    if declared and declared in legacy and declared != "cp1252":
        legacy = (declared, "cp1252")
    found = chardet.detect(
        body,
        max_bytes=len(body) + 1,
        include_encodings=(*_UNICODE, *legacy),
        compat_names=False,
    )
    charset = found["encoding"] or "utf-8"  # None for binary data
    charset = _AS_IN_BROWSERS.get(charset, charset)
    return body.decode(charset, "replace"), charset


def to_utf8(body: bytes, content_type: str = "") -> tuple[bytes, str]:
    """The body as valid UTF-8, and the charset that it had."""
    text, charset = decode(body, content_type)
    return text.encode(), charset
