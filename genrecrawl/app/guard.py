"""Who may use the app: a browser that has its token, under this machine's own name.

The token is the first part of every path. A cookie would also go to other servers on this machine.
"""

import hmac
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, abort, request

LOOPBACK = "127.0.0.1"


def guard(app: Flask, token: str, content_policy: str) -> None:
    # A site that points its own name at this machine still sends that name as the Host.
    # The port is free to differ, as it does through a tunnel.
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]
    serve = app.wsgi_app

    def take_token(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        given, slash, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if hmac.compare_digest(given.encode(), token.encode()):
            environ |= {"SCRIPT_NAME": f"/{token}", "PATH_INFO": slash + rest}
        return serve(environ, start_response)

    app.wsgi_app = take_token  # type: ignore[method-assign]

    @app.before_request
    def refuse_strangers() -> None:
        own = f"http://{request.host}"
        # A browser names the origin of every form that it sends, but not of a plain visit.
        if request.headers.get("Origin", None if request.method == "POST" else own) != own:
            abort(403, "Only the app's own pages may send this request.")
        if request.script_root != f"/{token}":
            abort(403, "Open the address that the app printed. Each start gives a new one.")

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = f"{content_policy}; frame-ancestors 'none'"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cache-Control"] = "no-store"
        return response
