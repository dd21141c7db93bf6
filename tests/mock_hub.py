"""A model hub on loopback, with faults to order."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

REPO = "shop/model"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits, self.branches, self.requests = {}, {}, []
        self.is_mirror = False
        """A mirror's 404 has none of the hub's headers."""
        self.fault = lambda file: None
        """Gives the status to answer with, if any."""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def push(self, files, branch="main"):
        commit = hashlib.sha1(repr(files).encode()).hexdigest()
        self.commits[commit], self.branches[branch] = files, commit
        return commit

    def stop(self):
        self.shutdown()
        self.server_close()

    def answer(self, path):
        repo, _, rest = path[1:].partition("/resolve/")
        revision, file = map(unquote, rest.split("/", 1))
        commit = self.branches.get(revision, revision)
        self.requests.append(file)
        if status := self.fault(file):
            return status, {}, b""
        if repo != REPO:
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
        if commit not in self.commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if (data := self.commits[commit].get(file)) is None:
            return 404, {} if self.is_mirror else {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}, b""
        return 200, {"X-Repo-Commit": commit, "ETag": hashlib.sha1(data).hexdigest()}, data

    def handle_error(self, *_):
        """A client that has timed out is gone before its answer."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, data = self.server.answer(self.path)
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
