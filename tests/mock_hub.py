"""A hub on loopback, for a model and a data set, with faults to order."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

REPO, DATA_SET = "shop/model", "shop/code"
_PAGE = 2


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits, self.branches, self.requests = {}, {}, []
        self.asked = []
        """What the API was asked for."""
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
        if path.startswith("/api/datasets/"):
            return self._api(urlsplit(path))
        repo, _, rest = path[1:].partition("/resolve/")
        revision, file = map(unquote, rest.split("/", 1))
        commit = self.branches.get(revision, revision)
        self.requests.append(file)
        if status := self.fault(file):
            return status, {"RateLimit": '"resolvers";r=0;t=55'} if repo != REPO else {}, b""
        if repo not in (REPO, f"datasets/{DATA_SET}"):
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
        if commit not in self.commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if (data := self.commits[commit].get(file)) is None:
            return 404, {} if self.is_mirror else {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit}, b""
        return 200, {"X-Repo-Commit": commit, "ETag": hashlib.sha1(data).hexdigest()}, data

    def _api(self, url):
        owner, name, kind, revision, *folder = map(unquote, url.path.split("/")[3:])
        self.asked.append(kind)
        commit = self.branches.get(revision, revision)
        if kind == "tree" and (status := self.fault(kind)):
            return status, {}, b""
        if f"{owner}/{name}" != DATA_SET:
            return 401, {"X-Error-Code": "RepoNotFound"}, b""
        if commit not in self.commits:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if kind == "revision":
            return 200, {}, json.dumps({"sha": commit}).encode()
        start, prefix = int(parse_qs(url.query).get("cursor", [0])[0]), "".join(f"{part}/" for part in folder)
        files = self.commits[commit].items()
        items = [{"type": "file", "path": path, "size": len(data)} for path, data in files if path.startswith(prefix)]
        if not items:
            self.asked.pop()
            return 404, {"X-Error-Code": "EntryNotFound"}, b""
        link = {"Link": f'<{self.url}{url.path}?cursor={start + _PAGE}>; rel="next"'} if items[start + _PAGE :] else {}
        return 200, link, json.dumps(items[start : start + _PAGE]).encode()

    def handle_error(self, *_):
        """A client that has timed out is gone before its answer."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, data = self.server.answer(self.path)
        if status == 200 and (span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
            data = data[int(span[1]) : int(span[2] or len(data)) + 1]
            status = 206 if data else 416
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
