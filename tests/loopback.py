"""A server on the loopback interface that can misbehave as real hosts do."""

import re
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None


@dataclass
class Request:
    path: str
    headers: dict
    status: int


HTML_PAGE = Reply(
    b"<!DOCTYPE html><html><body>Down for maintenance</body></html>", headers={"Content-Type": "text/html"}
)


def cut(reply):
    """Close the connection halfway through."""
    return Reply(reply.body, reply.status, reply.headers, len(reply.body) // 2)


class Host(HTTPServer):
    """`serve(path)` gives the right reply. Each of `faults`, a pattern and a stand-in or a change, spoils one."""

    def __init__(self, serve):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.serve, self.faults, self.requests = serve, [], []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def answer(self, path, headers):
        reply = _honouring(headers, self.serve(path))
        if found := next((fault for fault in self.faults if re.search(fault[0], path)), None):
            self.faults.remove(found)
            reply = found[1](reply) if callable(found[1]) else found[1]
        self.requests.append(Request(path, dict(headers), reply.status))
        return reply


def _honouring(asked, reply):
    """Conditional and range requests."""
    tag = reply.headers.get("ETag")
    if tag and asked.get("If-None-Match") == tag:
        return Reply(status=304)
    if reply.status == 200 and "Range" in asked and asked.get("If-Range", tag) == tag:
        first, _, last = asked["Range"].removeprefix("bytes=").partition("-")
        start, size = int(first), len(reply.body)
        if start >= size:
            return Reply(status=416)
        body = reply.body[start : int(last or size) + 1]
        return Reply(body, 206, reply.headers | {"Content-Range": f"bytes {start}-{start + len(body) - 1}/{size}"})
    return reply


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.answer(self.path, self.headers)
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": len(reply.body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body[: reply.cut_after])

    def log_message(self, *_):
        pass


@contextmanager
def hosting(serve):
    with Host(serve) as host:
        thread = threading.Thread(target=host.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield host
        finally:
            host.shutdown()
            thread.join()


@contextmanager
def dead_address():
    """A port of our own that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
