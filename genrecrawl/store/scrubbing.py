"""Taking the URLs of purged pages out of what stays: links, logs, arguments and saved state."""

import json
import re
from html import unescape
from typing import Any

from genrecrawl.steering.scope import PURGED_URL, Purged
from genrecrawl.text.urls import from_user, normalise, with_route

# A URL ends where another begins, as in a list or in the address of an archived copy.
_REST = r"""(?:(?!https?:|\\[^/]|\]\(|[,;|](?:[\w-]+\.)+[a-z])[^\s"'<>`\x00-\x1f]){1,4000}"""
_ABSOLUTE = rf"https?:(?:\\?/){{2}}{_REST}"
_URL = re.compile(_ABSOLUTE, re.IGNORECASE | re.ASCII)
_URL_OR_HOST = re.compile(
    rf"{_ABSOLUTE}|(?<![\w./@-])(?=[\w-]{{1,63}}[.:]\w){_REST}", re.IGNORECASE | re.ASCII
)
_ATTRIBUTE = re.compile(
    r"""(\b(?:href|src|action)\s{0,9}=\s{0,9})("[^"]{1,4000}"|'[^']{1,4000}'|[^\s"'>]{1,4000})""",
    re.IGNORECASE | re.ASCII,
)
_BASE = re.compile(r"""<base\s[^<>]{0,99}?href\s*=\s*["']?([^\s"'>]*)""", re.IGNORECASE)
_CLOSERS = ".,;:!?)]}"


class Scrubber:
    """A URL within a text gives way to `PURGED_URL`, so that an `allow` list stays one.

    With `bare_hosts` it also finds those written without a scheme, as users and logs write them.
    """

    def __init__(self, purged: Purged, *, bare_hosts: bool = False) -> None:
        self._purged = purged
        self._sites = Purged(purged.rules)
        self._pattern = _URL_OR_HOST if bare_hosts else _URL

    def text(self, text: str) -> str:
        return self._pattern.sub(self._replace_url, text)

    def body(self, body: bytes, base: str | None = None) -> bytes:
        """With `base`, also the relative links of its markup."""
        text = body.decode(errors="surrogateescape")
        if base and (tag := _BASE.search(text)):  # it stays, as the other links depend on it
            base = normalise(unescape(tag[1]), base) or base
            parts = self._markup(text[: tag.start()], base), self._markup(text[tag.end() :], base)
            text = tag[0].join(parts)
        else:
            text = self._markup(text, base) if base else self.text(text)
        return text.encode(errors="surrogateescape")

    def _markup(self, markup: str, base: str) -> str:
        def replace_link(attribute: re.Match[str]) -> str:
            href = unescape(attribute[2].strip("\"'")).strip()
            url = with_route(normalise(href, base), href)
            is_purged = url and self._purged.covers(url)
            return f'{attribute[1]}"{PURGED_URL}"' if is_purged else attribute[0]

        return self.text(_ATTRIBUTE.sub(replace_link, markup))

    def json(self, stored: str | bytes) -> str | None:
        """The new JSON, or None if it needs no change."""
        value = json.loads(stored)
        scrubbed = self._value(value)
        return None if scrubbed == value else json.dumps(scrubbed)

    def _value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._value(one) for key, one in value.items() if self.text(key) == key}
        if isinstance(value, list):
            return [self._value(item) for item in value if not self._is_about_purged(item)]
        return self.text(value) if isinstance(value, str) else value

    def _is_about_purged(self, item: Any) -> bool:
        """A purged URL, or a record of one, such as a link or a search hit."""
        if isinstance(item, dict):
            item = item.get("url")
        elif isinstance(item, list) and item:
            item = item[0]
        return isinstance(item, str) and self.text(item) == PURGED_URL

    def _replace_url(self, match: re.Match[str]) -> str:
        written = match[0]
        bare = written.rstrip(_CLOSERS)
        purged = self._purged if "/" in bare else self._sites  # a host is not its home page
        # Its last marks may be the sentence's. "&copy=1" in plain text is no reference.
        for end in range(len(bare), min(len(written), len(bare) + 3) + 1):
            url = from_user(written[:end].replace("\\/", "/").replace("&amp;", "&"))
            if url and purged.covers(url):
                return PURGED_URL + written[end:]
        return written
