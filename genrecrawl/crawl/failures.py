"""Plain words for what can go wrong with a download."""

from OpenSSL import SSL
from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from service_identity import CertificateError, VerificationError
from twisted.internet.error import ConnectError, DNSLookupError

from genrecrawl.crawl.items import Refused
from genrecrawl.limits import Unreadable
from genrecrawl.page.visit import Outcome
from genrecrawl.steering.pacing import TIME_OUT

UNKNOWN_HOST = "unknown host"
BAD_CERTIFICATE = "bad TLS certificate"
NO_TUNNEL = "proxy refused a tunnel"

_CAUSES: tuple[tuple[type[BaseException], str], ...] = (
    (exceptions.DownloadTimeoutError, TIME_OUT),
    (TimeoutError, "DNS time-out"),
    (exceptions.CannotResolveHostError, UNKNOWN_HOST),
    (DNSLookupError, UNKNOWN_HOST),
    (exceptions.DownloadConnectionRefusedError, "connection refused"),
    (exceptions.ResponseDataLossError, "body cut short"),
    (exceptions.DownloadFailedError, "connection lost"),
    (TunnelError, NO_TUNNEL),
    (ConnectError, "cannot connect"),
)


def describe(error: BaseException) -> tuple[Outcome, str]:
    """Only `Outcome.FAILED` may go better another time."""
    if isinstance(error, Refused):
        return Outcome.REFUSED, str(error)
    if isinstance(error, Unreadable):
        return Outcome.UNREADABLE, str(error)
    if isinstance(error, exceptions.DownloadCancelledError):
        return Outcome.UNREADABLE, "body too large"
    if isinstance(error, exceptions.IgnoreRequest):
        return Outcome.REFUSED, "ignored by a middleware"
    for reason in getattr(error.__cause__, "reasons", ()):  # Twisted's, inside Scrapy's error
        if reason.check(VerificationError, CertificateError) or "certificate" in str(reason.value):
            return Outcome.FAILED, BAD_CERTIFICATE
        if reason.check(SSL.Error) and "unexpected eof" not in str(reason.value).lower():
            return Outcome.FAILED, "TLS error"
    known = (cause for kind, cause in _CAUSES if isinstance(error, kind))
    return Outcome.FAILED, next(known, type(error).__name__)
