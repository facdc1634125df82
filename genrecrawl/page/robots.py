"""A site's robots.txt (RFC 9309), read as its author meant it."""

import re

from protego import Protego

from genrecrawl.page.charsets import decode, decode_file

MAX_ROBOTS_BYTES = 1024 * 1024  # the RFC asks for 500 KiB at least

_AGENT_LINE = re.compile(r"^([ \t]*user-?agent[ \t]*:[ \t]*)([\w-]+)[^\n#]*", re.I | re.M)
_DELAY_LINE = re.compile(r"^([ \t]*crawl-delay[ \t]*:[ \t]*)(\d+)(?:[.,](\d+))?.*", re.I | re.M)
# Protego would take this to allow the folder too.
_INDEX_LINE = re.compile(r"^([ \t]*allow[ \t]*:[^\n#]*/index\.htm)l(?=\s|#|$)", re.I | re.M)


def robots_lines(body: bytes) -> list[str]:
    """The whole lines within the limit of size."""
    read = decode_file if b"\0" in body[:2] else decode  # UTF-16 without its byte order mark
    lines = read(body[:MAX_ROBOTS_BYTES])[0].replace("\xa0", " ").splitlines()
    return lines[:-1] if len(body) > MAX_ROBOTS_BYTES else lines


class Robots:
    def __init__(self, body: bytes, user_agent: str) -> None:
        self._token = re.split(r"[^\w-]", user_agent.strip(), maxsplit=1)[0].lower()
        text = _AGENT_LINE.sub(self._agent_line, "\n".join(robots_lines(body)))
        text = _INDEX_LINE.sub(r"\1l*", _DELAY_LINE.sub(r"\1\2.\3", text))
        self._rules = Protego.parse(text)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._token)

    @property
    def delay(self) -> float:
        """Seconds between requests, from Crawl-delay or Request-rate."""
        rate = self._rules.request_rate(self._token)
        by_rate = rate.seconds / rate.requests if rate else 0.0
        return max(self._rules.crawl_delay(self._token) or 0.0, by_rate)

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)

    def _agent_line(self, line: re.Match[str]) -> str:
        """The RFC matches whole product tokens, where Protego would match their beginnings."""
        return line[1] + (self._token if line[2].lower() == self._token else "(another)")
