import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        api = self.server.api
        parts = urlsplit(self.path)
        request = SimpleNamespace(
            target=self.path,
            path=parts.path,
            parameters=dict(parse_qsl(parts.query)),
            headers=self.headers,
        )
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        api.requests.append(request)
        status, headers, body = api.answer(request)
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        try:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)
        except ConnectionError:
            pass

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def api(monkeypatch):
    """A loopback service. Set `.answer` to a function from a request to status, headers, body."""
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.api = SimpleNamespace(
        url=f"http://127.0.0.1:{server.server_port}", requests=[], closing=threading.Event()
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server.api
    server.api.closing.set()
    server.shutdown()
    server.server_close()
