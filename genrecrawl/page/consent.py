"""Cookie notices, whoever made them."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from genrecrawl.page.layout import Layout

# Most lack their first letter, which may be a capital.
_COOKIES = ("ookie", "куки", "çerez", "Çerez", "väste", "iasteczk", "クッキー", "쿠키")
_TRACKING = re.compile(
    r"our partners|privac|tracking|datenschutz|personal(?:i[sz]| data)|advert|accept"
)
_ASKS = re.compile(
    r"\b(?:we|our partners|(?:this|our) (?:web ?)?site)\b[^.]{0,40}\b(?:use|store|set|place)s?\b"
    r"[^.]{0,30}cookies|(?:accept|allow|reject) (?:all )?cookies|use of cookies"
    r"|\b(?:usamos|utilizamos|utilisons|utilizziamo|używamy|используем|wir (?:verwenden|nutzen)"
    r"|(?:we|wij) gebruiken|(?:site|sitio|sito|web|seite|webseite|website|strona|сайт) (?:usa|utili"
    r"[sz]z?[ae]|verwendet|nutzt|gebruikt|maakt gebruik|używa|korzysta|использует))\b[^.]{0,40}"
    r"(?:cookie|куки)|(?:サイト|网站|網站|我们).{0,40}(?:cookie.{0,2}を使用|使用 ?cookie)"
)
_AGREES = re.compile(
    r"\b(?:a[ck]?[cz]e[pit]t?|agree|allow|got it|ok\b|zustimm|einverst|akkoord|hyväksy|godkänn"
    r"|kabul|прин|соглас)|同意|동의"
)
_LONGEST_NOTICE = 600
_MOST_BLOCKS = 8


def speaks_of_cookies(text: str) -> bool:
    return any(word in text for word in _COOKIES)


def is_notice(text: str, names: str) -> bool:
    """For a box named after cookies or consent, as are some of a bakery's or a clinic's."""
    if "cookie" in names:
        is_bar = re.search(r"consent|banner|notice|bar\b|law|popup|dialog", names)
        return bool(is_bar or _TRACKING.search(text) or _ASKS.search(text))
    return speaks_of_cookies(text) or bool(
        re.search("consent|gdpr|onetrust|didomi|usercentrics", names) and _TRACKING.search(text)
    )


def unnamed_notices(layout: Layout, in_content: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of blocks that mentions cookies and asks for consent."""
    blocks, boxes = layout.blocks, layout.boxes
    whole = "".join(blocks)
    for word in (word for word in _COOKIES if word in whole):
        for index in [n for n, text in enumerate(blocks) if word in text]:
            if len(blocks[index]) > _LONGEST_NOTICE:
                continue
            start, end, box = index, index + 1, boxes[layout.owners[index]]
            # Take in its heading and buttons, but no other paragraph.
            while (
                box.tag not in ("body", "main", "article") and box.end - box.start <= _MOST_BLOCKS
            ):
                if any(len(blocks[n]) > 60 and n != index for n in range(box.start, box.end)):
                    break
                start, end, box = box.start, box.end, boxes[box.parent]
            others = blocks[index + 1 : end]
            has_button = any(len(text) < 30 and _AGREES.search(text.lower()) for text in others)
            if has_button or (not in_content[index] and _ASKS.search(blocks[index].lower())):
                yield start, end
