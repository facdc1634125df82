"""The passwords and tokens in a user's URLs. They stay in memory, and only requests get them."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes

from genrecrawl.limits import MIB
from genrecrawl.text.urls import REDACTED, host_of, normalise, origin_of, without_secrets

_LOGIN = re.compile(r"(https?://)([^\s/?#\"<>]{1,2000})@([^\s/?#\"'<>,;]+)", re.IGNORECASE)
_PAIR = re.compile(r"(?<=[?&])[^=&#]+=[^&#]+")
_MOST_BYTES = 50 * MIB  # of a file of URLs


class Secrets:
    """A URL is known, stored and logged in its public form: `...?token=REDACTED`."""

    def __init__(self, arguments: Iterable[str] = (), other_origins: Iterable[str] = ()) -> None:
        """`arguments` may hold URLs, or name files that do. `other_origins` have credentials."""
        self.logins: dict[str, bytes] = {}  # USER:PASSWORD by origin
        for text in filter(None, arguments):
            for source in text, *map(_file_text, dict.fromkeys([text, *text.split(",")])):
                for scheme, login, host in _LOGIN.findall(source):
                    if url := normalise(f"{scheme}{host}/"):
                        whole = login if ":" in login else f"{login}:"
                        self.logins[origin_of(url)] = unquote_to_bytes(whole)
        self.login_hosts = {host_of(origin) for origin in (*self.logins, *other_origins)}
        # Pairs of NAME=VALUE, and for each host the public ones that it may be told.
        self._public: dict[str, str] = {}
        self._real: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._names: Counter[str] = Counter()

    def hide(self, url: str) -> str:
        """Take a normalised URL from the user, and give its public form."""

        def hidden(match: re.Match[str]) -> str:
            name, _, value = (pair := match[0]).partition("=")
            if value.startswith(REDACTED) or without_secrets(f"?{pair}") == f"?{pair}":
                return pair
            if pair not in self._public:  # numbered, as two URLs may differ in nothing else
                self._names[name] += 1
                number = f"-{self._names[name]}" if self._names[name] > 1 else ""
                self._public[pair] = f"{name}={REDACTED}{number}"
            self._real[host_of(url)][self._public[pair]] = pair
            return self._public[pair]

        return _PAIR.sub(hidden, url)

    def reveal(self, url: str) -> str:
        """The address to request."""
        real = self._real.get(host_of(url))
        return _PAIR.sub(lambda pair: real.get(pair[0], pair[0]), url) if real else url

    def conceal(self, url: str, answer: bytes) -> bytes:
        """A site may repeat a token, in its links or in a redirect."""
        if not self.has_tokens(url):
            return answer
        names = "|".join(map(re.escape, self._names))
        pairs = re.compile(rf"(?:{names})=[^\s&#\"'<>\\]+", re.ASCII)
        text = pairs.sub(lambda pair: self._public.get(pair[0], pair[0]), answer.decode("latin-1"))
        return text.encode("latin-1")

    def pass_on(self, url: str, location: str) -> None:
        """A host that redirects with a token has chosen to tell it to the next."""
        if real := self._real.get(host_of(url)):
            for pair in real.keys() & _PAIR.findall(location):
                self._real[host_of(location)][pair] = real[pair]

    def has_tokens(self, url: str) -> bool:
        return host_of(url) in self._real

    def lacks_token(self, url: str) -> bool:
        return f"={REDACTED}" in self.reveal(url)

    @property
    def token_hosts(self) -> set[str]:
        return set(self._real)


def _file_text(name: str) -> str:
    path = os.path.expanduser(name.strip())  # noqa: PTH111 (Path raises on what is no file's name)
    with suppress(OSError):
        if os.path.isfile(path):  # noqa: PTH113
            with Path(path).open("rb") as file:
                return file.read(_MOST_BYTES).replace(b"\0", b"").decode(errors="replace")
    return ""
