"""The process that reads PDFs for `pdf`.

In: a line with a length and a time limit, then that many bytes. Out: a line of JSON for the
metadata, one for each page, and one with "end", which says why there may have been no text.
"""

import faulthandler
import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError, PyPdfError

from genrecrawl.limits import MAX_LINKS, MAX_PDF_MEMORY_BYTES, MAX_PDF_PAGES, MAX_TEXT_LENGTH

# On damaged files pypdf raises these built-in errors as well as its own.
_DAMAGE = (
    *(PyPdfError, DependencyError, ArithmeticError, AssertionError, AttributeError),
    *(LookupError, RuntimeError, TypeError, ValueError),
)
_NO_TITLE = re.compile(r"untitled|unknown|microsoft \w+ - .*|.*\.(?:docx?|dvi|tex|pdf|ps)", re.I)
_UNWRITABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\u00ad]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-\n(?=[a-zà-ÿ])")
_NO_TEXT = "PDF without text"  # the cause, should none be found and nothing go wrong


def serve() -> None:
    _limit_memory()
    while request := sys.stdin.buffer.readline():
        length, seconds = request.split()
        body = sys.stdin.buffer.read(int(length))
        faulthandler.dump_traceback_later(float(seconds), exit=True)  # works inside C code too
        for part in _parts(body):
            print(json.dumps(part), flush=True)
        faulthandler.cancel_dump_traceback_later()


def _limit_memory() -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has the limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_PDF_MEMORY_BYTES, MAX_PDF_MEMORY_BYTES))


def _parts(body: bytes) -> Iterator[dict[str, Any]]:
    ending, length, is_whole = _NO_TEXT, 0, False
    try:
        reader = PdfReader(io.BytesIO(body))
        yield {"meta": _metadata(reader)}
        for page in islice(reader.pages, MAX_PDF_PAGES):
            sizes = _TextBySize()
            try:
                text = page.extract_text(visitor_text=None if length else sizes.add)
                text = text[: MAX_TEXT_LENGTH - length]
                yield {"meta": {"heading": sizes.heading()}}
            except LimitReachedError:
                ending, text = "PDF past the limit of time or memory", ""
            except _DAMAGE:
                ending, text = "broken PDF", ""
            yield {"blocks": _lines(text), "links": list(islice(_links(page), MAX_LINKS))}
            length += len(text)
            if length >= MAX_TEXT_LENGTH:
                break
        is_whole = length < MAX_TEXT_LENGTH and len(reader.pages) <= MAX_PDF_PAGES
    except FileNotDecryptedError:
        ending = "PDF with a password"
    except _DAMAGE:
        ending = "broken PDF"
    yield {"end": ending, "is_whole": is_whole and ending == _NO_TEXT}


def _metadata(reader: PdfReader) -> dict[str, str]:
    """From the information dictionary, or else from XMP, which replaces it in PDF 2.0."""
    declared: list[tuple[str, Any]] = []
    with suppress(*_DAMAGE):
        info: Any = reader.metadata
        declared += [("title", info.title), ("author", info.author)]
        declared.append(("created", info.creation_date_raw))
    with suppress(*_DAMAGE):
        xmp: Any = reader.xmp_metadata
        declared += [("title", title) for title in (xmp.dc_title or {}).values()]
        declared.append(("author", "; ".join(xmp.dc_creator or ())))
        declared.append(("created", xmp.xmp_create_date.isoformat()))
    return {
        name: line
        for name, value in reversed(declared)
        if isinstance(value, str) and (line := _one_line(value)) and not _NO_TITLE.fullmatch(line)
    }


class _TextBySize:
    def __init__(self) -> None:
        self._pieces: list[tuple[int, str]] = []

    def add(self, text: str, page_matrix: Any, matrix: Any, _: Any, size: float) -> None:
        if text.strip() and abs(matrix[1]) < abs(matrix[0]):  # not a stamp along the margin
            self._pieces.append((round(abs(size * matrix[3] * page_matrix[3])), text))

    def heading(self) -> str:
        """The first run of the largest type, if that is not the type of most text."""
        runs = [
            (size, _one_line("\n".join(text.strip() for _, text in run)))
            for size, run in groupby(self._pieces, key=itemgetter(0))
        ]
        largest, heading = max(
            (r for r in runs if len(r[1]) > 3), key=itemgetter(0), default=(0, "")
        )
        smaller = sum(len(text) for size, text in runs if size < largest)
        return heading if smaller > len(heading) else ""


def _one_line(text: str) -> str:
    return " ".join(_lines(text))


def _lines(text: str) -> list[str]:
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _BROKEN_WORD.sub("", _UNWRITABLE.sub("", text))
    return [" ".join(words) for words in map(str.split, text.splitlines()) if words]


def _links(page: PageObject) -> Iterator[str]:
    with suppress(*_DAMAGE):
        for annotation in page.annotations or ():
            with suppress(*_DAMAGE):
                href = annotation.get_object()["/A"]["/URI"]
                yield href.decode("utf-8", "replace") if isinstance(href, bytes) else str(href)


if __name__ == "__main__":
    serve()
