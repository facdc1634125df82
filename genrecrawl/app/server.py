"""The app's web server, which listens on this machine alone."""

import logging
import os
import socket
import sqlite3

from flask import Flask
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from genrecrawl.app import actions, downloads, screens, start
from genrecrawl.app.guard import LOOPBACK, guard
from genrecrawl.app.pages import assets, render
from genrecrawl.app.workspace import Workspace
from genrecrawl.errors import UserError

DEFAULT_PORT = 8642
MAX_REQUEST_BYTES = 64 * 2**20  # room for example files


def open_server(workspace: Workspace, port: int | None = None) -> BaseWSGIServer:
    """A server that already listens. Without a port it takes the usual one, or else any."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # not a line for each request
    with _listen(port) as listener:
        return make_server(LOOPBACK, 0, create_app(workspace), threaded=True, fd=listener.fileno())


def address(server: BaseWSGIServer, workspace: Workspace) -> str:
    return f"http://{LOOPBACK}:{server.port}/{workspace.token}/"


def create_app(workspace: Workspace) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.extensions["workspace"] = workspace
    guard(app, workspace.token, assets().policy)
    for module in start, screens, actions, downloads:
        app.register_blueprint(module.routes)
    for kind in HTTPException, UserError, OSError, sqlite3.DatabaseError:
        app.register_error_handler(kind, _explain_failure)
    return app


def _explain_failure(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        return render("problem", problem=error.description), error.code or 500
    return render("problem", problem=str(error)), 409


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise UserError(f"There is no port {port}. Give one up to 65535, or 0 for any free one.")
    try:
        return socket.create_server((LOOPBACK, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise UserError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Give another, or --port 0 for any free one."
        ) from error
