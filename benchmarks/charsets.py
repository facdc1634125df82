"""How many pages each library decodes rightly, when they are re-encoded and declared wrongly.

Run: python -m benchmarks.charsets
"""

import re
import time
from collections import Counter, defaultdict

import cchardet
import chardet
import charset_normalizer
from w3lib.encoding import html_to_unicode

from benchmarks.common import print_table
from benchmarks.held_out import labelled_pages
from genrecrawl.page.charsets import decode

LEGACY = {
    **dict.fromkeys(["en", "de", "fr", "es", "pt", "it", "nl"], "cp1252"),
    "pl": "iso-8859-2",
    "cs": "cp1250",
    "tr": "cp1254",
    "el": "cp1253",
    "ru": "cp1251",
    "ja": "shift_jis",
    "zh": "gbk",
    "ko": "euc-kr",
}
PAGES_A_LANGUAGE, LARGEST_PAGE = 3, 150_000


def by_detector(detect):
    return lambda body, _: body.decode(detect(body)["encoding"] or "utf-8", "replace")


DECODERS = {
    "Ours": lambda body, content_type: decode(body, content_type)[0],
    "w3lib": lambda body, content_type: html_to_unicode(content_type, body)[1],
    "chardet": by_detector(lambda body: chardet.detect(body, max_bytes=len(body) + 1)),
    "charset-normalizer": by_detector(charset_normalizer.detect),
    "faust-cchardet": by_detector(cchardet.detect),
}


def cases() -> dict[str, list[tuple[bytes, str, str]]]:
    """By the sort of case: a body, its Content-Type and the text with which it must start."""
    found, seen = defaultdict(list), Counter()
    for page, row in labelled_pages():
        markup, legacy = page.tree.raw_html, LEGACY.get(row["language"])
        if not legacy or len(markup) > LARGEST_PAGE or seen[row["language"]] >= PAGES_A_LANGUAGE:
            continue
        text = re.sub(r"(?i)<meta[^>]*charset[^>]*>|<\?xml[^>]*>", "", markup.decode())
        text = text.encode(legacy, "xmlcharrefreplace").decode(legacy)
        if text.isascii():
            continue
        seen[row["language"]] += 1
        for name, actual, declared, tail in (
            ("UTF-8", "utf-8", "utf-8", b""),
            ("A bad byte", "utf-8", "utf-8", b"<!-- \xe9 -->"),
            ("Said to be Latin-1", "utf-8", "latin1", b""),
            ("Legacy", legacy, legacy, b""),
            ("Undeclared", legacy, "", b""),
            ("Said to be UTF-8", legacy, "utf-8", b""),
        ):
            found[name].append((text.encode(actual) + tail, f"text/html; charset={declared}", text))
    return found


def main() -> None:
    known, rows = cases(), []
    for name, decoder in DECODERS.items():
        right = [
            sum(decoder(body, header).startswith(text) for body, header, text in group)
            for group in known.values()
        ]
        start = time.process_time()
        for body, header, _ in known["UTF-8"]:
            decoder(body, header)
        cost = (time.process_time() - start) / len(known["UTF-8"])
        rows.append([name, *map(str, right), f"{cost * 1000:.2f}"])
    print_table([f"Of {len(known['UTF-8'])} pages", *known, "ms for UTF-8"], rows)


if __name__ == "__main__":
    main()
