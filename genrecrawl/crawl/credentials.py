"""Headers and cookies for single hosts. No message here may quote a value."""

import json
import os
import re
import tomllib
from collections.abc import Mapping

from scrapy.http import Headers
from scrapy.settings import BaseSettings
from w3lib.http import basic_auth_header

from genrecrawl.errors import UserError
from genrecrawl.text.addresses import is_private_host
from genrecrawl.text.urls import hostname_of, normalise, origin_of
from genrecrawl.want.text import read_text

SETTING = "GENRECRAWL_CREDENTIALS"
FOR_NAMED_HOSTS = "_SECRET_HEADERS"  # a setting that only the add-on sets
ANONYMOUS = "genrecrawl_anonymous"  # meta: send no credentials with this request
_FORM = 'Give a TOML file with ["example.org"] and then Cookie = "name=value", or the same as JSON.'
_SECRET_NAME = re.compile(
    r"(?!proxy-).*(?:cookie|auth|token|secret|key|session|passw)", re.IGNORECASE
)


def read_credentials(settings: BaseSettings) -> dict[str, Headers]:
    """The headers for each origin."""
    given = settings.get(SETTING) or {}
    if not isinstance(given, Mapping):
        is_file = os.path.isfile(os.path.expanduser(text := str(given)))  # noqa: PTH111, PTH113
        text = read_text(text) if is_file else text
        try:
            given = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        except ValueError as error:
            place = "".join(re.findall(r" line \d+", str(error))[-1:])
            fault = f"is not valid TOML or JSON{place and ' at'}{place}"
            cause = fault if is_file else "is neither a file nor JSON"
            raise UserError(f"{SETTING} {cause}. {_FORM}") from None
    for headers in given.values():
        if not isinstance(headers, Mapping) or not all(map(_is_header, headers.items())):
            raise UserError(f"{SETTING} needs one-line headers under each quoted host. {_FORM}")
    return {origin: Headers(dict(given[host])) for host in given for origin in _origins(host)}


def _is_header(item: tuple[str, object]) -> bool:
    name, value = item
    return bool(re.fullmatch(r"[\w-]+", name)) and isinstance(value, str) and value.isprintable()


def _origins(host: str) -> list[str]:
    """Plain HTTP only if it is written out or stays in the user's network."""
    scheme, _, authority = host.strip().rstrip("/").rpartition("://")
    url = normalise(f"{scheme or 'https'}://{authority}")
    if url is None or re.search(r"[/*@?\s,]", authority):
        raise UserError(f"{SETTING} takes whole hosts, such as example.org or example.org:8443.")
    plain = scheme.lower() == "http" or (not scheme and is_private_host(hostname_of(url)))
    schemes = ("https", "http") if plain else ("https",)
    return [origin_of(normalise(f"{scheme}://{authority}") or "") for scheme in schemes]


def with_credentials(headers: Headers, credentials: Headers) -> Headers:
    """A cookie that the site has since renewed replaces the given one."""
    merged = headers.copy()
    merged.update(credentials)
    if cookies := b";".join(credentials.getlist("Cookie") + headers.getlist("Cookie")):
        by_name = {pair.partition(b"=")[0].strip(): pair.strip() for pair in cookies.split(b";")}
        merged["Cookie"] = b"; ".join(filter(None, by_name.values()))
    return merged


def confine_secret_headers(settings: BaseSettings) -> None:
    """Scrapy would send these to every host. The handler gives them to the user's own alone."""
    defaults = settings.getdict("DEFAULT_REQUEST_HEADERS")
    secret = {k: value for k, value in defaults.items() if value and _SECRET_NAME.match(str(k))}
    if secret:
        settings["DEFAULT_REQUEST_HEADERS"].update(dict.fromkeys(secret), "cmdline")
    user, password = settings.get("HTTPAUTH_USER") or "", settings.get("HTTPAUTH_PASS") or ""
    if (user or password) and not settings.get("HTTPAUTH_DOMAIN"):
        secret["Authorization"] = basic_auth_header(user, password)
        settings.setdict({"HTTPAUTH_USER": "", "HTTPAUTH_PASS": ""}, "cmdline")
    settings.set(FOR_NAMED_HOSTS, secret, "addon")
