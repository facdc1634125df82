"""Checked TLS connections that share one list of authorities, which is slow to load."""

from functools import cached_property
from typing import Any

import certifi
from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory
from service_identity import CertificateError, VerificationError
from twisted.internet import _sslverify
from zope.interface import implementer

# Twisted rejects a wrong name by catching this. For a certificate with no host name it would log
# a traceback and, in 26.10, accept it for any host.
vars(_sslverify)["VerificationError"] = VerificationError, CertificateError


@implementer(_sslverify.IOpenSSLTrustRoot)
class _Authorities:
    """The system's or those of SSL_CERT_FILE, and Mozilla's, as OpenSSL finds none on Windows."""

    def _addCACertsToContext(self, context: Any) -> None:
        context.set_default_verify_paths()
        context.load_verify_locations(certifi.where())


class CheckedTls(_ScrapyClientContextFactory):
    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return _sslverify.ClientTLSOptions(self._options._makeTLSConnection, hostname.decode())

    @cached_property
    def _options(self) -> Any:
        settings: dict[str, Any] = self._get_cert_options_kwargs() | {"trustRoot": _Authorities()}
        return _sslverify.OpenSSLCertificateOptions(**settings)
