"""A completions server on loopback, which answers from a table."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockServer(ThreadingHTTPServer):
    """`respond` takes a line of the data set, and gives a text or an action on the handler."""

    def __init__(self, lines, tokenizer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lines = {str(line[key]): line for line in lines for key in ("prompt_ids", "prompt")}
        self.tokenizer = tokenizer
        self.models = [{"id": "tuned"}]
        self.respond = lambda line: line["completion"]
        self.probe_answer = "as ever"
        self.requests = []
        """Those for an answer, without the probes."""
        self.authorizations = set()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200 if self.path == "/v1/models" else 404, {"data": self.server.models})

    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/tokenize" and server.tokenizer:
            self.reply(200, {"tokens": server.tokenizer.encode(request["prompt"]).ids})
        elif self.path != "/v1/completions":
            self.reply(404, {})
        elif request.get("ignore_eos"):
            self.complete(server.probe_answer)
        else:
            server.requests.append(request)
            response = server.respond(server.lines.get(str(request["prompt"]), {"completion": ""}))
            response(self) if callable(response) else self.complete(response)

    def complete(self, text, finish_reason="stop", tokens=None):
        choice = {"text": text, "finish_reason": finish_reason}
        self.reply(200, {"choices": [choice], "usage": {"completion_tokens": tokens}})

    def reply(self, status, body, headers=()):
        self.server.authorizations.add(self.headers["Authorization"])
        data = json.dumps(body).encode()
        # The client may have given up.
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Length": len(data)} | dict(headers)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def running(server):
    threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
    with server:
        yield server
        server.shutdown()
