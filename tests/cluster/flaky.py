"""A proxy on loopback that fails one request in five, and then all of them for a while."""

import http.client
import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

_FAULTS = {500: "InternalError", 503: "SlowDown", 0: "the connection is dropped"}


class Flaky(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, target, down_after, down_seconds):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.target = f"http://127.0.0.1:{self.server_port}", urlsplit(target).netloc
        self.requests, self.back_at = 0, 0
        self._down_after, self._down_seconds = down_after, down_seconds
        self._random, self._lock = random.Random(0), threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def fault(self):
        """Its status or None, and whether the store carries out the request all the same."""
        with self._lock:
            self.requests += 1
            if self.requests == self._down_after:
                self.back_at = time.monotonic() + self._down_seconds
            is_down = time.monotonic() < self.back_at
            if is_down or self._random.random() < 0.2:
                return self._random.choice(list(_FAULTS)), not is_down and self._random.random() < 0.5
            return None, True


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault, is_carried_out = self.server.fault()
        status, headers, data = self._forward(body) if is_carried_out else (None, {}, b"")
        if fault == 0:
            self.close_connection = True
            return
        if fault:
            status, headers, data = fault, {}, f"<Error><Code>{_FAULTS[fault]}</Code></Error>".encode()
        self.send_response_only(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)

    do_HEAD = do_PUT = do_POST = do_DELETE = do_GET

    def _forward(self, body):
        connection = http.client.HTTPConnection(self.server.target)
        connection.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
        with connection.getresponse() as answer:
            headers = {k: v for k, v in answer.getheaders() if k not in ("Transfer-Encoding", "Connection")}
            data = answer.read()
        connection.close()
        return answer.status, headers, data
