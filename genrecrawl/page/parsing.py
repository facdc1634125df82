"""From a response's bytes to a Document: HTML, PDF or plain text."""

import re
from collections.abc import Mapping
from functools import lru_cache

from genrecrawl.limits import MAX_MARKUP_BYTES, MAX_TEXT_LENGTH, MAX_TITLE_LENGTH, Unreadable
from genrecrawl.page.charsets import decode, to_utf8
from genrecrawl.page.document import Document
from genrecrawl.page.pdf import parse_pdf
from genrecrawl.page.record import Page

__all__ = ["HTML", "Unreadable", "is_readable_type", "media_type_of", "parse_page"]

HTML, PDF, TEXT = "text/html", "application/pdf", "text/plain"

_DECLARED = {
    HTML: HTML,
    "application/xhtml+xml": HTML,
    PDF: PDF,
    "application/x-pdf": PDF,
    TEXT: TEXT,
    "text/markdown": TEXT,
}
# What servers say when they do not know, or want the browser to save the file.
_VAGUE = re.compile(r"[^/]*|\*/\*|.*/(?:octet-stream|unknown|(?:x-|force-)?download|binary)")
_HTML_START = re.compile(rb"\W*?<(?:!doctype html|html|head|body|title)\b", re.IGNORECASE)
_XML_PROLOG = re.compile(rb"<\?xml[^>]*>|<!--.*?-->", re.DOTALL)
_ANY_TAG = re.compile(rb"</?(?:a|p|div|h[1-6]|br|table|meta|script)[\s>]", re.IGNORECASE)
_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
_SNIFFED_BYTES = 1024


def is_readable_type(content_type: str) -> bool:
    """Whether a body of this type is worth downloading. A vague type is: its bytes decide."""
    declared = _essence(content_type)
    return declared in _DECLARED or _VAGUE.fullmatch(declared) is not None


def media_type_of(body: bytes, content_type: str) -> str:
    """HTML, PDF or TEXT, by the bytes where they are plain and else by the header."""
    declared = _essence(content_type)
    start = body[:_SNIFFED_BYTES]
    if start.lstrip().startswith(b"%PDF-"):
        return PDF
    if not is_readable_type(declared):
        raise Unreadable(f"unsupported type {declared[:60]}")
    if not body or body.isspace():
        raise Unreadable("empty body")
    kind = _DECLARED.get(declared)
    if b"\0" in start and decode(start, content_type)[1].startswith("utf-16"):
        start = start.replace(b"\0", b"")
    if _HTML_START.match(start) or _HTML_START.match(_XML_PROLOG.sub(b"", start)):
        return HTML
    if kind == PDF or (kind is None and b"%PDF-" in start):
        return PDF
    is_binary = len(start.translate(None, _CONTROLS)) < 0.95 * len(start)
    if kind != TEXT and _ANY_TAG.search(start):
        return HTML
    if is_binary:
        raise Unreadable("binary data")
    return kind or TEXT


def parse_page(
    url: str,
    body: bytes,
    headers: Mapping[str, str],
    *,
    address: str | None = None,
) -> Document:
    """Read the body that came from the normalised `url`, or raise `Unreadable`.

    Links are resolved against `address`, the URL as it was requested, if that is given.
    """
    headers = {name.lower(): value for name, value in headers.items()}
    content_type = headers.get("content-type", "")
    media_type = media_type_of(body, content_type)
    if media_type == PDF:
        page, meta = parse_pdf(url, body)
        document = Document.without_markup(page, headers)
        document.meta = meta
        return document
    is_cut = len(body) > MAX_MARKUP_BYTES
    utf8, charset = to_utf8(body[:MAX_MARKUP_BYTES], content_type)
    if media_type == TEXT:
        return Document.without_markup(_parse_text(url, utf8.decode(), is_cut), headers)
    if utf8.startswith(b"<!--") and b"-->" not in utf8:
        raise Unreadable("empty body")
    return Document(url, utf8, headers, address, charset, is_cut)


@lru_cache(maxsize=64)
def _essence(content_type: str) -> str:
    return re.split(r"[;,\s]", content_type.strip(), maxsplit=1)[0].strip("\"'").lower()


def _parse_text(url: str, text: str, is_cut: bool) -> Page:
    is_cut = is_cut or len(text) > MAX_TEXT_LENGTH
    text = "\n".join(map(str.strip, text[:MAX_TEXT_LENGTH].replace("\0", "").splitlines())).strip()
    paragraphs = text.split("\n\n" if "\n\n" in text else "\n")  # WET files have no blank lines
    blocks = [" ".join(words) for words in map(str.split, paragraphs) if words]
    title = " ".join(text.partition("\n")[0].split())
    return Page(url, title[:MAX_TITLE_LENGTH], blocks, media_type=TEXT, truncated=is_cut)
