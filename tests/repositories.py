"""Git repositories that the tests write commit by commit, and a server for them on loopback."""

import base64
import os
import random
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests import needs
from tests.samples import write_files

BEFORE, CUT_OFF, AFTER = "2026-03-01T12:00:00Z", "2026-06-01", "2026-09-01T12:00:00Z"
_PLAIN = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *words, written=BEFORE, committed=None, author="dev"):
    people = {"GIT_AUTHOR_NAME": author, "GIT_COMMITTER_NAME": "dev", "EMAIL": "dev@example.com"}
    dates = {"GIT_AUTHOR_DATE": written, "GIT_COMMITTER_DATE": committed or written}
    environment = {"PATH": os.environ["PATH"], **_PLAIN, **people, **dates}
    command = [needs.program("git"), "-C", folder, *words]
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.strip()


class Checkout:
    def __init__(self, folder, *options):
        self.folder = folder
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main", "--template=", *options)

    def git(self, *words, **details):
        return git(self.folder, *words, **details)

    def commit(self, files, written=BEFORE, message="Change", **details):
        """A file's text may be None, which deletes it."""
        write_files(self.folder, {path: text for path, text in files.items() if text is not None})
        for path in (path for path, text in files.items() if text is None):
            (self.folder / path).unlink()
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message, written=written, **details)
        return self.git("rev-parse", "HEAD")

    def bare(self, folder, *options):
        self.git("clone", "--bare", "--template=", *options, f"file://{self.folder}", folder)
        return folder


def function(mark):
    """Python whose every line has the mark, and is like no other function's."""
    rng = random.Random(mark)
    a, b, c = (f"{mark}_{''.join(rng.choices('abcdefghiklmnoprstuvw', k=9))}" for _ in range(3))
    return f"def {a}({b}):\n    {c} = sorted({b}.items(), key=len)\n    return max({c}, default={b})\n\n\n"


@contextmanager
def git_server(root, login=""):
    """Serves the bare repositories below the folder, through git's own `http-backend`. Gives its address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if login and self.headers.get("Authorization") != f"Basic {base64.b64encode(login.encode()).decode()}":
                return self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n")
            path, _, query = self.path.partition("?")
            request = {"REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query}
            request["CONTENT_TYPE"] = self.headers.get("Content-Type", "")
            request |= {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in self.headers.items()}
            site = {"PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": str(root), "GIT_HTTP_EXPORT_ALL": "1", **_PLAIN}
            answer = subprocess.run(["git", "http-backend"], input=body, env=site | request, capture_output=True).stdout
            status = answer[8:11] if answer.startswith(b"Status: ") else b"200"
            return self.wfile.write(b"HTTP/1.0 " + status + b" Answer\r\n" + answer)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()
