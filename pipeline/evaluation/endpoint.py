"""HTTP to one server, with retries. No key or password leaves this module but in a request."""

import json
import os
import re
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

import urllib3
from urllib3.exceptions import HTTPError, LocationParseError, NewConnectionError, TimeoutError

from fimbeam.transforms.core.errors import JobError, RequestError

KEY = "OPENAI_API_KEY"
NOT_TEXT = re.compile("Failed to parse input at pos|does not match the expected Content-only format")
"""llama.cpp's error 500 for a completion that is not UTF-8. Asking again gives the same."""
_PASSING = frozenset({408, 429, *range(500, 600)}) - {501}
_LONGEST_MESSAGE = 300


class _Retry(urllib3.Retry):
    def increment(
        self, method: str | None = None, url: str | None = None, response: Any = None, *others: Any, **options: Any
    ) -> Self:
        if response is not None and NOT_TEXT.search(response.data.decode(errors="replace")):
            # With no try left, the pool hands the response over.
            return self.new(total=0).increment(method, url)
        return super().increment(method, url, response, *others, **options)


# The pauses double, and come to about a minute.
_RETRY = _Retry(
    total=6,
    redirect=False,
    allowed_methods=None,
    status_forcelist=_PASSING,
    backoff_factor=1,
    backoff_jitter=0.5,
    retry_after_max=300,
    raise_on_status=False,
)


class Reply(NamedTuple):
    status: int
    body: Any
    """None unless it is JSON."""
    message: str
    """The status and the start of the body, fit to be shown."""


class Endpoint:
    def __init__(self, url: str, connections: int, timeout: float) -> None:
        parts = _parsed(url)
        self.root = f"{parts.scheme}://{parts.netloc}" + re.sub(r"(/v1(/completions)?)?/*$", "", parts.path or "")
        self.model = unquote(parts.fragment or "")
        """The name after a `#`."""
        login, key = unquote(parts.auth or ""), os.environ.get(KEY, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise RequestError(f"{KEY} holds a character that no key has. Set it again.")
        headers = {"authorization": f"Bearer {key}"} if key else {}
        if login:
            headers = urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8")
        secrets = [key, login.partition(":")[2] or login, headers.get("authorization", "").partition(" ")[2]]
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)
        self._pool = urllib3.PoolManager(headers=headers, maxsize=connections, timeout=timeout)
        self._has_answered = False

    def ask(self, route: str, request: Any = None) -> Reply:
        """Raises `JobError` for a passing fault that outlasts the retries."""
        # A server that was never there is more likely a wrong address than a restart.
        retries = _RETRY if self._has_answered else _RETRY.new(connect=1)
        try:
            response = self._pool.request(
                "POST" if request else "GET", self.root + route, json=request, retries=retries, redirect=False
            )
        except HTTPError as error:
            raise JobError(f"{self.root} {_fault(error)}.") from None
        self._has_answered = True
        reply = self._reply(response.status, response.data.decode(errors="replace"))
        if reply.status in _PASSING and not NOT_TEXT.search(reply.message):
            raise JobError(f"{self.root} keeps failing ({reply.message}).")
        if reply.status == 401:
            raise RequestError(f"{self.root} wants a valid key (HTTP 401). Put it in {KEY}.")
        return reply

    def _reply(self, status: int, text: str) -> Reply:
        try:
            body = json.loads(text)
        except ValueError:
            body = None
        # Servers quote the key that they refuse.
        shown = text if body is None else json.dumps(body, ensure_ascii=False)
        for secret in self._secrets:
            shown = shown.replace(secret, "***")
        return Reply(status, body, f"HTTP {status}: {' '.join(shown.split())[:_LONGEST_MESSAGE]}".rstrip(": "))


def _parsed(url: str) -> urllib3.util.Url:
    """A URL that is refused is not quoted, since there is no telling which part of it is a password."""
    try:
        parts = urllib3.util.parse_url(url)
    except LocationParseError:
        parts = urllib3.util.Url()
    has_stray_login = "@" in f"{parts.path}{parts.fragment}"
    if parts.scheme not in ("http", "https") or not parts.host or parts.query or has_stray_login:
        raise RequestError(f"--server takes a URL such as http://localhost:8000, with no query. A key goes in {KEY}.")
    return parts


def _fault(error: HTTPError) -> str:
    reason = getattr(error, "reason", error)
    if isinstance(reason, NewConnectionError):
        return f"cannot be reached ({getattr(reason.__cause__, 'strerror', 'no connection')})"
    if isinstance(reason, TimeoutError):
        return "does not answer within --timeout"
    return f"gives no whole answer ({type(reason).__name__})"
