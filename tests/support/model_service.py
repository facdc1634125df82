"""A loopback stand-in for an OpenAI-compatible service."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.sites import Reply


def completion(content, **message):
    text = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 90, "completion_tokens": 10}
    return Reply(json.dumps({"choices": [choice], "usage": usage}))


def failure(status, message, **headers):
    return Reply(json.dumps({"error": {"message": message}}), status, headers)


def page_of(request):
    """The first URL in its messages, or None if it is about no page."""
    found = re.search(r"https?://\S+", " ".join(part["content"] for part in request["messages"]))
    return found and found[0]


class ModelService(ThreadingHTTPServer):
    """It says yes to the `wanted` URLs, unless `reply(request)` gives a Reply or a JSON object."""

    def __init__(self, wanted=(), reply=lambda request: None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.wanted, self.reply = wanted, reply
        self.requests, self.headers = [], []
        self.environment = {
            "GENRECRAWL_LLM_URL": f"http://127.0.0.1:{self.server_port}/v1",
            "GENRECRAWL_LLM_MODEL": "stand-in",
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def asked(self):
        return list(filter(None, map(page_of, self.requests)))

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # a client that has timed out hangs up


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        reply = self.server.reply(request)
        if reply is None:
            reply = {"reason": "It is listed.", "relevant": page_of(request) in self.server.wanted}
        reply = reply if isinstance(reply, Reply) else completion(reply)
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *args):
        pass
