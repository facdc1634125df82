"""One bounded GET to a search service, with each failure put into words."""

import json
import os
import ssl
import time
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import SplitResult, parse_qsl, unquote_to_bytes, urlencode, urlsplit
from urllib.request import getproxies, proxy_bypass

from genrecrawl.errors import UserError
from genrecrawl.steering.pacing import retry_after
from genrecrawl.steering.search.services.base import (
    OTHER_WAYS,
    PAUSE_SECONDS,
    TIMEOUT_SECONDS,
    Refusal,
    SearchError,
)
from genrecrawl.text.urls import hostname_of, normalise, without_secrets

MAX_ANSWER_BYTES = 4 * 1024 * 1024


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    data: dict[str, Any] | None  # None unless the body is a JSON object

    @property
    def retry_after(self) -> float:
        asked = retry_after(self.headers.get("Retry-After", ""), time.time())
        return PAUSE_SECONDS if asked is None else asked


class Endpoint:
    """A service's address. Credentials in it are sent as basic authentication, and never shown."""

    def __init__(self, service: str, base: str, path: str, headers: Mapping[str, str]) -> None:
        self.timeout = TIMEOUT_SECONDS
        self._headers = {"Accept": "application/json", **headers}
        try:
            parts = urlsplit(base if "://" in base else f"http://{base}")
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or any(character.isspace() for character in base):
            raise UserError(
                f"The address of {service} is no http or https URL. "
                f"Write it as in: -a search={service.lower()}:http://localhost:8888"
            )
        if parts.username or parts.password:
            self._headers["Authorization"] = _basic(parts)
        self._scheme, self._host = parts.scheme, parts.netloc.rpartition("@")[2]
        root = f"{parts.scheme}://{self._host}{parts.path.rstrip('/').removesuffix(path)}"
        self._url = root + path
        self._own_parameters = dict(parse_qsl(parts.query))  # such as a gateway's token
        self.hostname = hostname_of(normalise(root) or "")
        self.label = f"{service} at {root}"

    def get(self, parameters: Mapping[str, str | int]) -> Answer:
        """The answer, whatever its status."""
        import urllib3

        query = urlencode({**self._own_parameters, **parameters}, errors="replace")
        deadline, body = time.monotonic() + self.timeout, b""
        proxy = proxy_for(self._scheme, self._host)
        try:
            with (
                _pool(proxy) as pool,
                pool.request(
                    "GET",
                    f"{self._url}?{query}",
                    headers=self._headers,
                    timeout=self.timeout,
                    retries=False,
                    redirect=False,  # a redirect could carry the key to another host
                    preload_content=False,
                ) as response,
            ):
                # urllib3 limits neither the size of a body nor the time for all of it.
                while chunk := response.read1(65536, decode_content=True):
                    if len(body := body + chunk) > MAX_ANSWER_BYTES:
                        raise SearchError(
                            f"{self.label} sent more than {MAX_ANSWER_BYTES >> 20} MB for one "
                            "search. Check that this is the service's address."
                        )
                    if time.monotonic() > deadline:
                        raise TimeoutError
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise self._no_answer(error, bool(proxy)) from None
        return Answer(response.status, response.headers, _json_object(body))

    def data(self, answer: Answer) -> dict[str, Any]:
        """The JSON of a good answer. Any other gets the message that suits every service."""
        status = answer.status
        if status == 429:
            raise Refusal(
                f"{self.label} says there were too many requests (429). Wait, or {OTHER_WAYS}.",
                answer.retry_after,
            )
        if status >= 500:
            raise SearchError(
                f"{self.label} failed with status {status}. Try later, or {OTHER_WAYS}.",
                answer.retry_after,
            )
        if 300 <= status < 400:
            target = without_secrets(answer.headers.get("Location", "")).partition("?")[0][:200]
            raise SearchError(
                f"{self.label} redirects to {target!r}. Give its final address in -a search=."
            )
        if status == 407:
            raise SearchError(
                f"The proxy on the way to {self.label} wants a login (407). "
                f"Put it in {self._scheme}_proxy, as http://USER:PASSWORD@HOST:PORT."
            )
        if status != 200:
            raise SearchError(
                f"{self.label} answered with status {status}. Check its address, or {OTHER_WAYS}."
            )
        if answer.data is None:
            raise self.not_understood()
        return answer.data

    def not_understood(self) -> SearchError:
        return SearchError(
            f"{self.label} did not answer with search results in JSON. "
            "Check its address, and that no login page or bot check stands in front of it."
        )

    def _no_answer(self, reason: BaseException, proxied: bool) -> SearchError:
        while inner := reason.__cause__ or reason.__context__:
            reason = inner
        if isinstance(reason, TimeoutError):
            return SearchError(
                f"{self.label} timed out after {self.timeout:g} s. Try later, or {OTHER_WAYS}.",
                PAUSE_SECONDS,
            )
        if isinstance(reason, ssl.SSLCertVerificationError):
            return SearchError(
                f"{self.label} has a bad TLS certificate: {reason.verify_message}. To trust it, "
                "name its or its authority's PEM file in the environment variable SSL_CERT_FILE."
            )
        cause = without_secrets(str(getattr(reason, "strerror", None) or reason))[:120].strip()
        if proxied:
            cure = f"Check the proxy in {self._scheme}_proxy, or name the service in no_proxy"
        else:
            cure = "Check its address and that it is running"
        return SearchError(
            f"Cannot reach {self.label}: {cause}. {cure}; or {OTHER_WAYS}.", retry_after=1.0
        )


def proxy_for(scheme: str, host: str) -> str | None:
    """The one that the environment names."""
    proxies = {} if proxy_bypass(host) else getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    return proxy and (proxy if "://" in proxy else f"http://{proxy}")


def _pool(proxy: str | None) -> Any:
    import urllib3

    tls = _checked_tls(os.environ.get("SSL_CERT_FILE"))
    if not proxy:
        return urllib3.PoolManager(ssl_context=tls)
    parts = urlsplit(proxy)
    login = {"Proxy-Authorization": _basic(parts)} if parts.username else None
    return urllib3.ProxyManager(without_secrets(proxy), proxy_headers=login, ssl_context=tls)


@cache
def _checked_tls(_trusted_file: str | None) -> ssl.SSLContext:
    """The authorities that a crawl trusts: the system's or SSL_CERT_FILE's, and Mozilla's."""
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _basic(address: SplitResult) -> str:
    login = unquote_to_bytes(f"{address.username or ''}:{address.password or ''}")
    return f"Basic {b64encode(login).decode()}"


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None
